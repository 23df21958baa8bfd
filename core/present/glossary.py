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
    _entry("Activation", "What a neuron does to its sum; linear regression leaves it as it is.",
           "identity", "link function"),
    _entry("Adam", "An update rule that sizes each weight's step by its recent gradients."),
    _entry("Batch", "The rows that one step of descent looks at: all, a few, or one.",
           "mini-batch"),
    _entry("Category", "A column of labels, fitted as one 0-or-1 input for each label but the "
           "baseline.", "factor", "dummy variable", "one-hot encoding"),
    _entry("Confidence interval", "A range that is likely to hold the true coefficient, or the "
           "true mean at given inputs."),
    _entry("Converged", "The loss has come within a stated tolerance of its minimum."),
    _entry("Cook's distance", "How far the fit would move if this one row were left out.",
           "influence"),
    _entry("Cross-validation", "Holding out each part of the rows in turn, to see how well the "
           "model does on rows that it never saw.", "k-fold"),
    _entry("Dependent columns", "Inputs of which one can be computed from the others, so that "
           "many sets of weights fit equally well.", "collinearity", "singular", "rank-deficient"),
    _entry("Design matrix", "The inputs as a matrix X: a line for each row and a column for each "
           "term.", "model matrix"),
    _entry("Determinant", "A number made from a square matrix that is zero exactly when the "
           "matrix has no inverse."),
    _entry("Diverged", "The steps overshoot by more each time, so the loss grows."),
    _entry("Epoch", "One pass of descent through all the training rows.", "pass"),
    _entry("Gradient", "The direction in which the loss rises fastest, with one slope for each "
           "weight.", "derivative"),
    _entry("Gradient descent", "Finding the weights by many small steps against the gradient.",
           "steepest descent"),
    _entry("Input", "A column that the prediction is made from.",
           "feature", "predictor", "covariate", "independent variable", "x"),
    _entry("Interaction", "The product of two inputs, which lets the effect of one depend on the "
           "other."),
    _entry("Intercept", "The prediction when every input is zero.", "bias", "constant", "b"),
    _entry("Learning rate", "What the gradient is multiplied by to make a step.",
           "step size", "η", "α"),
    _entry("Least squares", "Choosing the weights that make the squared residuals add up to as "
           "little as possible.", "OLS"),
    _entry("Leverage", "How unusual a row's inputs are, and so how hard it can pull on the fit.",
           "hat value"),
    _entry("Loss", "One number for how badly the model fits, which training makes small.",
           "cost", "error", "objective"),
    _entry("Loss landscape", "The loss drawn over two weights: a bowl with the best fit at its "
           "bottom.", "error surface"),
    _entry("Momentum", "An update rule that keeps part of the last step, like a rolling ball.",
           "heavy ball"),
    _entry("MSE", "The average of the squared residuals.", "mean squared error"),
    _entry("Normal equations", "XᵀX w = XᵀY, which says that the gradient of the loss is zero."),
    _entry("Outlier", "A row that lies far from the pattern of the others."),
    _entry("Overfitting", "Following the training rows so closely that new rows are predicted "
           "worse."),
    _entry("p-value", "How often chance alone would give a coefficient this far from zero if the "
           "true one were zero."),
    _entry("Prediction", "The model's output for a row's inputs.", "fitted value", "ŷ"),
    _entry("Prediction interval", "A range that is likely to hold the target of one new row."),
    _entry("Pseudo-inverse", "A stand-in for the inverse that picks the smallest of the equally "
           "good sets of weights.", "Moore-Penrose inverse", "pinv"),
    _entry("Q-Q plot", "The sorted residuals against those of a normal distribution: a straight "
           "line if they agree."),
    _entry("QR", "A way to the least-squares weights that never forms XᵀX, and so keeps more "
           "digits.", "orthogonal factorisation"),
    _entry("R²", "The share of the target's variation that the model accounts for.",
           "coefficient of determination"),
    _entry("Residual", "A row's actual target less its prediction; descent's error is the same "
           "with the opposite sign.", "miss"),
    _entry("Ridge", "A penalty on large weights that trades a little fit for steadier "
           "coefficients.", "L2 regularisation", "weight decay"),
    _entry("RMSE", "The square root of the MSE: a typical miss, in the target's own units."),
    _entry("Row weight", "How much a row counts in the loss.", "sample weight"),
    _entry("Scaling", "Giving each input mean 0 and deviation 1, so that one learning rate suits "
           "all the weights.", "standardising", "z-scores"),
    _entry("Stable limit", "The learning rate above which descent diverges on this data."),
    _entry("Standard error", "How much a coefficient would vary from one sample of rows to "
           "another."),
    _entry("Step", "One update of the weights.", "iteration"),
    _entry("Stochastic descent", "Gradient descent in which each step looks at one row.",
           "SGD", "online learning"),
    _entry("Target", "The column that the model predicts.",
           "label", "response", "outcome", "dependent variable", "y"),
    _entry("Term", "Anything that has a weight: the intercept, an input, a power, a product or "
           "one label of a category."),
    _entry("Training rows", "The rows that the weights are found from.", "training set"),
    _entry("Validation rows", "Rows kept out of training, to judge the model on data that it "
           "never saw.", "hold-out set", "test set"),
    _entry("VIF", "How many times the other inputs inflate the variance of this coefficient.",
           "variance inflation factor"),
    _entry("Weight", "What an input is multiplied by in the prediction.",
           "coefficient", "slope", "parameter", "w", "β", "θ"),
)
# fmt: on


def meaning(term: str) -> str:
    """A term's sentence, for a tooltip."""
    return next(entry.sentence for entry in GLOSSARY if entry.term == term)
