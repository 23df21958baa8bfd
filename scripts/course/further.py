"""The track "Going further"."""

from dataclasses import replace

import numpy as np

from scripts.course.writing import (
    LINES,
    LOSS,
    MODEL,
    NO_EQUATION,
    NO_SCORES,
    NO_TRUTH,
    PLAYBACK,
    POINTS_ONLY,
    SCORES,
    SPRINGS,
    SQUARES,
    after,
    axis,
    choice,
    data,
    degree,
    drawn_from,
    goal,
    marked,
    model,
    moved,
    noise,
    number,
    own_words,
    sample,
    solver,
    step,
    viewed,
    working,
)

from core.data.table import RowUse
from core.model.design.spec import Input
from core.project.document import Document
from core.project.lessons.model import Goal, Step
from core.sampling.truth import TrueInput, Truth

_PATHS = {"tab": "validate", "validate.section": "penalty"}


def _wave() -> Document:
    truth = Truth("y", 20.0, (TrueInput("x", (-2.43, 0.0, 0.12), low=-6, high=6),), noise=3.0)
    x = np.arange(25) / 2 - 6
    rows = data({"x": x, "y": (truth.at({"x": x}) + noise(239, truth.noise, len(x))).round(1)})
    return viewed(marked(replace(rows, truth=truth), RowUse.HELD_OUT, slice(1, None, 2)), NO_TRUTH)


def overfitting() -> list[Step]:
    line = _wave()
    wild = viewed(degree(line, 10), NO_EQUATION)
    tab = {"tab": "sampling", "sampling.controls": []}
    samples = {"sampling.rows": 40, "sampling.count": 50}
    return [
        step(
            line,
            """A line is too stiff for this generated wave: it **underfits**. Its MSE on the
            training dots is 36.

            Adding *x²*, *x³* and so on lets it bend. The highest power is the **degree**.""",
            choice(
                "At degree 10, the training MSE will be…",
                "✓ much lower",
                "about the same",
                "much higher",
                because="It falls to about 1. The curve passes close to nearly every dot.",
            ),
            then=viewed(wild, NO_SCORES),
        ),
        step(
            viewed(wild, NO_SCORES),
            """That looks very good. But the diamonds were held out for **validation**, so the curve
            has never seen them. On those, the straight line has an MSE of 41.""",
            choice(
                "How will this curve do on them?",
                "Far better than the line",
                "A little better",
                "✓ Even worse than the line",
                because="""Its validation MSE is 49. It has memorised the noise in the training
                dots. That is **overfitting**.""",
            ),
            then=wild,
        ),
        step(
            viewed(wild, SCORES),
            """The plot shows both errors for every degree. The training error only ever falls, so
            it cannot choose for us.

            Click a degree in the plot to try it.""",
            goal(
                "Get the validation MSE below 14.",
                Goal("validation_mse", 14),
                because="""Degree 3 bends enough to follow the wave, but not enough to follow the
                noise. It is also the degree of the true function.""",
            ),
            then=viewed(degree(line, 3), {"fit.truth": True}),
        ),
        step(
            viewed(line, tab, samples),
            """Here are straight lines fitted to 50 new samples. They agree fairly well, but all
            miss the wave in the same way. That is **bias**.""",
            choice(
                "Curves of degree 8 will…",
                "✓ follow the wave, but vary a lot",
                "follow the wave, and all agree",
                "miss the wave in the same way",
                because="""Each curve follows the noise in its own sample, especially at the ends.
                That is **variance**. A good model keeps both bias and variance small.""",
            ),
            then=viewed(degree(line, 8), tab, samples, {"sampling.show": "bias"}),
        ),
    ]


