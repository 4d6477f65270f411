# The models that `melodylab fit` reports for ratings, with lme4 and ordinal.
# `analysed` holds the analysed trials, and `predictors` is empty for the paper's own.
# The fitted models are added to the list `models`.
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

coded <- analysed[complete.cases(analysed[predictors]), ]
coded$transposed <- as.numeric(coded$transposition != 0)
coded$standard <- paste(coded$key, coded$standard)
coded$item <- paste(coded$standard, coded$variant, coded$transposed)
coded$weight <- 1 / ave(coded$rating, coded$item, FUN = length)  # so that each item counts alike
many_standards <- length(unique(coded$standard)) >= 4
coded$cluster <- if (many_standards) coded$standard else coded$item
regress <- function(formula, data, weights = rep(1, nrow(data)))
  jackknife(model.matrix(formula, data), data$rating, weights, data$participant, data$cluster)
centred <- function(data, names) {
  data[names] <- scale(data[names], scale = FALSE)
  data
}

conditions <- split(coded, ifelse(coded$transposed == 1, "transposed", "same_key"))
for (condition in names(conditions)) {
  data <- conditions[[condition]]
  means <- aggregate(data[c("rating", predictors)], data["item"], mean)
  full <- lm(reformulate(predictors, "rating"), means)
  used <- intersect(predictors, names(na.omit(coef(full))))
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
  tests <- regress(reformulate(paste("transposed *", used)), centred(coded, c(used, "transposed")),
                   coded$weight)
  tests <- tests[startsWith(rownames(tests), "transposed"), ]
  models$transposition <- transform(tests, p_adjusted = c(p[1], p.adjust(p[-1], "holm")))
}
if (any(coded$transposition > 0) && any(coded$transposition < 0))
  models$up_and_down <- regress(~ I(transposition > 0), conditions$transposed)

# A factor or moderator, such as "music_training" or "tempo": its own effect, then how it changes
# each slope. `melodylab fit` adjusts these p values by Holm's method within a family of tests.
test_factor <- function(name) {
  data <- coded[!is.na(coded[[name]]) & coded[[name]] != "", ]
  is_level <- name != "music_training" && length(unique(data[[name]])) <= 4
  data$tested <- if (is_level || !is.numeric(data[[name]])) factor(data[[name]]) else data[[name]]
  shift <- if (length(conditions) == 2) "transposed"
  data <- centred(data, c(used, shift))
  crossed <- c(used, shift, if (length(shift)) paste0(used, ":transposed"))
  own <- regress(reformulate(c("tested", shift)), data)
  slopes <- regress(reformulate(c("tested", crossed, paste0("tested:", c(used, shift)))), data)
  rbind(own[startsWith(rownames(own), "tested"), ], slopes[grepl("^tested.*:", rownames(slopes)), ])
}
for (name in intersect(c("music_training", "group", "tempo", "bank", "kind"), names(coded)))
  if (length(unique(na.omit(coded[[name]]))) > 1)
    models$factors[[name]] <- tryCatch(test_factor(name), error = conditionMessage)
