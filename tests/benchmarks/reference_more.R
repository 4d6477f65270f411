# Rscript reference_more.R ratings.csv: all of reference.R, and the figures that it leaves out.
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
printed <- capture.output(source(file.path(here, "reference.R")))
result <- fromJSON(paste(printed, collapse = ""), simplifyVector = FALSE)
for (k in c("same_key", "transposed")) for (part in c("coefficients", "standard_errors", "p_values"))
  names(result[[k]][[part]])[1] <- "intercept"  # R drops the name of a lone coefficient

orders <- function(x) if (length(x) < 2) list(x) else
  do.call(c, lapply(x, function(first) lapply(orders(setdiff(x, first)), function(r) c(first, r))))

more <- function(x) {
  x$melody <- paste(x$mode, x$melody)
  m <- aggregate(x[c("rating", P)], x[c("item", "melody")], mean)
  kept <- stepwise(m)
  r2 <- function(terms) summary(ols(terms, m))$r.squared
  shapley <- lapply(setNames(nm = kept), function(term) mean(sapply(orders(kept), function(order) {
    before <- head(order, match(term, order) - 1)
    r2(c(before, term)) - r2(before)
  })))
  errors <- unlist(lapply(unique(m$melody), function(out) {
    rest <- m[m$melody != out, ]
    m$rating[m$melody == out] - predict(ols(stepwise(rest), rest), m[m$melody == out, ])
  }))
  v <- as.data.frame(VarCorr(lme4::lmer(rating ~ (1 | participant) + (1 | item), x)))
  v <- setNames(v$vcov, v$grp)
  full <- ols(P, m)
  list(shapley_shares = shapley,
       cross_validated_r_squared = 1 - sum(errors^2) / sum((m$rating - mean(m$rating))^2),
       agreement = list(icc = v[["item"]] / (v[["item"]] + v[["Residual"]])),
       full_model = list(adjusted_r_squared = summary(full)$adj.r.squared,
                         ordinary_intervals = named(asplit(confint(full), 1))))
}
result$same_key <- c(result$same_key, more(d[d$transposition == 0, ]))
result$transposed <- c(result$transposed, more(t))

for (mode in names(result$anova)) {
  x <- transform(t[t$mode == mode, ], transposition_set = factor(transposition_set))
  fit <- suppressWarnings(suppressMessages(aov_ez("participant", "rating", x,
           between = "transposition_set", within = c("melody", "variant"))))
  corrected <- suppressWarnings(summary(fit))$pval.adjustments
  for (term in rownames(corrected)) if (!is.na(corrected[term, "GG eps"])) {
    result$anova[[mode]][[term]]$epsilon <- corrected[term, "GG eps"]
    result$anova[[mode]][[term]]$p_greenhouse_geisser <- corrected[term, "Pr(>F[GG])"]
  }
}
cat(toJSON(result, auto_unbox = TRUE, digits = I(10), null = "null"), "\n")
