# Records values.json. Run it in this folder: Rscript record.R. The three tables are made up;
# mtcars is from the 1974 Motor Trend magazine, by way of R.
library(jsonlite)
out <- list()
table_of <- function(fit) unname(cbind(coef(summary(fit))[, c(1, 2, 4)], confint(fit)))

sales <- read.csv("sales.csv")
dated <- function(dates) data.frame(
  t = as.numeric(dates - as.Date("2019-01-31")) / 30.4375,
  Month = factor(as.integer(format(dates, "%m")), 1:12))
rows <- cbind(dated(as.Date(sales$Date)), Sales = sales$Sales)
ahead <- dated(seq(as.Date("2024-02-01"), by = "month", length.out = 14) - 1)
for (name in c("season", "curve", "slopes")) {
  fit <- lm(switch(name, season = Sales ~ t + Month, curve = Sales ~ t + I(t^2) + I(t^3),
                   slopes = Sales ~ t * Month), rows)
  out[[name]] <- list(
    table = table_of(fit), hc3 = unname(sqrt(diag(sandwich::vcovHC(fit, "HC3")))),
    prediction = unname(predict(fit, ahead, interval = "prediction", level = 0.9)),
    confidence = unname(predict(fit, ahead, interval = "confidence", level = 0.9)))
}

# Fieller's interval in closed form, and the textbook standard error.
line_reading <- function(fit, y, noise = 1) {
  a <- coef(fit)[[1]]; b <- coef(fit)[[2]]; v <- vcov(fit); t2 <- qt(0.975, fit$df.residual)^2
  d <- mean(y) - a; own <- sigma(fit)^2 * noise / length(y) + v[1, 1]; x <- d / b
  ends <- polyroot(c(d^2 - t2 * own, -2 * (d * b + t2 * v[1, 2]), b^2 - t2 * v[2, 2]))
  c(x, sort(Re(ends)), sqrt(own + 2 * x * v[1, 2] + x^2 * v[2, 2]) / abs(b))
}
standards <- read.csv("standards.csv")
fit <- lm(y ~ x, standards)
out$line <- line_reading(fit, c(0.51, 0.53, 0.5))
out$textbook <- with(standards, sigma(fit) / coef(fit)[[2]] * sqrt(
  1 / 3 + 1 / 6 + (mean(c(0.51, 0.53, 0.5)) - mean(y))^2 / coef(fit)[[2]]^2 / sum((x - mean(x))^2)))
fit <- lm(y ~ x, standards, weights = 1 / y_sd^2)
out$weighted_table <- table_of(fit)
out$weighted <- line_reading(fit, c(0.51, 0.53), 0.01^2)
out$weighted_alike <- line_reading(fit, 0.5, approx(fitted(fit), standards$y_sd, 0.5)$y^2)
out$weighted_prediction <- unname(
  predict(fit, data.frame(x = 4), interval = "prediction", weights = 1 / 0.012^2)[1, ])
fit <- lm(y ~ x + I(x^2), standards)
crossing <- function(column) uniroot(function(x)
  predict(fit, data.frame(x = x), interval = "prediction")[, column] - 0.5, c(0, 10), tol = 1e-13)$root
out$parabola <- sapply(c("fit", "upr", "lwr"), crossing, USE.NAMES = FALSE)

decay <- read.csv("decay.csv")
fit <- lm(log(y) ~ t, decay, weights = (y / y_err)^2)
ends <- cbind(coef(fit), confint(fit))
out$exponential <- unname(rbind(exp(ends[1, ]), ends[2, ], log(2) / -ends[2, ]))
out$log_target <- line_reading(lm(log(y) ~ t, decay), log(c(300, 320)))
fit <- lm(log(y) ~ log(t), decay[-1, ])
ends <- cbind(coef(fit), confint(fit))
out$power <- unname(rbind(exp(ends[1, ]), ends[2, ]))
out$log_both <- exp(line_reading(fit, log(300))[1:3])

fit <- glm(am ~ wt, binomial, mtcars, control = list(epsilon = 1e-14))
dose <- MASS::dose.p(fit, p = 0.5)
out$dose <- list(wt = mtcars$wt, am = mtcars$am, value = c(dose[[1]], attr(dose, "SE")[[1]]))
writeLines(toJSON(out, digits = NA), "values.json")
