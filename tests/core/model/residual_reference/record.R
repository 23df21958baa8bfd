# Writes rows.csv and values.json. Run it in this folder: Rscript record.R
set.seed(18)
n <- 160
d <- data.frame(x = round(runif(n, 1, 9), 3), z = round(rnorm(n), 3), dose = rep(1:4, length = n),
                g = sample(c("a", "b", "c"), n, TRUE), w = round(runif(n, 0.2, 30), 2))
d$y <- round(2 + d$x + d$z + (d$g == "b") + 0.3 * d$dose^2 + rnorm(n) * d$x / 4, 4)
d$walk <- round(d$x + arima.sim(list(ar = 0.7), n), 4)
d$twice <- 2 * d$x
write.csv(d, "rows.csv", row.names = FALSE)

# The exact p of the Durbin-Watson statistic, by Imhof's integral.
imhof <- function(X, dw) {
  Z <- qr.Q(qr(X), complete = TRUE)[, -seq_len(ncol(X))]
  l <- eigen(crossprod(diff(Z)))$values - dw
  f <- Vectorize(function(u) sin(sum(atan(l * u)) / 2) / u / prod((1 + (l * u)^2)^0.25))
  0.5 - integrate(f, 0, Inf, rel.tol = 1e-11)$value / pi
}

record <- function(formula, rows, weighted = FALSE) {
  d <- d[seq_len(rows), ]
  d$wt <- if (weighted) d$w else 1
  formula <- as.formula(formula)
  m <- lm(formula, d, weights = wt)
  X <- model.matrix(m)[, !is.na(coef(m)), drop = FALSE]
  # The weighted fit as an unweighted one, whose errors should be independent and even.
  sy <- sqrt(d$wt) * model.response(model.frame(m))
  sX <- sqrt(d$wt) * X
  test <- function(t) list(statistic = unname(t$statistic), p_value = t$p.value)
  found <- list(
    durbin_watson = test(lmtest::dwtest(sy ~ 0 + sX)),
    breusch_pagan = test(if (weighted || !attr(terms(m), "intercept"))
      lmtest::bptest(sy ~ 0 + sX, ~X, data = d) else lmtest::bptest(m)),
    shapiro_wilk = test(shapiro.test(weighted.residuals(m))))
  # lmtest's series is inexact for very few rows, and loses digits near 100 rows.
  if (rows < 100) {
    exact <- imhof(sX, found$durbin_watson$statistic)
    if (abs(exact - found$durbin_watson$p_value) > 1e-9) {
      message(sprintf("%d rows: lmtest %.6f, exact %.6f", rows, found$durbin_watson$p_value, exact))
      found$durbin_watson$p_value <- exact
    }
  }
  level <- factor(apply(X, 1, paste, collapse = " "))
  if (nlevels(level) < rows && nlevels(level) > m$rank) {
    a <- anova(m, update(m, . ~ level))
    found$lack_of_fit <- list(statistic = a$F[2], p_value = a$`Pr(>F)`[2])
  }
  added <- if (rows == 40 && !anyNA(coef(m)) && m$rank > 1) {
    pdf(NULL)
    lapply(car::avPlots(m, ask = FALSE), function(points) unname(t(points)))
  }
  list(tests = found, added = unname(added))
}
cases <- list()
for (formula in c("y ~ x", "walk ~ x", "y ~ x + z + g", "y ~ dose", "y ~ dose + g", "y ~ 0 + x",
                  "y ~ x + I(x^2)", "y ~ x + twice", "log(y) ~ x"))
  for (rows in c(if (formula %in% c("y ~ x", "y ~ dose")) c(4, 5, 6, 11), 12, 40, 99, 100, 160))
    for (weighted in c(FALSE, TRUE))
      cases[[length(cases) + 1]] <- c(list(formula = formula, rows = rows, weighted = weighted),
                                      record(formula, rows, weighted))
writeLines(jsonlite::toJSON(cases, auto_unbox = TRUE, digits = I(11), null = "null"), "values.json")