def dependent_columns() -> list[Step]:
    celsius = np.array([12, 15, 17, 20, 22, 25, 27, 30, 33])
    sales = [31, 44, 46, 63, 66, 83, 85, 102, 110]
    both = data({"Celsius": celsius, "Fahrenheit": (18 * celsius + 320) / 10, "Sales": sales})
    return [
        step(
            model(both, inputs=(Input("Celsius"),)),
            """We predict made-up lemonade sales from the temperature in Celsius. A friend suggests
            adding the temperature in Fahrenheit as a second input.""",
            choice(
                "What will happen to the MSE?",
                "It will halve",
                "It will fall a little",
                "✓ It will stay the same",
                because="""Fahrenheit = 32 + 1.8 × Celsius, so it adds no information. The two
                columns are **dependent**, and the solver leaves one out.""",
            ),
            then=both,
        ),
        step(
            both,
            """Seen from above, the points lie along one line, like a fence. A plane can rest on a
            fence at any tilt.""",
            choice(
                "How many planes fit these points best?",
                "None",
                "Exactly one",
                "✓ Infinitely many",
                because="""Here is another: different weights, and the same MSE. So neither weight
                means anything by itself.""",
            ),
            then=solver(both, solver="pinv"),
        ),
        step(
            viewed(both, working("steps", 1, 2)),
            """The normal equations need the inverse of XᵀX, and finding it means dividing
            by the determinant.""",
            number(
                "There is no single best answer. So what must the determinant be?",
                0,
                because="""Zero, so there is no inverse. The simplest solution is to drop one of the
                two columns.""",
            ),
            then=viewed(solver(both, solver="normal"), working("steps", 3)),
        ),
    ]


def ridge() -> list[Step]:
    wild = viewed(degree(_wave(), 10), NO_EQUATION)
    calm, flat = model(wild, ridge=0.01), model(wild, ridge=100.0)
    return [
        step(
            wild,
            """This curve of degree 10 overfits its generated data. Such sharp bends need large
            weights, so let us penalise large weights.

            **Ridge** adds a penalty to the loss: λ (“lambda”) times the sum of the squared
            weights.""",
            choice(
                "With a small λ, the training MSE will…",
                "fall",
                "✓ rise",
                because="""It rises from 1 to 4. But the curve calms down, and the validation MSE
                falls from 49 to 21. That is a good trade-off.""",
            ),
            then=calm,
        ),
        step(
            calm,
            """If a little helps, how about a lot? We raise λ from 0.01 to 100. Only the intercept
            has no penalty.""",
            choice(
                "What will the curve become?",
                "The true wave",
                "Wilder than ever",
                "✓ An almost flat line",
                because="""Every weight now costs too much, so the model predicts about the mean
                everywhere. It underfits.""",
            ),
            then=flat,
        ),
        step(
            flat,
            """Somewhere in between is a λ that is just right. Drag its slider, and watch how near
            the curve comes to the held-out diamonds.""",
            goal(
                "Get the validation MSE below 22.",
                Goal("validation_mse", 22),
                because="""The degree can stay at 10: λ moves the curve smoothly from overfitting to
                underfitting.""",
            ),
            then=calm,
            show=MODEL,
        ),
    ]


def lasso() -> list[Step]:
    effects = {7: 4.0, 19: -3.0, 33: 3.0, 48: -2.5}
    genes = tuple(
        TrueInput(f"G{n}", (effects.get(n, 0.0),), low=3, high=7, is_normal=True)
        for n in range(1, 61)
    )
    plants = drawn_from(Truth("Growth", 30.0, genes, noise=1.5), 70, seed=1)
    plants = marked(plants, RowUse.HELD_OUT, slice(50, None))
    plain = viewed(solver(plants, solver="pinv"), NO_EQUATION)
    sparse = model(plants, lasso=0.5)
    return [
        step(
            viewed(model(plants, inputs=(Input("G1"),)), POINTS_ONLY, NO_EQUATION),
            """Only 4 of 60 genes, G1 to G60, affect how a plant grows. But which? A plot of one
            gene tells us little.

            We have generated data on 50 plants to train on. First,
            try plain least squares with every gene.""",
            choice(
                "How well will it fit the training plants?",
                "Badly",
                "Fairly well",
                "✓ Perfectly",
                because="""With more weights than rows, it can fit anything, even pure noise. The
                held-out diamonds are far from the diagonal.""",
            ),
            then=plain,
        ),
        step(
            model(plants, ridge=0.3),
            """Ridge shrinks the weights, but keeps all 60 of them.

            The **lasso** penalises each weight’s absolute value, not its square. So even a tiny
            weight stays only if it helps enough.""",
            choice(
                "What will the lasso do to most weights?",
                "Make them equal",
                "✓ Make them exactly zero",
                "Make them negative",
                because="""Most genes drop out of the equation, and the held-out diamonds move close
                to the diagonal.""",
            ),
            then=sparse,
        ),
        step(
            sparse,
            """Some useless genes are still in the model. The higher λ is, the more a gene must help
            to stay in.

            Drag the λ slider, and watch the equation.""",
            goal(
                "Keep exactly 4 genes.",
                Goal("terms", 5),
                Goal("terms", 3, is_below=False),
                because="Genes 7, 19, 33 and 48: just the ones that we built into the data.",
            ),
            then=model(plants, lasso=2.0),
            show=MODEL,
        ),
        step(
            viewed(sparse, _PATHS),
            """Each path is one gene’s weight as λ changes.

            In real life nobody tells you how many genes matter. **Cross-validation** holds out
            each part of the rows in turn, and scores every λ.""",
            choice(
                "How should you choose λ?",
                "Lowest training error",
                "✓ Lowest cross-validated error",
                "Fewest genes",
                because="""Training error always favours the smallest λ. Only rows that the fit has
                not seen can judge it fairly.""",
            ),
        ),
    ]


