# Rscript mixed.R TABLE FAMILY FORMULA [tight]: prints the model's figures as JSON.
# With "tight", the optimisers run further than their defaults, which stop short of the optimum.
arguments <- commandArgs(TRUE)
rows <- read.csv(arguments[1], stringsAsFactors = TRUE)
family <- arguments[2]
formula <- as.formula(arguments[3])
tight <- length(arguments) > 3
steps <- list(rhobeg = 0.02, rhoend = 1e-9, maxfun = 1e5)
named <- function(x) as.list(setNames(x, sub("(Intercept)", "intercept", names(x), fixed = TRUE)))

suppressMessages(if (family == "linear") {
  library(lmerTest)
  fit <- lmer(formula, rows, control = if (tight) lmerControl("bobyqa", optCtrl = steps) else lmerControl())
} else if (family == "binomial") {
  library(lme4)
  control <- if (tight) glmerControl("bobyqa", optCtrl = steps, tolPwrss = 1e-13) else glmerControl()
  fit <- glmer(formula, rows, binomial("probit"), control = control)
} else {
  library(ordinal)
  rows$rating <- ordered(rows$rating)
  fit <- clmm(formula, data = rows, link = "probit")
})
table <- coef(summary(fit))
variances <- VarCorr(fit)
terms <- paste(sub("\\.?[0-9]+$", "", names(variances)), sapply(variances, rownames), sep = ":")
sds <- as.list(setNames(sqrt(sapply(variances, c)), sub(":(Intercept)", "", terms, fixed = TRUE)))
names(sds) <- sub("item:standard", "standard:item", names(sds))
figures <- list(sd = sds, log_likelihood = c(logLik(fit)))
if (family == "linear") {
  figures$sd$residual <- sigma(fit)
  figures$df <- named(table[, "df"])
} else if (family == "ordinal") {
  figures$thresholds <- unname(fit$alpha)
  figures$threshold_standard_errors <- unname(table[names(fit$alpha), 2])
  table <- table[names(fit$beta), ]
}
figures$coefficients <- named(table[, 1])
figures$standard_errors <- named(table[, 2])
cat(jsonlite::toJSON(figures, auto_unbox = TRUE, digits = 8))
