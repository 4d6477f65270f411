# Signal detection. A hit is "same" to a same trial, and a false alarm is "same" to a lure.
suppressMessages(library(lme4))
trials <- transform(analysed, yes = response == "same", kind = relevel(factor(kind), "same"))
yes <- with(trials, tapply(yes, list(participant, kind), sum))
heard <- with(trials, tapply(yes, list(participant, kind), length))
z <- qnorm((yes + 0.5) / (heard + 1))  # the log-linear correction (Hautus, 1995)
detection <- function(lure) na.omit(data.frame(
  hit_rate = (yes / heard)[, "same"], false_alarm_rate = (yes / heard)[, lure],
  d_prime = z[, "same"] - z[, lure], criterion = -(z[, "same"] + z[, lure]) / 2))
models$lures <- sapply(levels(trials$kind)[-1], function(lure) colMeans(detection(lure)),
                       simplify = FALSE)

# The d′ that is tested: a probit model with a criterion for each listener, and Firth's adjustment.
x <- model.matrix(~ 0 + factor(participant) + kind, trials)
b <- numeric(ncol(x))
for (turn in 1:100) {
  eta <- c(x %*% b)
  variance <- pnorm(eta) * pnorm(-eta)
  inverse <- solve(crossprod(x, dnorm(eta)^2 / variance * x))
  leverage <- rowSums((x %*% inverse) * x) * dnorm(eta)^2 / variance
  score <- (trials$yes - pnorm(eta)) * dnorm(eta) / variance - leverage * eta / 2
  b <- b + c(inverse %*% crossprod(x, score)) / 2
}
models$d_prime <- setNames(-tail(b, nlevels(trials$kind) - 1), levels(trials$kind)[-1])

models$probit <- glmer(yes ~ kind + (1 | participant) + (1 | stimulus), trials, binomial("probit"))

# Which lures pass for the same tune.
if (length(predictors))
  models$weights <- glm(reformulate(predictors, "yes"), binomial("probit"),
                        cbind(trials["yes"], option(trials, 1))[trials$kind != "same", ])
