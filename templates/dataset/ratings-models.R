# The models that `melodylab fit` reports for ratings, with lme4 and ordinal.
# `analysed` holds the analysed trials, and `predictors` is empty for the paper's own.
# The fitted models are added to the list `models`.
#
# These results of `fit` are left out: the stepwise model and the ANOVA; the interaction of two
# factors; the effect of a label on the slopes; the adjusted p values of factors; and the tests of
# any factor that the last loop does not name. Call test_factor() for those, as on "timbre".
suppressMessages({library(lmerTest); library(ordinal)})

if (!length(predictors)) {
  predictors <- c("pitch_distance", "pitch_direction", "tonal_stability", "rhythmic_salience",
                  "contour_change")
  if (any(analysed$changes > 1, na.rm = TRUE))
    predictors <- c(predictors, "changes", "primacy", "recency")
}

# The predictors that vary among the rows of at least one level of `group`.
varying_within <- function(data, names, group)
  Filter(function(name) any(tapply(data[[name]], group, function(x) diff(range(x))) > 1e-9), names)

# The full model's intervals: a jackknife that leaves out each listener and each standard in turn.
jackknife <- function(x, y, weights, listener, standard) {
  refit <- function(kept) {
    b <- lm.wfit(x[kept, , drop = FALSE], y[kept], weights[kept])$coefficients
    replace(b, is.na(b), 0)
  }
  b <- refit(TRUE)
  parts <- (weights * x) %*% solve(crossprod(x, weights * x))  # each rating's weight in b
  side <- function(group) {
    without <- sapply(unique(group), function(level) refit(group != level))
    sizes <- rowsum(parts^2, group)
    list(variance = rowSums((without - b)^2) * (1 - 1 / ncol(without)),
         df = pmax(colSums(sizes)^2 / colSums(sizes^2) - 1, 1))
  }
  listeners <- side(listener)
  standards <- side(standard)

  # Both sides hold the trial noise, so it is taken off once.
  cell <- paste(listener, standard)
  sums <- rowsum(parts * c(y - x %*% b), cell, reorder = FALSE)
  sizes <- rowsum(parts^2, cell, reorder = FALSE)
  explained <- function(group) {
    group <- as.character(group[!duplicated(cell)])
    sizes * (rowsum(sums, group) / pmax(rowsum(sizes, group), 1e-300))[group, , drop = FALSE]
  }
  spare <- nrow(sums) + 1 - length(unique(listener)) - length(unique(standard))
  left <- sums - explained(listener) - explained(standard)
  trials <- if (spare < 1) Inf else colSums(left^2) * nrow(sums) / spare
  both <- listeners$variance + standards$variance
  error <- sqrt(both - pmin(trials, listeners$variance, standards$variance))
  df <- both / (listeners$variance / listeners$df + standards$variance / standards$df)
  margin <- qt(0.975, df) * error
  data.frame(estimate = b, standard_error = error, df, low = b - margin, high = b + margin,
             p = 2 * pt(-abs(b / error), df))
}

every <- analysed
every$transposed <- as.numeric(every$transposition != 0)
every$standard <- paste(every$key, every$standard)
every$item <- paste(every$standard, every$variant, every$transposed)
coded <- every[complete.cases(every[predictors]), ]
coded$weight <- 1 / ave(coded$rating, coded$item, FUN = length)  # so that each item counts alike
has_many_standards <- function(data) length(unique(data$standard)) >= 4
clusters <- function(data) if (has_many_standards(data)) data$standard else data$item
regress <- function(formula, data, weights = rep(1, nrow(data)))
  jackknife(model.matrix(formula, data), data$rating, weights, data$participant, clusters(data))
centred <- function(data, names) {
  data[names] <- scale(data[names], scale = FALSE)
  data
}