def robust() -> list[Step]:
    trips = sample("deliveries.csv")
    absolute = viewed(model(trips, loss="absolute"), LINES)
    roomy = axis(absolute, "Minutes", low=0, high=210)
    return [
        step(
            trips,
            """In this generated data, four deliveries were very late. They drag the line away from
            all the ordinary ones, because the loss **squares** each residual.""",
            number(
                "How many residuals of 5 minutes cost as much as one residual of 50?",
                100,
                because="2500 ÷ 25 = 100. That is why those four affect the line most.",
            ),
            then=viewed(trips, SQUARES),
        ),
        step(
            viewed(trips, LINES),
            """The **absolute loss** counts only the size of each residual, with no squaring. A
            residual that is ten times as big costs ten times as much.""",
            choice(
                "Where will its line go?",
                "Through the four late ones",
                "Half way between the groups",
                "✓ Through the ordinary deliveries",
                because="""The slope falls from 3.5 to 2.1. A fit that resists outliers is called
                **robust**.""",
            ),
            then=absolute,
        ),
        step(
            roomy,
            "Make it worse: suppose that the slowest delivery had taken 200 minutes.",
            choice(
                "What will the robust line do?",
                "✓ Stay exactly where it is",
                "Rise a little",
                "Rise a lot",
                because="""Like a median, it depends only on which side of the line a point is on.
                The dotted least squares line is dragged further still.""",
            ),
            then=moved(roomy, 26, Minutes=200),
        ),
        step(
            viewed(trips, SPRINGS),
            """**Huber loss** mixes the two. It squares small residuals, but limits how hard a big
            one can pull.

            Change the model’s **Loss** to Huber.""",
            goal(
                "Get the slope below 2.3, keeping every row.",
                Goal("slope", 2.3),
                because="""The late deliveries now have little effect. This line describes an
                ordinary delivery, so remember that it will not warn you of the bad days.""",
            ),
            then=viewed(model(trips, loss="huber"), SPRINGS),
            show=MODEL,
        ),
    ]


