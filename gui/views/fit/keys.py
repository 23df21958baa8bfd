"""The Fit tab's view keys. Projects save them, so they must not be renamed."""

# Switches of the Show menu.
EQUATION_KEY = "fit.equation"
SCORES_KEY = "fit.scores"
LEGEND_KEY = "fit.legend"
LEAST_SQUARES_KEY = "fit.least_squares"
LOSS_SHAPE_KEY = "fit.loss_shape"
PREDICTION_KEY = "fit.prediction"
TRUTH_KEY = "fit.truth"
# A value of `core.present.plots.error_bars.Bars`.
ERROR_BARS_KEY = "fit.error_bars"
MOVE_POINTS_KEY = "fit.move_points"
# The form of the picture, and its first and second input.
PICTURE_KEYS = ("fit.picture", "fit.first", "fit.second")
# A pan or zoom, with the axes that it was made on.
RANGE_KEY = "fit.range"
CAMERA_KEY = "fit.camera"
