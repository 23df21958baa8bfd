"""The track "School statistics". A residual here is y − ŷ, and a line is ŷ = a + bx."""

from dataclasses import replace

import numpy as np

from scripts.course.writing import (
    LINES,
    MODEL,
    NO_EQUATION,
    NO_SCORES,
    POINTS_ONLY,
    RESIDUAL_PLOT,
    SPRINGS,
    SQUARES,
    axis,
    choice,
    data,
    drawn_from,
    goal,
    guessed,
    marked,
    model,
    moved,
    noise,
    number,
    own_words,
    step,
    viewed,
    working,
)

from core.data.table import RowUse
from core.model.design.spec import Input
from core.project.lessons.model import Goal, Step
from core.sampling.truth import TrueInput, Truth

_SCORED = data({"Hours": range(1, 9), "Mark": [40, 53, 61, 56, 69, 63, 80, 78]})
_REVISION = viewed(_SCORED, NO_SCORES)
_SWIMMING = data({"Lessons": range(1, 6), "Lengths": [3, 7, 5, 11, 9]})


def residuals() -> list[Step]:
    return [
        step(
            viewed(_REVISION, POINTS_ONLY, NO_EQUATION),
            """Does studying help? Each dot is a student: how many hours they studied, and the mark
            that they got.

            These eight students are made up, to keep the numbers simple.""",
            choice(
                "What do the dots tell you?",
                "More hours always give a higher mark",
                "✓ More hours usually give a higher mark",
                "Hours make no difference",
                because="""The dots go upwards, but not perfectly. A straight line through the
                middle of them shows that trend.""",
            ),
            then=_REVISION,
        ),
        step(
            _REVISION,
            """The line is a rule for making predictions:

            **Mark = 40 + 5 × Hours**

            We write a prediction as ŷ, and say “y hat”.""",
            number(
                "What mark does it predict for 3 hours?",
                55,
                because="40 + 5 × 3 = 55. That is the height of the line at 3 hours.",
            ),
        ),
        step(
            _REVISION,
            """The line predicts 55 for 3 hours. But the student who studied that long got 61.

            The gap is called a **residual**. It is what happened, minus what was predicted:

            $$\\text{residual} = y - \\hat{y}$$""",
            number(
                "What is this student’s residual?",
                6,
                because="""61 − 55 = 6. Every student has a residual: it is the vertical gap between
                their dot and the line.""",
            ),
            then=viewed(_REVISION, LINES),
        ),
        step(
            viewed(_REVISION, LINES),
            """Now find the student who studied for 6 hours. They got 63.

            Work out what the line predicts for them, and then take that away from their mark.""",
            number(
                "What is their residual?",
                -7,
                because="""63 − 70 = −7. A dot below the line has a negative residual: that student
                did less well than predicted.""",
            ),
        ),
        step(
            viewed(_REVISION, LINES),
            "Some dots are above the line, and some are below it.",
            choice(
                "Add up all eight residuals. What will you get?",
                "A large positive number",
                "A large negative number",
                "✓ Exactly zero",
                because="""The positive and negative residuals cancel exactly. So adding residuals
                cannot tell us how good a line is. The next lesson finds a better way.""",
            ),
            then=viewed(_REVISION, working("school", 6)),
        ),
    ]


