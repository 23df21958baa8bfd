# Writes losses.json from losses.csv: Rscript record_losses.R
# It needs the packages MASS, quantreg, glmnet, sandwich and jsonlite.
all_rows <- read.csv("losses.csv", stringsAsFactors = TRUE)
models <- list(
  plain = list("x + z", NULL),
  counts = list("x + z + g", "w"),
  fractions = list("x + z + g", "v"),
  crossed = list("x + g + x:g", NULL),
  powers = list("x + I(x^2) + z + I(z^2)", NULL),
  scaling = list("far + tiny + log(x)", NULL),
  no_intercept = list("0 + x + g", "w"),
  dependent = list("x + twice + z", NULL)
)

# Rows of weight 0 are taken out, since rlm and sandwich would count them.
prepared <- function(model) {
  rows <- all_rows
  rows$weight <- if (is.null(model[[2]])) 1 else rows[[model[[2]]]]
  rows[rows$weight > 0, ]
}
formula_of <- function(target, model) as.formula(paste(target, "~", model[[1]]))

logistic <- function(model) {
  rows <- prepared(model)
  refit <- function(start) suppressWarnings(glm(
    formula_of("passed", model), binomial, rows, weights = weight, start = start
  ))
  # glm's errors come from the step before the last, so it is restarted from its own answer.
  fit <- refit(NULL)
  for (round in 1:3) fit <- refit(ifelse(is.na(coef(fit)), 0, coef(fit)))
  table <- summary(fit)$coefficients
  found <- list(
    coefficients = table[, 1], std_errors = table[, 2], z_values = table[, 3],
    p_values = table[, 4], odds_ratios = exp(table[, 1]),
    confidence_intervals = c(t(na.omit(confint.default(fit)))),
    deviance = fit$deviance, null_deviance = fit$null.deviance,
    df_residual = fit$df.residual, df_null = fit$df.null,
    lr_p_value = pchisq(
      fit$null.deviance - fit$deviance, fit$df.null - fit$df.residual, lower.tail = FALSE
    ),
    hc3 = sqrt(diag(sandwich::vcovHC(fit, "HC3")))
  )
  # glm rounds the weights for its likelihood.
  if (any(rows$weight %% 1 != 0)) return(found)
  c(found, list(log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit)))
}

huber <- function(model) {
  rows <- prepared(model)
  fit <- MASS::rlm(formula_of("y", model), rows, weights = weight, acc = 1e-11, maxit = 1000)
  table <- summary(fit)$coefficients
  list(
    coefficients = table[, 1], std_errors = table[, 2], t_values = table[, 3],
    huber_delta = 1.345 * fit$s / sqrt(mean(rows$weight)), row_weights = fit$w
  )
}

absolute <- function(model) {
  rows <- prepared(model)
  fit <- quantreg::rq(formula_of("y", model), data = rows, weights = weight)
  errors <- rows$y - predict(fit, rows)
  list(coefficients = coef(fit), training_loss = weighted.mean(abs(errors), rows$weight))
}

# glmnet's penalty is lambda * (alpha * |w| + (1 - alpha) / 2 * w^2).
penalised <- function(ridge, lasso) {
  rows <- prepared(models$fractions)
  inputs <- model.matrix(~ x + z + g + far + tiny, rows)[, -1]
  lambda <- lasso + 2 * ridge
  fit <- glmnet::glmnet(
    inputs, rows$passed, "binomial", weights = rows$weight, alpha = lasso / lambda,
    lambda = lambda * c(8, 4, 2, 1), thresh = 1e-22, maxit = 1e8
  )
  list(ridge = ridge, lasso = lasso, coefficients = coef(fit)[, 4])
}

independent <- models[names(models) != "dependent"]
packages <- c("MASS", "quantreg", "glmnet", "sandwich")
versions <- sapply(packages, function(name) paste(name, packageVersion(name)))
values <- list(
  logistic = lapply(models, logistic),
  huber = lapply(independent, huber),
  absolute = lapply(independent, absolute),
  penalised = list(penalised(0.05, 0), penalised(0, 0.03), penalised(0.02, 0.01)),
  source = paste(c(R.version.string, versions), collapse = ", ")
)
jsonlite::write_json(values, "losses.json", digits = I(12), auto_unbox = TRUE, pretty = TRUE)
