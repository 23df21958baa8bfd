# Writes values.json from rows.csv, which is random data: Rscript record.R (needs sandwich).
rows <- read.csv("rows.csv", stringsAsFactors = TRUE)
exact <- glm.control(epsilon = 1e-14, maxit = 100)

describe <- function(fit) {
  # The last weights that glm() keeps are one step old, so take one more step.
  fit <- update(fit, start = coef(fit))
  list(
    coefficients = summary(fit)$coefficients, odds_ratios = exp(cbind(coef(fit), confint.default(fit))),
    deviance = deviance(fit), null_deviance = fit$null.deviance, aic = AIC(fit),
    fitted = fitted(fit), deviance_residuals = residuals(fit), leverage = hatvalues(fit),
    standardised = rstandard(fit, type = "pearson"), cooks_distance = cooks.distance(fit),
    hc3 = sqrt(diag(sandwich::vcovHC(fit, "HC3")))
  )
}
common <- na.omit(rows)
f_test <- anova(lm(y ~ x, common), lm(y ~ x + gappy + g, common))
lr_test <- anova(
  glm(won ~ x, binomial, common, control = exact),
  glm(won ~ x + gappy + g, binomial, common, control = exact),
  test = "Chisq"
)
values <- list(
  plain = describe(glm(won ~ x + z + g, binomial, rows, control = exact)),
  weighted = describe(glm(won ~ x + z + g, binomial, rows, weights = w, control = exact)),
  f_test = unlist(f_test[2, c("Df", "F", "Pr(>F)")]),
  lr_test = unlist(lr_test[2, c("Df", "Deviance", "Pr(>Chi)")]),
  standardised = coef(lm(scale(y) ~ scale(x) + scale(z), rows))[-1],
  standardised_intervals = confint(lm(scale(y) ~ scale(x) + scale(z), rows))[-1, ]
)
jsonlite::write_json(values, "values.json", digits = 13, auto_unbox = TRUE)
