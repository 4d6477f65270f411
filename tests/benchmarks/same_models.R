# Rscript same_models.R ratings.csv models.R [ordinal]: the dataset's models, with their figures as JSON.
arguments <- commandArgs(TRUE)
analysed <- read.csv(arguments[1])
models <- list()
predictors <- c()
if (length(arguments) < 3) clmm <- function(...) NULL  # it takes minutes
suppressWarnings(suppressMessages(source(arguments[2])))

named <- function(x) as.list(setNames(x, sub("(Intercept)", "intercept", names(x), fixed = TRUE)))
mixed <- function(fit, terms = TRUE) {
  table <- coef(summary(fit))[terms, ]
  list(coefficients = named(table[, "Estimate"]), standard_errors = named(table[, "Std. Error"]))
}
condition <- function(m) {
  column <- function(name) named(setNames(m$intervals[[name]], rownames(m$intervals)))
  headline <- list(coefficients = column("estimate"), standard_errors = column("standard_error"),
                   df = column("df"))
  c(list(full_model = list(coefficients = named(coef(m$full_model)), bootstrap = headline),
         mixed_model = mixed(m$mixed_model), random_slopes_model = mixed(m$random_slopes_model)),
    if (!is.null(m$ordinal_model)) list(ordinal_model = mixed(m$ordinal_model, predictors)))
}
result <- lapply(models[c("same_key", "transposed")], condition)
result$transposed$up_and_down <- with(models$up_and_down[2, ],
                                      list(difference = estimate, standard_error = standard_error))
tests <- rbind(models$transposition[1:3], models$factors$music_training[1:3])
rownames(tests) <- NULL
result$tests <- tests
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = I(10)))
