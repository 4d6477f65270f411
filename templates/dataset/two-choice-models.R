# The chance of choosing the first comparison, by how it differs from the second.
suppressMessages(library(lme4))
trials <- transform(analysed, first = chosen == "a", trial = paste(standard, a, b))
kinds <- sort(unique(c(trials$a_kind, trials$b_kind)), method = "radix")[-1]
trials$kind <- vapply(kinds, function(kind) (trials$a_kind == kind) - (trials$b_kind == kind),
                      numeric(nrow(trials)))
models$probit <- glmer(
  reformulate(c(if (length(kinds)) "kind", "(1 | participant)", "(1 | trial)"), "first"),
  trials, binomial("probit"))

if (length(predictors))
  models$weights <- glm(reformulate(predictors, "first"), binomial("probit"),
                        cbind(trials["first"], option(trials, 1) - option(trials, 2)))
