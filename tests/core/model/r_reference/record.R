# Writes values.json from rows.csv: Rscript record.R (needs the sandwich package).
rows <- read.csv("rows.csv", stringsAsFactors = TRUE)
fits <- list(
  plain = lm(y ~ x + z, rows),
  few = lm(y ~ x, head(rows, 8)),
  weighted = lm(y ~ x + g, rows, weights = w),
  powers = lm(y ~ x + I(x^2) + z + I(z^2), rows),
  logs = lm(log(y) ~ log(x) + z, rows),
  crossed = lm(y ~ x + g + h + x:g + g:h, rows),
  no_intercept = lm(y ~ 0 + x + g + h + x:g, rows, weights = w),
  dependent = lm(y ~ x + twice + z, rows)
)

describe <- function(fit) {
  s <- summary(fit)
  kept <- !is.na(coef(fit))
  # sandwich counts rows of weight 0 among the rows, so they are taken out first.
  used <- if (is.null(weights(fit))) fit else update(fit, data = rows[rows$w > 0, ])
  list(
    coefficients = s$coefficients[, 1], std_errors = s$coefficients[, 2],
    t_values = s$coefficients[, 3], p_values = s$coefficients[, 4],
    confidence_intervals = t(confint(fit)[kept, ]),
    r2 = s$r.squared, adjusted_r2 = s$adj.r.squared, residual_std_error = s$sigma,
    f_statistic = s$fstatistic[1], df_model = s$fstatistic[2], df_residual = s$fstatistic[3],
    log_likelihood = logLik(fit), aic = AIC(fit), bic = BIC(fit),
    condition_number = kappa(qr.R(fit$qr)[seq_len(fit$rank), seq_len(fit$rank)], exact = TRUE),
    anova = na.omit(c(t(anova(fit)))),
    hc3 = sqrt(diag(sandwich::vcovHC(used, "HC3"))),
    residuals = residuals(used), leverage = hatvalues(fit), standardised = rstandard(fit),
    cooks_distance = cooks.distance(fit),
    normal_quantiles = qqnorm(rstandard(fit), plot.it = FALSE)$x
  )
}

entry <- function(name, text) sprintf('"%s": %s', name, text)
numbers <- function(values) sprintf("[%s]", paste(sprintf("%.12g", values), collapse = ", "))
object <- function(parts) {
  sprintf("{\n%s\n}", paste(mapply(entry, names(parts), parts), collapse = ",\n"))
}
parts <- lapply(fits, function(fit) object(lapply(describe(fit), numbers)))
nested <- anova(lm(y ~ x, rows), lm(y ~ x + z + g, rows))
parts$nested <- numbers(unlist(nested[2, c("Df", "F", "Pr(>F)")]))
parts$source <- sprintf('"%s, sandwich %s"', R.version.string, packageVersion("sandwich"))
writeLines(object(parts), "values.json")
