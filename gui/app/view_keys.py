"""The view keys that several modules use. Projects save them, so they must not be renamed."""

# Hides the exact fit, the minimum loss and an exact solver's result in every view.
ANSWER_HIDDEN = "answer_hidden"
TAB = "tab"
# The values of `TAB` that the layout depends on.
EXPLORE_TAB, FIT_TAB, SAMPLING_TAB = "explore", "fit", "sampling"
SPEED = "speed"
BANDS = "fit.bands"
RESIDUALS = "fit.residuals"
LOSS_MEASURE = "loss.measure"
LOSS_LOG = "loss.log"
LOSS_BY_EPOCH = "loss.by_epoch"
LANDSCAPE_3D = "landscape.3d"
CHECK_PLOT = "checks.plot"
PREDICT_INPUTS = "predict.inputs"
PREDICT_LEVEL = "predict.level"
FOLDS = "validate.folds"

# The core needs these choices too, so the session keeps them in typed fields of the document.
DOCUMENT_FIELDS = {
    PREDICT_INPUTS: "prediction_inputs",
    PREDICT_LEVEL: "interval_level",
    FOLDS: "folds",
}