def least_squares() -> list[Step]:
    level = guessed(_SCORED, 62.5, 0)
    predicting = viewed(_REVISION, {"fit.prediction": True})
    widened = axis(axis(predicting, "Hours", low=0, high=21), "Mark", low=0, high=180)
    return [
        step(
            viewed(level, POINTS_ONLY, LINES, NO_SCORES),
            """Here are our made-up students again, with a poor line.

            To score a line, we **square** each residual. Squares are never negative, so residuals
            above and below the line cannot cancel.""",
            choice(
                "One residual is twice as big as another. Its square is…",
                "twice as big",
                "✓ four times as big",
                "eight times as big",
                because="""Here are the squares. A big residual counts far more than a small one, so
                a good line avoids big residuals.""",
            ),
            then=viewed(level, POINTS_ONLY, SQUARES, NO_SCORES),
        ),
        step(
            viewed(level, POINTS_ONLY, SQUARES),
            """The average area of the squares is the **mean squared error**, or **MSE**. Smaller
            is better.

            Drag the two handles to move the line, and watch the squares shrink.""",
            goal(
                "Get the MSE below 30.",
                Goal("mse", 30),
                because="""No line can do better than 22.5. The one that gets there is called the
                **least squares** line.""",
            ),
            then=viewed(guessed(_SCORED, 40, 5), SQUARES),
        ),
        step(
            _REVISION,
            """The least squares line is **Mark = 40 + 5 × Hours**.

            The 40 is its **intercept**: the prediction for no study at all. The 5 is its
            **slope**.""",
            choice(
                "What does the slope tell you?",
                "Everyone gains exactly 5 marks an hour",
                "It takes 5 hours to gain a mark",
                "✓ An extra hour goes with 5 more marks, on average",
                because="""A slope describes the trend. Any one student can still land above or
                below it.""",
            ),
        ),
        step(
            predicting,
            """The test is marked out of 100. A friend plans to study for 20 hours, and asks what
            your line says.""",
            number(
                "What mark does the line predict?",
                140,
                because="""140 out of 100! Nobody in our data studied for more than 8 hours. Going
                beyond the data is called **extrapolation**, and the line may be quite wrong
                there.""",
            ),
            then=replace(widened, prediction_inputs={"Hours": 20.0}),
        ),
    ]


def pen_and_paper() -> list[Step]:
    points = viewed(_SWIMMING, POINTS_ONLY)
    return [
        step(
            points,
            """You can find the best line with no computer. Get a pen!

            Five made-up children had swimming lessons (*x*), and then swam some lengths (*y*).

            | *x* | 1 | 2 | 3 | 4 | 5 |
            | *y* | 3 | 7 | 5 | 11 | 9 |

            The mean of *x* is x̄ = 3.""",
            number(
                "What is *ȳ*, the mean of Lengths?",
                7,
                because="35 ÷ 5 = 7. The best line always goes through the point of the two means.",
            ),
            then=viewed(_SWIMMING, working("school", 1)),
        ),
        step(
            points,
            """Do *x* and *y* rise together? For each child, multiply their distances from the two
            means. Then add up:

            $$S_{xy} = \\sum (x - \\bar{x})(y - \\bar{y})$$

            | *x* | 1 | 2 | 3 | 4 | 5 |
            | *y* | 3 | 7 | 5 | 11 | 9 |

            The first child gives (1 − 3) × (3 − 7) = 8.""",
            number(
                "What is $S_{xy}$?",
                16,
                because="""8 + 0 + 0 + 4 + 4 = 16. It is positive, because children with more
                lessons tend to swim more lengths.""",
            ),
            then=viewed(_SWIMMING, working("school", 2)),
        ),
        step(
            viewed(_SWIMMING, working("school", 2)),
            """$S_{xx}$ is found in the same way, and measures how spread out *x* is. The slope
            compares the two:

            $$b = \\frac{S_{xy}}{S_{xx}}$$""",
            number(
                "What is the slope *b*?",
                1.6,
                because="16 ÷ 10 = 1.6. Each extra lesson goes with 1.6 more lengths.",
            ),
            then=viewed(_SWIMMING, working("school", 4)),
        ),
        step(
            points,
            """The line ŷ = a + bx has slope 1.6, and goes through the means, (3, 7). That gives the
            intercept:

            $$a = \\bar{y} - b\\bar{x}$$""",
            number(
                "What is the intercept *a*?",
                2.2,
                because="""7 − 1.6 × 3 = 2.2. The computer finds the very same line. You have done
                a regression by hand!""",
            ),
            then=viewed(_SWIMMING, LINES, NO_SCORES),
        ),
    ]


