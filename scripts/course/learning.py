"""The track "How a model learns". An error here is ŷ − y, and a line is ŷ = b + w₁x."""

from dataclasses import replace

import numpy as np

from scripts.course.writing import (
    LANDSCAPE,
    LINES,
    LOSS,
    MODEL,
    NO_SCORES,
    NO_TRUTH,
    PLAYBACK,
    POINTS_ONLY,
    SOLVER,
    after,
    axis,
    choice,
    data,
    drawn_from,
    goal,
    guessed,
    marked,
    model,
    moved,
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
from core.project.document import ComparisonRun, Document
from core.project.lessons.model import Goal, Step
from core.sampling.truth import TrueInput, Truth

_SEEDLING = data({"Week": range(5), "Height": [2, 3, 7, 8, 10]})
_FLATS = data(
    {
        "Floor": range(1, 13),
        "Bedrooms": [4, 5, 4, 3, 4, 3, 2, 3, 2, 1, 2, 1],
        "Price": [266, 310, 283, 230, 285, 233, 204, 260, 199, 154, 219, 167],
    }
)
_INCOME = viewed(sample("income.csv"), {"loss.log": True})


def unknown_function() -> list[Step]:
    truth = Truth("Minutes", 10.0, (TrueInput("Distance", (3.0,)),), noise=3.0)
    pizzas = drawn_from(truth, 12, seed=7)
    poor = viewed(guessed(pizzas, 20, 1), POINTS_ONLY)
    return [
        step(
            viewed(pizzas, POINTS_ONLY),
            """How long will a pizza take to arrive? Some rule links the distance to the time, but
            nobody tells us what it is. It is an **unknown function**.

            All we see are examples, with random noise. These 12 are generated. To **learn** is to
            work back from examples to the rule.""",
            diagram="learning",
        ),
        step(
            viewed(poor, NO_SCORES),
            """We try a straight line. It predicts ŷ (say “y hat”):

            $$\\hat{y} = b + w_1 x$$

            The intercept *b* and the slope *w₁* are its **weights**. Each choice of weights is one
            **candidate**. Here b = 20 and w₁ = 1.""",
            number(
                "How many minutes does it predict for a distance of 8?",
                28,
                because="""20 + 1 × 8 = 28. That is too low for the long trips, so there must be
                better candidates.""",
            ),
            then=viewed(poor, LINES, NO_SCORES),
        ),
        step(
            viewed(poor, LINES),
            """To compare candidates we need a score, called the **loss**. Ours is the **MSE**:
            square each error, and take the mean.

            Drag the two handles to try other candidates.""",
            goal(
                "Find one with an MSE below 7.",
                Goal("mse", 7),
                because="""You have just **trained** a model: you searched among the candidates for
                one with a small loss.""",
            ),
            then=viewed(guessed(pizzas, 12, 2.5), POINTS_ONLY, LINES),
        ),
        step(
            viewed(pizzas, NO_TRUTH),
            """The computer has found the candidate with the smallest loss of all. Since we
            generated this data, we can look at the unknown function.""",
            choice(
                "Will the best candidate match it?",
                "Yes, exactly",
                "✓ Closely, but not exactly",
                "Not at all",
                because="""The dashed line is the truth: Minutes = 10 + 3 × Distance. The noise in
                our few examples has moved the fit a little away from it.""",
            ),
            then=pizzas,
        ),
        step(
            pizzas,
            "Now give the model 1000 examples to learn from, and not just 12.",
            choice(
                "What will happen?",
                "✓ The line gets closer to the truth",
                "The MSE falls to zero",
                "Both of these",
                because="""The two lines almost meet, and the MSE settles near 9. More data reveals
                the rule. It cannot predict the noise.""",
            ),
            then=drawn_from(truth, 1000, seed=7),
        ),
    ]


def train_validate() -> list[Step]:
    truth = Truth("Rent", 200.0, (TrueInput("Area", (10.0,), low=20, high=90),), noise=60.0)
    everything = replace(drawn_from(truth, 24, seed=4, decimals=0), truth=None)
    scored = marked(everything, RowUse.HELD_OUT, slice(2, None, 3))
    split = viewed(scored, NO_SCORES)
    roomy = axis(split, "Rent", low=350, high=1450)
    predicting = viewed(split, {"fit.prediction": True})
    return [
        step(
            viewed(everything, POINTS_ONLY),
            """A fair exam uses questions that you have not seen. So before training, we set aside a
            third of these 24 flats. (Their rents are generated.)""",
            number(
                "How many are left to train on?",
                16,
                because="""The 16 dots are for training. The 8 diamonds are **held out**, to test
                the line later.""",
            ),
            then=split,
            diagram="train",
        ),
        step(
            roomy,
            """**Training** picks the candidate line that best fits the training rows, shown as
            dots.

            Suppose that one of the diamonds had a far higher rent.""",
            choice(
                "What would the line do?",
                "Move up a lot",
                "Move up a little",
                "✓ Not move at all",
                because="""Training never sees the held-out rows. That is what makes them a fair
                test.""",
            ),
            then=moved(roomy, 2, Rent=1400),
        ),
        step(
            split,
            "To **validate** is to score the finished line on the held-out rows.",
            choice(
                "Their error is usually…",
                "✓ larger than in training",
                "smaller than in training",
                because="""The MSE is 3010 in training, and 4510 here. The line was fitted to the
                training rows, so it does better on them.""",
            ),
            then=scored,
            diagram="validate",
        ),
        step(
            predicting,
            "At last we can **predict**. A new flat has an area of 60.",
            number(
                "About what rent do you expect?",
                800,
                40,
                because="""The line says about 800. The bar shows how far the rent of one flat may
                be from that.""",
            ),
            then=replace(predicting, prediction_inputs={"Area": 60.0}),
            diagram="predict",
        ),
    ]


def normal_equations() -> list[Step]:
    plant = solver(_SEEDLING, solver="normal")
    matrices, products, inverse, weights = (
        viewed(plant, working("steps", *parts)) for parts in ((1,), (1, 2), (2, 3), (2, 3, 4))
    )
    return [
        step(
            viewed(plant, POINTS_ONLY),
            """We measured a made-up seedling for five weeks. To find its best line directly, we put
            the inputs in a matrix X, with a row for each week.

            Each row is a 1, for the intercept, and then the week.""",
            choice(
                "What size is X?",
                "2 rows and 5 columns",
                "✓ 5 rows and 2 columns",
                "5 rows and 5 columns",
                because="""A row for each example, and a column for each weight. The heights go in
                a column of their own, Y.""",
            ),
            then=matrices,
        ),
        step(
            matrices,
            """The best weights *w* solve the **normal equations**:

            $$X^\\top X\\,w = X^\\top Y$$

            Xᵀ is X with rows and columns swapped. So for the lower entry of XᵀY, multiply each week
            by its height, and add up.""",
            number(
                "What is that entry?",
                81,
                because="""0 + 3 + 14 + 24 + 40 = 81. Every entry of XᵀX is such a sum too,
                made from two columns of X.""",
            ),
            then=products,
        ),
        step(
            products,
            """To get *w* on its own, we need the inverse of XᵀX.

            Start with its **determinant**: top left times bottom right, minus top right times
            bottom left.""",
            number(
                "What is the determinant?",
                50,
                because="""5 × 30 − 10 × 10 = 50. For the inverse, swap the two diagonal entries,
                change the other two signs, and divide by 50.""",
            ),
            then=inverse,
        ),
        step(
            inverse,
            """One step to go:

            $$w = (X^\\top X)^{-1} X^\\top Y$$

            For the slope, take the lower row of the inverse. Multiply its entries by 30 and by 81,
            and add.""",
            number(
                "What is the slope?",
                2.1,
                because="""−0.2 × 30 + 0.1 × 81 = 2.1. The upper row gives the intercept, 1.8. No
                searching was needed!""",
            ),
            then=weights,
        ),
        step(
            viewed(plant, LINES),
            """Where do those equations come from? Picture the loss as a valley, with a place for
            each choice of weights. The best weights are at the very bottom.""",
            choice(
                "How steep is the ground there?",
                "As steep as it gets",
                "✓ It is flat in every direction",
                because="""Write “the slope of the loss is zero” for each weight, and you have the
                normal equations. If you know calculus, here is the proof.""",
            ),
            then=viewed(plant, working("steps", 2), {"working.derivation": True}),
        ),
        step(
            products,
            "Oops: the last height should have been 15, not 10.",
            choice(
                "What must you work out again?",
                "XᵀX and its inverse",
                "✓ Only XᵀY, and then *w*",
                "Everything",
                because="""XᵀX is made from the inputs alone. The heights never enter it, so
                your inverse is still good.""",
            ),
            then=moved(products, 4, Height=15),
        ),
    ]


def descent() -> list[Step]:
    start = solver(_SEEDLING, solver="batch", learning_rate=0.1, scale=False, epochs=200)
    scored = viewed(start, LINES)
    start = viewed(scored, NO_SCORES)
    return [
        step(
            start,
            """Here is another way to fit our made-up seedling. The map is a **loss landscape**.
            Each place on it is one candidate line, and its height is that line’s loss.

            We start with both weights at zero.""",
            choice(
                "Where on the map is the best line?",
                "At the highest point",
                "Where both weights are zero",
                "✓ At the bottom of the valley",
                because="""At the star. **Gradient descent** gets there like a walker in fog: feel
                which way is down, take a step, and repeat.""",
            ),
            then=after(start),
            show=LANDSCAPE,
        ),
        step(
            start,
            """The **gradient** says which way is uphill. For the intercept *b*, it is the mean of
            the errors ŷ − y.

            The heights are 2, 3, 7, 8 and 10. Right now, every prediction *ŷ* is 0.""",
            number(
                "What is the mean error?",
                -6,
                because="""The heights average 6, so the errors average −6. It is negative because
                the line is too low.""",
            ),
            then=viewed(start, working("steps", 2, 3), {"loss.measure": "half"}),
        ),
        step(
            start,
            """To go downhill, step against the gradient. The **learning rate** sets the size of
            the step:

            new *b* = old *b* − rate × gradient

            Our *b* is 0, its gradient is −6, and the rate is 0.1.""",
            number(
                "What is the new *b*?",
                0.6,
                because="""0 − 0.1 × (−6) = 0.6. The slope moves by the same rule, and the line
                jumps towards the points.""",
            ),
            then=after(start, 1),
            show=LANDSCAPE,
        ),
        step(
            after(scored, 1),
            """Now just repeat. Take single steps, or let it run.

            Watch the length of the steps as the ground flattens out.""",
            goal(
                "Get the MSE below 0.4.",
                Goal("mse", 0.4),
                because="""The steps shrink by themselves, because the gradient gets smaller near
                the bottom. The lowest possible MSE is 0.38.""",
            ),
            then=after(scored),
            show=LANDSCAPE + PLAYBACK,
        ),
    ]


def learning_rate() -> list[Step]:
    def at(rate: float, epochs: int = 20) -> Document:
        return solver(_INCOME, solver="batch", learning_rate=rate, epochs=epochs)

    return [
        step(
            at(0.002),
            """The **learning rate** sets the size of each step. We fit generated data on education
            and income, and begin very carefully, at 0.002.""",
            choice(
                "Where will we be after 20 steps?",
                "At the bottom",
                "About half way",
                "✓ Still near the start",
                because="""Tiny steps are safe, but slow. At this rate it takes thousands of them
                to arrive.""",
            ),
            then=after(at(0.002)),
            show=LANDSCAPE,
        ),
        step(
            at(1.8),
            """So let us be bold. On this data, a rate of 1 would step straight to the bottom. We
            choose 1.8.""",
            choice(
                "What will the path do?",
                "Get there even sooner",
                "✓ Jump from side to side, and settle",
                "Fly off the map",
                because="""Each step overshoots the bottom, but lands a little lower than it
                started. Reset the descent and run it, to watch the line swing.""",
            ),
            then=after(at(1.8)),
            show=LANDSCAPE + PLAYBACK,
        ),
        step(
            at(2.1, 8),
            "Just a little bolder now: a rate of 2.1.",
            choice(
                "What will the loss do?",
                "Fall a little more slowly",
                "Stay level",
                "✓ Grow and grow",
                because="""Each jump now lands higher up the far side. The descent **diverges**. On
                this data, any rate above 2 does that.""",
            ),
            then=after(at(2.1, 8)),
            show=LOSS,
        ),
        step(
            at(0.05, 5),
            """Your turn. You have only 5 steps, counted here as **epochs**.

            Choose a learning rate and run the descent. If the MSE is still too high, reset it and
            try another.""",
            goal(
                "Get the MSE below 25 within 5 steps.",
                Goal("mse", 25),
                Goal("epochs", 6),
                because="""Anything from 0.6 to 1.4 works. Other data needs other rates, so people
                try a few and watch the loss.""",
            ),
            then=after(at(0.7, 5)),
            show=SOLVER + PLAYBACK + LANDSCAPE,
        ),
    ]


def scaling() -> list[Step]:
    raw = solver(_INCOME, solver="batch", learning_rate=0.0002, epochs=100, scale=False)
    scaled = solver(raw, scale=True, learning_rate=0.5)
    return [
        step(
            viewed(after(raw), POINTS_ONLY),
            """This descent has taken 100 steps on our generated data. Its loss fell quickly, and
            has now gone flat at an MSE of 63.""",
            choice(
                "Does that prove that it has found the best line?",
                "Yes: the loss has stopped falling",
                "✓ No: it may just be very slow",
                because="""The best line, shown dashed, has an MSE of 23. A flat loss curve does not
                prove that you have arrived.""",
            ),
            then=after(raw),
            show=LOSS,
        ),
        step(
            after(raw),
            """Here is the reason. The valley is long and narrow, with steep walls and an almost
            flat floor. We dropped to the floor, and now move slowly along it.""",
            choice(
                "Will a rate 50 times larger get us there?",
                "Yes, 50 times sooner",
                "✓ No, it will fly up the walls",
                because="""It diverges. The steep walls need short steps, and the flat floor needs
                long ones. No single rate suits both.""",
            ),
            then=after(solver(raw, learning_rate=0.01, epochs=6)),
            show=LANDSCAPE,
        ),
        step(
            raw,
            """So change the valley! **Scaling** shifts each input to a mean of 0, and resizes it
            to a spread of 1.

            Turn on **Scale inputs**, choose a rate near 0.5, and run the descent.""",
            goal(
                "Get the MSE below 24 within 100 steps.",
                Goal("mse", 24),
                Goal("epochs", 101),
                because="""The valley has become a round bowl, where downhill points straight at
                the bottom.""",
            ),
            then=after(scaled),
            show=SOLVER + PLAYBACK + LANDSCAPE,
        ),
    ]


def batch_and_stochastic() -> list[Step]:
    noisy = solver(_INCOME, solver="sgd", learning_rate=0.1, epochs=40)
    batch = ComparisonRun(replace(noisy.settings, solver="batch"))
    race = viewed(replace(noisy, comparison_runs=(batch,)), {"loss.by_epoch": True})
    calm = viewed(solver(noisy, learning_rate=None), {"loss.by_epoch": True})
    return [
        step(
            noisy,
            """**Batch** descent reads all 30 of these generated rows before it takes one step.
            **Stochastic** descent steps after every single row.

            One pass through all the rows is an **epoch**.""",
            number(
                "How many stochastic steps are there in 2 epochs?",
                60,
                because="""60, while batch descent takes just 2. The path wobbles, because each step
                uses only one row.""",
            ),
            then=after(noisy, 60),
            show=LANDSCAPE,
        ),
        step(
            race,
            "Let them race, with the same learning rate. Each gets to read every row once.",
            choice(
                "Who has the lower loss after one epoch?",
                "Batch: its step is better aimed",
                "✓ Stochastic: it takes more steps",
                "It is a tie",
                because="""Many rough steps beat one careful step. With millions of rows, that
                advantage is huge.""",
            ),
            then=after(race, 30),
            show=LOSS,
        ),
        step(
            after(race, 30),
            "Now let the race go on for 40 epochs.",
            choice(
                "What will stochastic descent do near the bottom?",
                "✓ Keep jumping about",
                "Come to rest",
                "Diverge",
                because="""Even at the best line, each row pulls its own way. Batch descent averages
                the pulls, so it arrives smoothly.""",
            ),
            then=after(race),
            show=LOSS,
        ),
        step(
            after(solver(calm, learning_rate=0.1)),
            "We would like the quick start without the endless jumping.",
            choice(
                "What should the learning rate do as we go?",
                "Grow",
                "Stay the same",
                "✓ Shrink",
                because="""Long steps first, and short ones later. Another way is to average a few
                rows for each step, called a **mini-batch**.""",
            ),
            then=after(calm),
            show=LOSS,
        ),
    ]


def why_descend() -> list[Step]:
    small = viewed(_INCOME, working("cost"), {"cost.epochs": 20, "cost.details": False})
    long = viewed(small, {"cost.rows": 10**6})
    wide = viewed(long, {"cost.inputs": 1000})
    return [
        step(
            small,
            """The normal equations give the exact answer, so why walk downhill at all? Let us
            count the multiplications.

            For our small generated table, solving exactly costs about as much as one epoch.
            Descent needs perhaps 20.""",
            choice(
                "With a million rows, which is cheaper?",
                "✓ Still the exact solver",
                "Descent",
                because="Both costs grow in proportion to the rows, so the winner stays the same.",
            ),
            then=long,
        ),
        step(
            long,
            """Now add inputs. An epoch does a little work for each input. The exact solver does
            some work for each **pair** of inputs.""",
            choice(
                "With 1000 inputs, which is cheaper?",
                "Still the exact solver",
                "✓ Descent",
                because="""The exact solver now costs as much as about 250 epochs, so 20 epochs are
                much cheaper.""",
            ),
            then=wide,
        ),
        step(
            wide,
            """A small photograph has a million pixels, and each one is an input. Move the sliders
            to see what that would cost.""",
            own_words(
                "Why are models for pictures trained by descent?",
                because="""With so many inputs, an exact solver costs far too much. And for most
                models, such as neural networks, there is no exact formula at all.""",
            ),
        ),
    ]


def line_to_plane() -> list[Step]:
    by_floor = model(_FLATS, inputs=(Input("Floor"),))
    return [
        step(
            viewed(by_floor, POINTS_ONLY),
            """Here are 12 made-up flats in one tower, with their prices in thousands. People
            usually pay more for a good view.""",
            choice(
                "Which way will the best line go?",
                "Up: higher flats cost more",
                "✓ Down: higher flats cost less",
                because="""Down, by about 11 for each floor. How odd! Perhaps the model is missing
                something.""",
            ),
            then=by_floor,
        ),
        step(
            by_floor,
            """The table also has the number of bedrooms. A model can use several inputs at once,
            with a weight for each.

            Add **Bedrooms** to the model’s inputs.""",
            goal(
                "Get R², the share explained, above 0.95.",
                Goal("r2", 0.95, is_below=False),
                because="""With two inputs, the line becomes a **plane**, and R² rises from 0.64 to
                0.98. Drag the picture to turn it.""",
            ),
            then=_FLATS,
            show=MODEL,
        ),
        step(
            _FLATS,
            """Each weight now tells you what its input does **while the other stays the same**:

            Price = 60 + 5 × Floor + 50 × Bedrooms""",
            number(
                "A flat is just like yours, but 4 floors higher. How much more does it cost, in "
                "thousands?",
                20,
                because="4 × 5 = 20. So the view is worth something after all.",
            ),
        ),
        step(
            _FLATS,
            "On its own, Floor had a negative weight. Next to Bedrooms, it has a positive one.",
            choice(
                "What would explain that?",
                "✓ Higher flats have fewer bedrooms",
                "Higher flats have more bedrooms",
                "Bedrooms do not affect the price",
                because="""The high flats are the small ones. Without Bedrooms, the weight of Floor
                also included the effect of size.""",
            ),
            then=model(by_floor, target="Bedrooms"),
        ),
    ]


def neuron() -> list[Step]:
    flats = viewed(_FLATS, working("neuron"))
    # The neuron shows the first row.
    ninth_first = data({each.name: np.roll(each.values, -8) for each in _FLATS.table.columns})
    untrained = solver(flats, solver="batch", learning_rate=0.5, epochs=200)
    return [
        step(
            flats,
            """Here is our model of the made-up flats, drawn as a **neuron**. Each input travels
            along a wire, and is multiplied by that wire’s weight. Then everything is added
            up.""",
            number(
                "What comes out for floor 9, with 2 bedrooms?",
                205,
                because="""60 + 5 × 9 + 50 × 2 = 205. It is the same sum as the equation of the
                plane, in a new picture.""",
            ),
            then=viewed(ninth_first, working("neuron")),
        ),
        step(
            flats,
            "One wire has no real input. It always carries a 1, and its weight is the **bias**.",
            choice(
                "You have met the bias before. What was it called?",
                "The slope",
                "The residual",
                "✓ The intercept",
                because="It is what comes out when every real input is zero: here, 60.",
            ),
        ),
        step(
            untrained,
            """A new neuron knows nothing. All its weights are zero, so it predicts a price of zero
            for every flat.""",
            choice(
                "What changes as it learns?",
                "The inputs",
                "The number of wires",
                "✓ The weights",
                because="""Gradient descent has adjusted the weights 200 times, and the error has
                shrunk. All that a neuron knows is in its weights.""",
            ),
            then=after(untrained),
        ),
        step(
            flats,
            """The square box is the **activation**. So far it just passes the sum on.

            Now suppose that we want the chance of passing an exam.""",
            choice(
                "What should the box do to the sum?",
                "✓ Squeeze it to between 0 and 1",
                "Double it",
                "Round it to a whole number",
                because="""This S-shaped **sigmoid** does that, here on generated results. Wire
                many such neurons together, and you have a neural network.""",
            ),
            then=viewed(sample("exam.csv"), working("neuron")),
        ),
    ]


def numpy() -> list[Step]:
    plant = axis(_SEEDLING, "Height", low=-0.5, high=11)
    points, matrices = viewed(plant, POINTS_ONLY), viewed(plant, working("steps", 1))
    tried = viewed(guessed(plant, 1, 2), POINTS_ONLY, LINES)
    start = solver(plant, solver="batch", learning_rate=0.1, scale=False, epochs=200)
    start = viewed(start, {"loss.log": True})
    return [
        step(
            points,
            """Let us fit the made-up seedling in Python. Type along if you can.

            ```
            import numpy as np
            x = np.arange(5)
            y = np.array([2, 3, 7, 8, 10])
            ones = np.ones(5)
            X = np.column_stack([ones, x])
            ```""",
            choice(
                "What is `X.shape`?",
                "`(2, 5)`",
                "✓ `(5, 2)`",
                "`(10,)`",
                because="Rows come first. The column of ones is there for the intercept.",
            ),
            then=matrices,
        ),
        step(
            matrices,
            """A candidate line is an array of weights. The operator `@` multiplies matrices, so it
            predicts every row at once.

            ```
            w = np.array([1.0, 2.0])
            y_hat = X @ w
            ```""",
            number(
                "What is the last number in `y_hat`?",
                9,
                because="The last row of `X` is 1 and 4, so it is 1 × 1 + 4 × 2 = 9.",
            ),
            then=viewed(tried, NO_SCORES),
        ),
        step(
            viewed(tried, NO_SCORES),
            """The loss takes two more lines. The operator `**` raises to a power.

            ```
            errors = y_hat - y
            mse = np.mean(errors ** 2)
            ```

            The errors are −1, 0, −2, −1 and −1.""",
            number(
                "What is `mse`?",
                1.4,
                because="(1 + 0 + 4 + 1 + 1) ÷ 5 = 1.4, and the plot agrees.",
            ),
            then=tried,
        ),
        step(
            tried,
            """Now the normal equations. `X.T` is Xᵀ.

            ```
            A = X.T @ X
            c = X.T @ y
            w = np.linalg.solve(A, c)
            ```""",
            choice(
                "What will `w` contain?",
                "A prediction for each row",
                "✓ The best intercept and slope",
                "The smallest MSE",
                because="""It contains 1.8 and 2.1: a weight for each column of `X`, in the
                same order.""",
            ),
            then=viewed(plant, LINES),
        ),
        step(
            viewed(start, POINTS_ONLY),
            """And here is all of gradient descent:

            ```
            w = np.zeros(2)
            for step in range(200):
                errors = X @ w - y
                grad = X.T @ errors / 5
                w = w - 0.1 * grad
            ```""",
            number(
                "Where will the slope, `w[1]`, end up?",
                2.1,
                0.05,
                because="""At 2.1 again. Two different routes lead to one best line, and you can now
                program them both.""",
            ),
            then=after(start),
            show=LOSS,
        ),
    ]


STEPS = {
    "unknown-function": unknown_function,
    "train-validate": train_validate,
    "normal-equations": normal_equations,
    "descent": descent,
    "learning-rate": learning_rate,
    "scaling": scaling,
    "batch-and-stochastic": batch_and_stochastic,
    "why-descend": why_descend,
    "line-to-plane": line_to_plane,
    "neuron": neuron,
    "numpy": numpy,
}
