# The models that `melodylab fit` reports for ratings of pairs that are not simple variants.
suppressMessages({library(lmerTest); library(ordinal)})
trials <- na.omit(cbind(analysed[c("participant", "rating")], option(analysed, 1),
                        item = paste(analysed$standard, analysed$comparison)))
means <- aggregate(trials[c("rating", predictors)], trials["item"], mean)
intercepts <- c(predictors, "(1 | item)", "(1 | participant)")
slopes <- c(intercepts, sprintf("(0 + %s | participant)", predictors))
centred <- transform(trials, point = ordered(rating), item = factor(item),
                     participant = factor(participant))
centred[predictors] <- scale(centred[predictors], scale = FALSE)
models$all <- list(
  full_model = lm(reformulate(predictors, "rating"), means),
  mixed_model = lmer(reformulate(intercepts, "rating"), trials),
  random_slopes_model = lmer(reformulate(slopes, "rating"), centred),
  ordinal_model = clmm(reformulate(slopes, "point"), data = centred, link = "probit"))
