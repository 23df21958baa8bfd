# Writes rows.csv and values.json. Run it in this folder: Rscript record.R
library(MASS)
set.seed(4)
n <- 80
rows <- data.frame(
  dose = round(1e6 + runif(n, 0, 10), 2), age = round(runif(n, 20, 70)),
  site = sample(c("east", "north", "west"), n, TRUE), w = sample(1:4, n, TRUE)
)
z <- with(rows, 0.5 * (dose - 1e6 - 5) - log(age / 40) + (site == "west"))
rows$cured <- ifelse(runif(n) < plogis(z), "yes", "no")
rows$y <- round(z + rt(n, 2), 3)
write.csv(rows, "rows.csv", row.names = FALSE, quote = FALSE)

new <- data.frame(dose = 1e6 + c(1, 5, 9, 30), age = c(25, 40, 66, 50), site = c("east", "north", "west", "east"))
tight <- glm.control(epsilon = 1e-14, maxit = 100)
on_link_scale <- function(fit) {
  # Once more from the solution, since glm takes its weights from the step before the last.
  fit <- update(fit, start = coef(fit))
  link <- predict(fit, new, type = "link", se.fit = TRUE)
  margin <- qnorm(0.95) * link$se.fit
  list(prediction = plogis(link$fit), confidence_low = plogis(link$fit - margin), confidence_high = plogis(link$fit + margin))
}
model <- I(cured == "yes") ~ I(dose - 1e6) + log(age) + site
robust <- rlm(y ~ I(dose - 1e6) + log(age) + site, rows, acc = 1e-13, maxit = 1000)
x <- model.matrix(delete.response(terms(robust)), new)
fit <- drop(x %*% coef(robust))
margin <- qt(0.95, n - ncol(x)) * sqrt(rowSums((x %*% vcov(robust)) * x))
jsonlite::write_json(list(
  new = as.list(new),
  logistic = on_link_scale(glm(model, binomial, rows, control = tight)),
  weighted = on_link_scale(glm(model, binomial, rows, weights = w, control = tight)),
  huber = list(prediction = fit, confidence_low = fit - margin, confidence_high = fit + margin)
), "values.json", digits = I(15), pretty = TRUE)
