# Writes values.json from rows.csv: Rscript record.R (needs glmnet and jsonlite).
# For squared loss glmnet's lambda is half of Springline's lasso λ. For logistic loss it is the
# lasso λ, or twice the ridge λ.
library(glmnet)
rows <- read.csv("rows.csv", stringsAsFactors = TRUE)
glmnet.control(epsnr = 1e-14, mxitnr = 200)
plain <- model.matrix(~ x + huge + tiny + noise + g, rows)[, -1]
curved <- model.matrix(~ x + I(x^2) + I(x^3) + g + x:g, rows)[, -1]
numbers <- plain[, 1:4]
exactly <- function(method, ...) method(..., thresh = 1e-26, maxit = 1e8)
fit <- function(...) as.vector(coef(exactly(glmnet, ...)))
crossed <- function(x, y, lambda, ...) {
  found <- exactly(cv.glmnet, x, y, lambda = lambda, foldid = rows$fold, weights = rows$w, ...)
  list(errors = found$cvm, standard_errors = found$cvsd, chosen = as.vector(found$index) - 1)
}
grid <- function(first, last, steps) signif(10^((first:last) / steps), 3)
values <- list(
  plain = fit(plain, rows$y, lambda = 1.5 / 2),
  weighted = fit(plain, rows$y, lambda = 0.8 / 2, weights = rows$w),
  curved = fit(curved, rows$y, lambda = 0.3 / 2),
  no_intercept = fit(numbers, rows$y, lambda = 2 / 2, intercept = FALSE, weights = rows$w)[-1],
  wide = fit(plain[1:6, 1:4][, c(1:4, 1, 1, 1, 1)] ^ rep(c(1, 1, 1, 1, 2:5), each = 6),
             rows$y[1:6], lambda = 0.5 / 2),
  logistic = fit(plain, rows$won, lambda = 0.03, family = "binomial", weights = rows$w),
  logistic_ridge = fit(plain, rows$won, lambda = 2 * 0.05, alpha = 0, family = "binomial"),
  logistic_net = fit(plain, rows$won, lambda = 0.04, alpha = 0.5, family = "binomial"),
  crossed = crossed(plain, rows$y, grid(30, -40, 25) / 2),
  logistic_crossed = crossed(plain, rows$won, grid(-7, -22, 10), family = "binomial")
)
writeLines(jsonlite::toJSON(values, digits = 12, pretty = TRUE), "values.json")
