"""Terms and design matrix, the summary, results, statistics and prediction."""
