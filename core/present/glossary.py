"""The technical terms in the window: one sentence each, and what other books call them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    term: str
    sentence: str
    synonyms: tuple[str, ...] = ()

    def mentions(self, text: str) -> bool:
        return text.casefold() in " ".join((self.term, self.sentence, *self.synonyms)).casefold()


def _entry(term: str, sentence: str, *synonyms: str) -> Entry:
    return Entry(term, sentence, synonyms)


# fmt: off
GLOSSARY = (
    _entry("Absolute loss", "The average size of the residuals. It fits the median, so outliers "
           "have little effect.", "MAE", "L1 loss", "least absolute deviations"),
    _entry("Activation", "The function that a neuron applies to its weighted sum. Linear "
           "regression leaves the sum unchanged; logistic regression turns it into a probability.",
           "identity", "link function"),
    _entry("Adam", "An update rule that adapts each weight's step size to its recent gradients."),
    _entry("AIC", "A measure of error with a penalty for each coefficient. On the same rows, the "
           "model with the lower AIC should predict better.", "Akaike information criterion",
           "BIC"),
    _entry("AUC", "The chance that a random “yes” row gets a higher probability than a random “no” "
           "row.", "area under the ROC curve"),
    _entry("Batch", "The rows that one step of gradient descent uses: all, a few, or one.",
           "mini-batch"),
    _entry("Binned residuals", "The mean residuals of groups of similar rows. They show patterns "
           "that single yes/no residuals hide."),
    _entry("Calibration", "How well predicted probabilities match the observed proportions.",
           "reliability"),
    _entry("Category", "A column of labels, fitted as one 0-or-1 input for each label except the "
           "baseline.", "factor", "dummy variable", "one-hot encoding"),
    _entry("Collinearity", "Inputs that are strongly related to each other, so that their separate "
           "effects are hard to tell apart.", "multicollinearity"),
    _entry("Confidence interval", "A range that is likely to contain the true coefficient, or the "
           "true mean at given inputs."),
    _entry("Confusion matrix", "The counts of rows by their actual and their predicted class."),
    _entry("Converged", "The loss has come within a stated tolerance of its minimum."),
    _entry("Cook's distance", "How much the fit would change if one row were left out.",
           "influence"),
    _entry("Correlation", "How closely two columns follow a straight line, from −1 to 1.",
           "Pearson's r"),
    _entry("Cross-validation", "Holding out each part of the rows in turn, to see how well the "
           "model does on new rows.", "k-fold"),
    _entry("Dependent columns", "One input can be computed from the others, so many sets of "
           "weights fit equally well.", "singular", "rank-deficient"),
    _entry("Design matrix", "The inputs as a matrix X: a row for each data row and a column for "
           "each term.", "model matrix"),
    _entry("Determinant", "A number computed from a square matrix. It is zero exactly when the "
           "matrix has no inverse."),
    _entry("Deviance", "Twice the total log loss: logistic regression's counterpart of the sum of "
           "squared residuals.", "residual deviance"),
    _entry("Diverged", "The steps overshoot by more each time, so the loss grows."),
    _entry("Epoch", "One pass of descent through all the training rows.", "pass"),
    _entry("Gradient", "The direction in which the loss rises fastest, with one slope for each "
           "weight.", "derivative"),
    _entry("Gradient descent", "Finding the weights by many small steps against the gradient.",
           "steepest descent"),
    _entry("Huber loss", "A loss that is quadratic for small residuals and linear beyond δ, which "
           "limits the influence of outliers.", "robust regression", "M-estimator"),
    _entry("Input", "A column that the prediction is made from.",
           "feature", "predictor", "covariate", "independent variable", "x"),
    _entry("Interaction", "The product of two inputs, which lets the effect of one depend on the "
           "other."),
    _entry("Intercept", "The prediction when every input is zero.", "bias", "constant", "b"),
    _entry("Lasso", "A penalty on the absolute values of the weights. It sets some weights to "
           "exactly zero, which removes their inputs.", "L1 regularisation"),
    _entry("Learning rate", "The number that multiplies the gradient to give a step.",
           "step size", "η", "α"),
    _entry("Least squares", "Choosing the weights that make the squared residuals add up to as "
           "little as possible.", "OLS"),
    _entry("Leverage", "How unusual a row's inputs are, and so how much the row can influence the "
           "fit.", "hat value"),
    _entry("Likelihood-ratio test", "Whether a larger logistic model lowers the deviance by more "
           "than chance would.", "χ² test", "analysis of deviance"),
    _entry("Log loss", "The average of −ln of the probability given to each row's actual class.",
           "cross-entropy"),
    _entry("Logistic regression", "A model of the probability of a yes, whose log odds are a "
           "weighted sum of the inputs.", "logit model", "classification"),
    _entry("Loss", "A number that measures how badly the model fits. Training minimises it.",
           "cost", "error", "objective"),
    _entry("Loss landscape", "The loss drawn over two weights: a bowl with the best fit at its "
           "bottom.", "error surface"),
    _entry("Momentum", "An update rule that keeps part of the last step, like a rolling ball.",
           "heavy ball"),
    _entry("MSE", "The average of the squared residuals.", "mean squared error"),
    _entry("Nested models", "Two models where the larger has all the terms of the smaller."),
    _entry("Normal equations", "XᵀX w = XᵀY, which says that the gradient of the loss is zero."),
    _entry("Odds", "The probability of “yes” divided by the probability of “no”: a probability of "
           "0.75 is odds of 3.", "log odds", "logit"),
    _entry("Odds ratio", "The factor by which the odds change when an input rises by 1. It is not "
           "a ratio of probabilities."),
    _entry("Outlier", "A row that lies far from the pattern of the others."),
    _entry("Overfitting", "Following the training rows so closely that new rows are predicted "
           "worse."),
    _entry("p-value", "How often chance alone would give a coefficient this far from zero if the "
           "true one were zero."),
    _entry("Partial residual", "A row's residual plus the part of its prediction that one input "
           "gives.", "component plus residual"),
    _entry("Penalty", "An addition to the loss that grows with the weights; λ sets its strength.",
           "regularisation", "shrinkage", "lambda"),
    _entry("Prediction", "The model's output for a row's inputs.", "fitted value", "ŷ"),
    _entry("Prediction interval", "A range that is likely to contain the target value of one new "
           "row."),
    _entry("Pseudo-inverse", "A substitute for the inverse. It picks the smallest of the equally "
           "good sets of weights.", "Moore-Penrose inverse", "pinv"),
    _entry("Q-Q plot", "A plot of the sorted residuals against normal quantiles. Normal residuals "
           "lie on a straight line."),
    _entry("QR", "A way to find the least-squares weights without forming XᵀX, which is more "
           "accurate.", "orthogonal factorisation"),
    _entry("R²", "The share of the target's variation that the model accounts for.",
           "coefficient of determination"),
    _entry("Residual", "The actual value minus the predicted value. The error in gradient descent "
           "has the opposite sign.", "miss"),
    _entry("Ridge", "A penalty on large weights that gives a slightly worse fit but more stable "
           "coefficients.", "L2 regularisation", "weight decay"),
    _entry("RMSE", "The square root of the MSE: the typical size of a residual, in the target's "
           "units."),
    _entry("Robust fit", "A fit that follows most of the rows and resists outliers.",
           "least trimmed squares"),
    _entry("ROC curve", "A plot of the true positive rate against the false positive rate, at "
           "every threshold."),
    _entry("Row weight", "How much a row counts in the loss.", "sample weight"),
    _entry("Scaling", "Giving each input mean 0 and standard deviation 1, so that one learning "
           "rate suits all the weights.", "standardising", "z-scores"),
    _entry("Separation", "The inputs tell the classes apart without error, so logistic regression "
           "has no finite best fit.", "separated classes", "perfect prediction"),
    _entry("Sigmoid", "The S-shaped curve σ(z) = 1 / (1 + e⁻ᶻ), which turns log odds into a "
           "probability.", "logistic function"),
    _entry("Stable limit", "The learning rate above which descent diverges on this data."),
    _entry("Standard error", "How much a coefficient would vary from one sample of rows to "
           "another."),
    _entry("Standardised coefficient", "A coefficient measured per standard deviation of its term, "
           "so that terms with different units can be compared.", "beta weight"),
    _entry("Step", "One update of the weights.", "iteration"),
    _entry("Stochastic descent", "Gradient descent in which each step uses one row.",
           "SGD", "online learning"),
    _entry("Target", "The column that the model predicts.",
           "label", "response", "outcome", "dependent variable", "y"),
    _entry("Term", "Anything that has a weight: the intercept, an input, a power, a product or "
           "one label of a category."),
    _entry("Threshold", "The lowest probability at which a row is predicted to be “yes”.",
           "cut-off"),
    _entry("Training rows", "The rows that the model is fitted to.", "training set"),
    _entry("Validation rows", "Rows kept out of training, to test the model on new data.",
           "hold-out set", "test set"),
    _entry("VIF", "The factor by which correlation with other inputs increases a coefficient's "
           "variance.", "variance inflation factor"),
    _entry("Weight", "The number that multiplies an input in the prediction.",
           "coefficient", "slope", "parameter", "w", "β", "θ"),
)
# fmt: on


def meaning(term: str) -> str:
    """A term's sentence, for a tooltip."""
    return next(entry.sentence for entry in GLOSSARY if entry.term == term)