def correlation() -> list[Step]:
    age = np.arange(30) / 3 + 1
    price = np.round(16 - age + noise(5, 1.6, 30), 1)
    cars = viewed(data({"Age in years": age.round(1), "Price": price}), NO_SCORES)
    in_months = data({"Age in months": (12 * age.round(1)).round(1), "Price": price})
    seconds = np.arange(13) / 3
    ball = data({"Seconds": seconds, "Height": (20 * seconds - 5 * seconds**2).round(2)})
    heat = noise(2, 1, 24)
    beach = data(
        {
            "Ice creams sold": (200 + 60 * heat + noise(3, 18, 24)).round(),
            "Sunburns": (20 + 6 * heat + noise(4, 2, 24)).round(),
        }
    )
    return [
        step(
            viewed(cars, POINTS_ONLY),
            """The **correlation** *r* says how closely dots follow a straight line. It is 1 for a
            perfect rising line, −1 for a perfect falling line, and 0 for no trend.

            These dots are made-up used cars.""",
            choice(
                "Which is nearest to their *r*?",
                "✓ −0.9",
                "−0.2",
                "0.9",
                because=(
                    "Older cars cost less, so *r* is negative. The dots are close to the line, "
                    "so *r* is near −1."
                ),
            ),
            then=cars,
        ),
        step(
            cars,
            "Suppose that we measure each car’s age in months, and not in years.",
            choice(
                "What happens to *r*?",
                "It gets 12 times bigger",
                "✓ It stays the same",
                "It gets 12 times smaller",
                because="""Only the numbers on the axis changed. The slope is now 12 times smaller,
                but *r* has no units: it describes the pattern of the dots.""",
            ),
            then=viewed(in_months, NO_SCORES),
        ),
        step(
            viewed(_SWIMMING, POINTS_ONLY),
            """You can work out *r* with the sums from the last lesson:

            $$r = \\frac{S_{xy}}{\\sqrt{S_{xx} S_{yy}}}$$

            For our made-up swimmers, the top of the fraction is 16. The sums under the square root
            are 10 and 40.""",
            number(
                "What is *r*?",
                0.8,
                because="""The square root of 400 is 20, and 16 ÷ 20 = 0.8. That is a strong
                correlation, but not a perfect one.""",
            ),
            then=viewed(_SWIMMING, working("school", 3)),
        ),
        step(
            viewed(_SWIMMING, POINTS_ONLY),
            """Square *r*, and you get **R²**: the share of the variation in *y* that the line
            explains.

            For the swimmers, r = 0.8.""",
            number(
                "What percentage does the line explain?",
                64,
                because="""0.8 × 0.8 = 0.64, or 64%. The other 36% is left in the residuals.""",
            ),
            then=viewed(_SWIMMING, working("school", 7)),
        ),
        step(
            viewed(ball, POINTS_ONLY),
            """A made-up ball is thrown into the air. If you know the time, you know its height
            exactly.""",
            choice(
                "So what is *r*?",
                "1",
                "About 0.5",
                "✓ 0",
                because="""The best straight line is flat! *r* only sees straight-line patterns, so
                r = 0 does not mean that there is no pattern.""",
            ),
            then=ball,
        ),
        step(
            beach,
            """Each dot is a made-up day at the beach. On days when more ice creams are sold, more
            people get sunburnt: r = 0.94.""",
            own_words(
                "Would banning ice cream prevent sunburn? What is going on?",
                because="""No: sunny weather causes both. A correlation shows that two things go
                together. It cannot show that one causes the other.""",
            ),
        ),
    ]


def outlier() -> list[Step]:
    y = [3.2, 3.7, 5.3, 5.8, 7.1, 7.8, 9.3, 9.8, 11.1, 1]
    stray = viewed(data({"x": [*range(1, 10), 12], "y": y}), SPRINGS)
    stray = axis(axis(viewed(stray, NO_SCORES), "x", low=0, high=13), "y", low=0, high=15)
    without = marked(stray, RowUse.EXCLUDED, [9])
    tame = axis(axis(moved(stray, 9, x=16, y=18), "x", low=0, high=18), "y", low=-8, high=20)
    return [
        step(
            stray,
            """Think of each point as pulling on the line with a spring. The further it is from the
            line, the harder it pulls.

            One of these ten made-up points is an **outlier**. With it, the slope is 0.21.""",
            choice(
                "Leave that one point out. The slope will be…",
                "about the same",
                "about twice as steep",
                "✓ about five times as steep",
                because="""It jumps to 1. A point that changes the line this much is called
                **influential**.""",
            ),
            then=without,
        ),
        step(
            stray,
            """The outlier is back. Now imagine sliding it sideways to x = 5, the middle of the
            others. It is still far too low.""",
            choice(
                "Compared with leaving it out, it will…",
                "✓ lower the line, but not tilt it",
                "tilt the line just as much as before",
                "do nothing at all",
                because="""The slope is 1 again. It is like a seesaw: a push in the middle cannot
                tip it. Points far out to the side have more **leverage**.""",
            ),
            then=moved(stray, 9, x=5),
        ),
        step(
            tame,
            """Now all ten points agree on a rising line. Can a single point outweigh the other
            nine?

            Choose a point with high leverage, and drag it.""",
            goal(
                "Make the slope negative.",
                Goal("slope", 0),
                changes_data=True,
                because="""Far out to the side and far from the trend: a point needs both to have
                a lot of influence.""",
            ),
            then=moved(tame, 9, y=-4),
        ),
        step(
            stray,
            """Suppose that these are your own results from a science lesson. Your line would look
            much better without that point.""",
            own_words(
                "What should you do before you leave it out?",
                because="""Find out why it is odd. Was it a recording mistake, or something real? If
                you do leave it out, say so, and report the line with and without it.""",
            ),
        ),
    ]


