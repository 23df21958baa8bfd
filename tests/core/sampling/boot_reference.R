# Writes boot_reference.json: Rscript boot_reference.R
library(boot)
set.seed(1)
x <- round(runif(80, 0, 10), 2)
data <- data.frame(x = x, y = round(3 + 2 * x + rt(80, 5) * (1 + x / 3), 2),
                   yes = rbinom(80, 1, plogis(-1.5 + 0.3 * x)))
design <- cbind(1, x)
fits <- list(
  squared = function(d, i) coef(lm.fit(design[i, ], d$y[i])),
  huber = function(d, i) coef(MASS::rlm(design[i, ], d$y[i], maxit = 200)),
  logistic = function(d, i) coef(glm.fit(design[i, ], d$yes[i], family = binomial()))
)
resamples <- 10000
found <- lapply(fits, function(fit) {
  b <- boot(data, fit, resamples)
  list(std_errors = apply(b$t, 2, sd),
       intervals = lapply(1:2, function(j) boot.ci(b, type = "perc", index = j)$percent[4:5]))
})
jsonlite::write_json(c(list(source = R.version.string, resamples = resamples, data = as.list(data)), found),
                     "boot_reference.json", auto_unbox = TRUE, digits = 6)