def classification() -> list[Step]:
    exam = sample("exam.csv")
    passed = exam.table["Result"].cells() == "pass"
    line = data({"Hours": exam.table["Hours"].values, "Passed": passed})
    start = solver(exam, solver="batch", learning_rate=0.5, epochs=200)
    predicting = viewed(exam, {"fit.prediction": True})
    return [
        step(
            viewed(line, POINTS_ONLY),
            """Some questions have a yes or no answer. After some hours of study, did a student
            pass? In this generated data, 1 is yes and 0 is no.

            Let a straight line predict the chance.""",
            choice(
                "What will go wrong?",
                "The line will slope downwards",
                "✓ It will give impossible chances",
                "Nothing",
                because="""It dips below 0 on the left, and climbs above 1 on the right. No
                probability can do that.""",
            ),
            then=line,
        ),
        step(
            predicting,
            """**Logistic regression** bends the line into an S, which always stays between 0 and
            1. Its height is the probability of a pass.""",
            number(
                "After about how many hours is a pass as likely as a fail?",
                5.1,
                0.5,
                because="""The curve crosses one half at 5.1 hours. Beyond that we predict a pass.
                Sorting rows into groups like this is **classification**.""",
            ),
            then=replace(predicting, prediction_inputs={"Hours": 5.15}),
        ),
        step(
            exam,
            """The curve is scored by **log loss**, which measures how surprised it is by what
            really happened.

            A student fails.""",
            choice(
                "Which forecast gets the largest loss?",
                "A 10% chance of passing",
                "A 60% chance of passing",
                "✓ A 99% chance of passing",
                because="""The three losses are 0.1, 0.9 and 4.6. Being sure and wrong costs by far
                the most.""",
            ),
            then=viewed(exam, LINES),
        ),
        step(
            start,
            """No formula gives the best S-curve directly, but walking downhill still works. The
            curve starts flat, giving everyone an even chance.

            Run the descent, and watch it bend.""",
            goal(
                "Get the log loss below 0.35.",
                Goal("loss", 0.35),
                because="It is the same rule as for a line: step against the gradient.",
            ),
            then=after(start),
            show=LOSS + PLAYBACK,
        ),
    ]


def threshold() -> list[Step]:
    fruit = sample("fruit.csv")
    classes = {"tab": "validate", "validate.section": "classes", "validate.rows": "training"}
    counted = viewed(fruit, classes)
    strict = viewed(counted, {"validate.threshold": 0.9})
    return [
        step(
            viewed(fruit, POINTS_ONLY),
            """A machine sorts fruit by sugar and firmness. (The data is generated.) It calls a
            fruit ripe if logistic regression gives that a probability above one half.""",
            choice(
                "What shape is the border between ripe and not?",
                "✓ A straight line",
                "An S",
                "A circle",
                because="""The probability is one half where the weighted sum is zero, and that is
                a straight line. It is the **decision boundary**.""",
            ),
            then=fruit,
        ),
        step(
            counted,
            """The table is a **confusion matrix**. A **false positive** is a false alarm: it
            calls an unripe fruit ripe. A **false negative** is a miss: it overlooks a ripe
            one.""",
            number(
                "How many mistakes are there in all?",
                9,
                because="5 false alarms and 4 misses, among 80 fruit.",
            ),
        ),
        step(
            counted,
            """Customers hate unripe fruit. So we raise the **threshold**: the machine must now be
            90% sure before it says “ripe”.""",
            choice(
                "What will happen?",
                "Fewer mistakes of both kinds",
                "✓ Fewer false alarms, but more misses",
                "More false alarms, but fewer misses",
                because="""False alarms fall from 5 to 1, but misses rise from 4 to 18. A threshold
                trades one kind of mistake for the other.""",
            ),
            then=strict,
        ),
        step(
            strict,
            """The **ROC curve** shows every threshold at once, and the dot is ours. Higher up means
            more ripe fruit found. Further right means more false alarms.""",
            choice(
                "Lower the threshold to 10%. The dot will move…",
                "✓ up and to the right",
                "up and to the left",
                "down and to the left",
                because="""We now find almost all the ripe fruit, but get more false alarms. Only a
                better model could reach the top left corner.""",
            ),
            then=viewed(counted, {"validate.threshold": 0.1}),
        ),
        step(
            counted,
            """Now think of a smoke alarm, which sounds when the probability of a fire passes its
            threshold.""",
            own_words(
                "Would you set that threshold high or low? Why?",
                because="""Low: a missed fire is far worse than a false alarm. A model gives you a
                probability, but the decision is yours.

                That is the end of the course. Now open some data of your own!""",
            ),
        ),
    ]


STEPS = {
    "overfitting": overfitting,
    "dependent-columns": dependent_columns,
    "ridge": ridge,
    "lasso": lasso,
    "robust": robust,
    "classification": classification,
    "threshold": threshold,
}