def anscombe() -> list[Step]:
    # F. J. Anscombe, "Graphs in Statistical Analysis", The American Statistician 27 (1973), 17–21.
    x = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
    y1 = [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]
    y2 = [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]
    y3 = [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]
    x4 = [8, 8, 8, 8, 8, 8, 8, 19, 8, 8, 8]
    y4 = [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.50, 5.56, 7.91, 6.89]
    first, second, third, fourth = (
        axis(axis(data({"x": xs, "y": ys}), "x", low=2, high=20), "y", low=2, high=14)
        for xs, ys in ((x, y1), (x, y2), (x, y3), (x4, y4))
    )
    return [
        step(
            first,
            """In 1973 the statistician F. J. Anscombe made up four sets of data. This is the
            first. Its line is y = 3 + 0.5x, with R² = 0.67.

            The second set has the same line and the same R².""",
            choice(
                "Must its picture look much like this one?",
                "Yes: same numbers, same picture",
                "✓ No: it could look quite different",
                because="It is a smooth curve! The line and R² gave no hint of that.",
            ),
            then=second,
        ),
        step(
            viewed(second, LINES),
            """A **residual plot** shows only the residuals, around a horizontal line at zero. When
            a line suits the data, they look like random scatter.""",
            choice(
                "What shape will these residuals make?",
                "Random scatter",
                "✓ An arch",
                "A rising line",
                because="""Below, then above, then below again. A pattern in the residuals means
                that the line has missed something.""",
            ),
            then=viewed(second, RESIDUAL_PLOT),
        ),
        step(
            third,
            "The third set has that same line too, and once again R² = 0.67.",
            number(
                "Guess R² without the one high point.",
                1,
                0.05,
                because="""The other ten lie almost exactly on a line, so R² rounds to 1. A single
                outlier hid a nearly perfect pattern.""",
            ),
            then=marked(third, RowUse.EXCLUDED, [2]),
        ),
        step(
            fourth,
            "And here is the fourth: the same line, and the same R².",
            own_words(
                "Would you trust this slope? Why, or why not?",
                because="""One point decides it alone. All the others have x = 8, and say nothing
                about a slope. So always look at the picture before you trust the numbers.""",
            ),
        ),
    ]


