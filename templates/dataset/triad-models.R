# A pair's similarity is the share of its triads in which the third melody was the odd one.
items <- sort(unique(unlist(analysed[c("a", "b", "c")])), method = "radix")
shown <- sapply(analysed[c("a", "b", "c")], match, items)
odd <- max.col(shown == match(analysed$odd, items))
chosen <- cbind(seq_along(odd), odd)
staying <- list(shown[, 2:3], shown[, c(1, 3)], shown[, 1:2])  # when a, b or c is the odd one
count <- function(rows) Reduce(`+`, lapply(1:3, function(place) {
  pairs <- staying[[place]][rows(place), , drop = FALSE]
  one_way <- table(factor(pairs[, 1], seq_along(items), items),
                   factor(pairs[, 2], seq_along(items), items))
  one_way + t(one_way)
}))
models$similarity <- count(function(place) odd == place) / count(function(place) TRUE)
diag(models$similarity) <- 1

# Each pair stays together with a chance in proportion to exp(attraction).
misfit <- function(attraction) -sum(attraction[chosen] - log(rowSums(exp(attraction))))

# The map, on which the attraction is minus the distance. One start can end in a local optimum.
map_misfit <- function(places) {
  distance <- as.matrix(dist(matrix(places, length(items))))
  misfit(-sapply(staying, function(pairs) distance[pairs]))
}
set.seed(1)
tries <- replicate(10, nlminb(rnorm(2 * length(items)), map_misfit), simplify = FALSE)
best <- tries[[which.min(sapply(tries, `[[`, "objective"))]]
models$map <- matrix(best$par, length(items), dimnames = list(items, c("x", "y")))
models$triplet_log_likelihood <- -best$objective

# The weights: a conditional logit, with a term for the second and third places.
if (length(predictors)) {
  x <- lapply(1:3, function(place)
    cbind(odd_is_b = place == 2, odd_is_c = place == 3, as.matrix(option(analysed, place))))
  start <- setNames(numeric(ncol(x[[1]])), colnames(x[[1]]))
  models$weights <- nlminb(start, function(b) misfit(sapply(x, `%*%`, b)))$par
}