conditions <- split(coded, ifelse(coded$transposed == 1, "transposed", "same_key"))
in_all <- predictors  # those that every condition can show
for (condition in names(conditions)) {
  data <- conditions[[condition]]
  many_standards <- has_many_standards(data)
  means <- aggregate(data[c("rating", predictors)], data["item"], mean)
  full <- lm(reformulate(predictors, "rating"), means)
  used <- intersect(predictors, names(na.omit(coef(full))))
  in_all <- intersect(in_all, used)
  random <- c("(1 | item)", "(1 | participant)")
  groups <- c("participant", if (many_standards) "standard")
  slopes <- do.call(rbind, lapply(groups, function(group) {
    names <- varying_within(data, used, data[[group]])
    data.frame(name = names, group = rep(group, length(names)))
  }))
  with_slopes <- function(slopes, outcome)
    reformulate(c(used, random, if (many_standards) "(1 | standard)",
                  sprintf("(0 + %s | %s)", slopes$name, slopes$group)), outcome)
  for_slopes <- transform(centred(data, used), point = ordered(rating), item = factor(item),
                          participant = factor(participant), standard = factor(standard))
  linear <- lmer(with_slopes(slopes, "rating"), for_slopes)
  # The ordinal model keeps the random slopes that the linear model finds to vary.
  sds <- as.data.frame(VarCorr(linear))
  sds <- setNames(sds$sdcor, paste(sub("[.][0-9]+$", "", sds$grp), sds$var1))
  spread <- sds[paste(slopes$group, slopes$name)] * sapply(data[used], sd)[slopes$name]
  kept <- slopes[spread > 0.01 * sigma(linear), ]
  models[[condition]] <- list(
    full_model = full,
    intervals = regress(reformulate(used), data, data$weight),
    mixed_model = lmer(reformulate(c(used, random), "rating"), data),
    random_slopes_model = linear,
    ordinal_model = clmm(with_slopes(kept, "point"), data = for_slopes, link = "probit"))
}

if (length(conditions) == 2) {
  tests <- regress(reformulate(paste("transposed *", in_all)),
                   centred(coded, c(in_all, "transposed")), coded$weight)
  tests <- tests[startsWith(rownames(tests), "transposed"), ]
  models$transposition <- transform(tests, p_adjusted = c(p[1], p.adjust(p[-1], "holm")))
}
if (any(coded$transposition > 0) && any(coded$transposition < 0))
  models$up_and_down <- regress(~ I(transposition > 0), conditions$transposed)

# A factor, label or moderator: the difference between each two levels, or the slope of a number.
# Then, unless it is a label of the pairs, how it changes each slope.
test_factor <- function(name) {
  distinct <- function(x, by) tapply(x, by, function(own) length(unique(own)))
  is_fixed_by <- function(group) all(distinct(every[[name]], group) == 1)
  is_label <- is_fixed_by(paste(every$item, every$transposition)) && !is_fixed_by(every$participant)
  data <- every[!is.na(every[[name]]) & every[[name]] != "", ]
  values <- data[[name]]
  has_slope <- name == "music_training" || (is.numeric(values) && length(unique(values)) > 4)

  # A level needs three listeners or, for a label, two standards.
  level <- if (has_slope) rep("all", nrow(data)) else as.character(values)
  unit <- if (is_label) clusters(data) else data$participant
  data <- data[distinct(unit, level)[level] >= if (is_label) 2 else 3, ]
  levels <- sort(unique(data[[name]]), method = "radix")
  if (length(levels) < 2) return(NULL)
  shift <- function(data) if (!is_label && length(unique(data$transposed)) == 2) "transposed"

  # The rows of `formula` that match `pattern`, with the levels compared to the one at `first`.
  against <- function(first, formula, data, pattern) {
    data$tested <- data[[name]]
    if (!has_slope)
      data$tested <- factor(data$tested, c(levels[first], levels[-first]),
                            c("first", paste("", levels[-first], "-", levels[first])))
    found <- regress(formula, data)
    found <- found[grepl(pattern, rownames(found)), ]
    `rownames<-`(found, sub("^tested", name, rownames(found)))
  }
  own <- do.call(rbind, lapply(if (has_slope) 1 else seq_along(levels[-1]), function(first) {
    found <- against(first, reformulate(c("tested", shift(data))), data, "^tested")
    found[first:nrow(found), ]
  }))
  if (is_label) return(own)

  data <- data[complete.cases(data[in_all]), ]
  slopes <- c(in_all, shift(data))
  crossed <- if (length(shift(data))) paste0(in_all, ":transposed")
  formula <- reformulate(c("tested", slopes, crossed, paste0("tested:", slopes)))
  interactions <- paste0("^tested.*:(", paste(slopes, collapse = "|"), ")$")
  rbind(own, against(1, formula, centred(data, slopes), interactions))
}
for (name in intersect(c("music_training", "group", "tempo", "bank", "kind"), names(every)))
  if (length(unique(na.omit(every[[name]]))) > 1)
    models$factors[[name]] <- tryCatch(test_factor(name), error = conditionMessage)