def straightening() -> list[Step]:
    hours = np.arange(11)
    cells = data({"Hours": hours, "Cells": (50 * 1.5**hours * np.exp(noise(1, 0.04, 11))).round()})
    logged = model(cells, log_target=True)
    length = np.array([0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 1, 1.4, 1.8, 2.4, 3])
    seconds = (2 * np.pi * np.sqrt(length / 9.81) * np.exp(noise(3, 0.01, 12))).round(2)
    pendulum = model(data({"Length": length, "Seconds": seconds}), log_target=True)
    return [
        step(
            axis(viewed(cells, POINTS_ONLY), "Cells", low=0, high=3300),
            """Bacteria are growing in a dish, and we count them every hour. (The counts are made
            up.) Let us try a straight line.""",
            choice(
                "What will it predict at the very start?",
                "About the right count",
                "Far too many cells",
                "✓ Fewer than zero cells",
                because="""A negative number of cells! A line **adds** the same amount every hour,
                but bacteria **multiply**.""",
            ),
            then=viewed(cells, LINES),
        ),
        step(
            cells,
            """A **logarithm** turns multiplying into adding. On a log scale, the step from 10 to
            100 is as long as the step from 100 to 1000.""",
            choice(
                "Put Cells on a log scale. The dots will…",
                "✓ form a straight line",
                "curve even more",
                "scatter at random",
                because="""Straight! We now fit a line to ln(Cells), the natural logarithm, and it
                follows the dots all the way.""",
            ),
            then=logged,
        ),
        step(
            logged,
            """The slope is about 0.4, so each hour adds 0.4 to ln(Cells).

            Undo the logarithm, and each hour multiplies Cells by $e^{0.4}$. Your calculator has a
            key for that.""",
            number(
                "What is the count multiplied by each hour?",
                1.5,
                0.05,
                because="""About 1.5, which is 50% growth an hour. On an ordinary scale, our
                straight line is this curve.""",
            ),
            then=axis(logged, "Cells", scale="linear"),
        ),
        step(
            pendulum,
            """These made-up pendulums were timed for one swing. Seconds is on a log scale already,
            yet the dots still bend.

            Change the model: take the logarithm of its input, **Length**, too.""",
            goal(
                "Straighten the dots: get R² above 0.99.",
                Goal("r2", 0.99, is_below=False),
                Goal("terms", 2),
                because="""With logarithms of both, the slope is a **power**. It is 0.5 here, so the
                time grows with the square root of the length.""",
            ),
            then=model(pendulum, inputs=(Input("Length", log=True),)),
            show=MODEL,
        ),
    ]


def slope() -> list[Step]:
    truth = Truth("y", 3.0, (TrueInput("x", (2.0,)),), noise=2.5)
    tab = {"tab": "sampling", "sampling.rows": 20, "sampling.controls": []}
    drawing = {"sampling.controls": ["draw"]}
    one = viewed(drawn_from(truth, 20, seed=1), tab, {"sampling.count": 1})
    many = viewed(one, {"sampling.count": 200})
    intervals = viewed(one, {"sampling.show": "intervals"})
    shuffle = viewed(one, {"sampling.show": "shuffle", "sampling.count": 0})
    return [
        step(
            one,
            """This time we know the true line, because the computer makes this data. The dashed
            line is y = 3 + 2x, and each point gets some random noise.

            We fit a line to a **sample** of 20 points.""",
            choice(
                "Take a new sample. Its slope will be…",
                "exactly 2",
                "exactly the same as this one",
                "✓ near 2, but a little different",
                because="""Here are 200 samples. Each has its own slope, and the slopes gather
                around the true one.""",
            ),
            then=viewed(many, drawing),
        ),
        step(
            many,
            """The spread of these slopes is called the **standard error**. With 20 points in a
            sample, it is about 0.2.""",
            choice(
                "With 80 points in each sample, it will be about…",
                "the same",
                "✓ half as large",
                "a quarter as large",
                because="""About 0.1. To be twice as sure of a slope, you need four times as much
                data.""",
            ),
            then=viewed(many, drawing, {"sampling.rows": 80}),
        ),
        step(
            intervals,
            """In real life you get just one sample. So you give a range: the slope, plus or minus
            about two standard errors.

            That is a **95% confidence interval**.""",
            number(
                "Of 100 such intervals, about how many will miss the true slope?",
                5,
                2,
                because="""About 5, just by chance. From one sample, you cannot tell whether yours
                is among them.""",
            ),
            then=viewed(intervals, drawing, {"sampling.count": 100}),
        ),
        step(
            shuffle,
            """Could our slope be just chance? Shuffle the *y* values like cards. That destroys any
            real link with *x*, so whatever slope is left is pure chance.""",
            choice(
                "How many of 1000 shuffles will be as steep as our line?",
                "✓ None, or almost none",
                "About one in ten",
                "About half",
                because="""None is as steep, so chance is a poor explanation. The share of shuffles
                that are as steep is called a **p-value**.""",
            ),
            then=viewed(shuffle, drawing, {"sampling.count": 1000}),
        ),
    ]


STEPS = {
    "residuals": residuals,
    "least-squares": least_squares,
    "pen-and-paper": pen_and_paper,
    "correlation": correlation,
    "outlier": outlier,
    "anscombe": anscombe,
    "straightening": straightening,
    "slope": slope,
}
