"""The steps in symbols, with row weights and a penalty wherever the model has them."""

from core.present.working.page import Formula, Text, chain, tex
from core.present.working.sheet import Sheet
from core.solvers.optimizers import Optimizer

Derivation = tuple[Text | Formula, ...]

PSEUDO_INVERSE: Derivation = (
    Text("Decompose the matrix A using its eigenvectors q:"),
    chain("A", r"\sum_k d_k\, q_k q_k^{\top}"),
    Text("An inverse would divide by each d. Skip the zeros:"),
    chain("A^{+}", r"\sum_{d_k > 0} \frac{1}{d_k}\, q_k q_k^{\top}"),
)


def update(optimizer: Optimizer) -> Derivation:
    return tuple(Text(x) if isinstance(x, str) else Formula(x) for x in optimizer.derivation)


def transposed(sheet: Sheet, matrix: str = "X") -> str:
    return rf"{matrix}^{{\top}}{'R' * sheet.is_weighted}"


def system(sheet: Sheet) -> str:
    return f"{transposed(sheet)}X" + " + P" * bool(sheet.penalty.ridge)


def model(sheet: Sheet) -> Derivation:
    if sheet.has_activation:
        return (
            Text("One matrix product sums over all rows:"),
            chain("z", "Xw"),
            chain(r"\hat{y}", r"\sigma(z)"),
        )
    product = Text("One matrix product predicts all rows:"), chain(r"\hat{y}", "Xw")
    if not sheet.is_squared:
        return product
    ridge = bool(sheet.penalty.ridge)
    squares = rf"(Xw - Y)^{{\top}}{'R' * sheet.is_weighted}(Xw - Y)"
    return (
        *product,
        Text(f"The sum of squared errors{', with the ridge penalty,' * ridge} is"),
        chain("S", squares + r" + w^{\top}Pw" * ridge),
    )


def normal_equations(sheet: Sheet) -> Derivation:
    left, matrix = transposed(sheet), _bracketed_system(sheet)
    constant = rf"{{}}+ Y^{{\top}}{'R' * sheet.is_weighted}Y"
    return (
        Text("Multiply out:"),
        Formula((rf"S = w^{{\top}}{matrix}w", rf"{{}}- 2w^{{\top}}{left}Y", constant)),
        Text("Take the gradient of this sum of squares:"),
        chain(r"\nabla S", f"2{matrix}w - 2{left}Y"),
        Text("At the minimum the gradient is zero. This gives the normal equations:"),
        chain(f"{matrix}w", f"{left}Y"),
    )


def _bracketed_system(sheet: Sheet) -> str:
    return f"({system(sheet)})" if sheet.penalty.ridge else system(sheet)


def active_set(sheet: Sheet) -> Derivation:
    left, strength = transposed(sheet), sheet.shared("lasso")
    rows = r"(\sum_i r_i)" if sheet.is_weighted else tex(sheet.problem.qr.rows)
    return (
        Text("On the scale of S, the penalty's slope for a weight that is not 0 is 2k, with"),
        chain("k_j", rf"{rows} \cdot {strength}\, \text{{sd}}_j\, \mathrm{{sign}}(w_j)"),
        Text("For these weights, the two slopes add up to zero at the minimum:"),
        chain(f"2{_bracketed_system(sheet)}w - 2{left}Y + 2k", "0"),
        Text("Any other weight stays at 0 while the penalty is steeper than S."),
    )


def soft_threshold(threshold: str) -> Derivation:
    return (
        Text(
            "The penalty has no slope at 0. So find a value v that is near q and has a low "
            "penalty, by minimising"
        ),
        Formula((rf"\tfrac{{1}}{{2}}(v - q)^2 + {threshold}\, |v|",)),
        Text(f"For v other than 0, set the slope to zero. This moves q towards 0 by {threshold}:"),
        chain(rf"v - q + {threshold}\, \mathrm{{sign}}(v)", "0"),
        Text(f"If q is within {threshold} of 0, there is no such v, and the minimum is at v = 0."),
    )


def reweighting(sheet: Sheet) -> Derivation:
    left, ridge, lasso = transposed(sheet), bool(sheet.penalty.ridge), bool(sheet.penalty.lasso)
    return (
        Text(
            "At the minimum the gradient is zero. With C as the diagonal matrix of the weights "
            "c, this is"
        ),
        chain(f"{left}C(Xw - Y){' + Pw' * ridge}{' + k' * lasso}", "0"),
        Text("For fixed c, these are the normal equations of weighted least squares:"),
        chain(f"({left}CX{' + P' * ridge})w", f"{left}CY{' - k' * lasso}"),
        *[Text("P is the diagonal matrix of the ridge penalty.")] * ridge,
        *[Text("k is the slope of the lasso penalty for each weight.")] * lasso,
    )


def linear_programme(sheet: Sheet) -> Derivation:
    weight, penalty = (
        r"r_i\, " * sheet.is_weighted,
        r" + \text{the penalty's pull}" * bool(sheet.penalty),
    )
    return (
        Text(
            "If p and n were both above 0, lowering both would leave the error unchanged and "
            "reduce the sum:"
        ),
        chain("p_i + n_i", "|e_i|"),
        Text("At the minimum, the slopes d of the rows' losses cancel out:"),
        chain(rf"\sum_i {weight}d_i\, x_i{penalty}", "0"),
        Text("If a row's error e is not 0, d is the sign of e. If e is 0, d is between −1 and 1."),
    )


def newton() -> Derivation:
    return (
        *_sigmoid_cancels("x", "w"),
        Text("Differentiate again to get the curvature. This time σ′ does not cancel:"),
        chain(
            r"\frac{\partial^2 \ell}{\partial w_j\, \partial w_k}",
            r"\hat{y}(1 - \hat{y})\, x_j\, x_k",
        ),
        Text("After a change d, the gradient is about g + Hd. That is zero for"),
        chain("d", "{-}H^{-1} g"),
    )


def _sigmoid_cancels(x: str, w: str) -> Derivation:
    return (
        Text("A weight affects a row's loss through z and then ŷ = σ(z). By the chain rule,"),
        chain(
            rf"\frac{{\partial \ell}}{{\partial {w}_j}}",
            rf"\frac{{\partial \ell}}{{\partial \hat{{y}}}} \cdot \sigma'(z) \cdot {x}_j",
        ),
        Text("The first two factors are"),
        chain(
            r"\frac{\partial \ell}{\partial \hat{y}}",
            r"\frac{1 - y}{1 - \hat{y}} - \frac{y}{\hat{y}}",
            r"\frac{\hat{y} - y}{\hat{y}(1 - \hat{y})}",
        ),
        chain(r"\sigma'(z)", r"\sigma(z)(1 - \sigma(z))", r"\hat{y}(1 - \hat{y})"),
        Text("So σ′ cancels the denominator. What is left is error × input, as for a line:"),
        chain(rf"\frac{{\partial \ell}}{{\partial {w}_j}}", rf"(\hat{{y}} - y)\, {x}_j"),
    )


def inverse(size: int) -> Derivation:
    if size == 3:
        return (
            Text("The minor M is the determinant of A without row i and column j:"),
            chain("C_{ij}", "(-1)^{i+j} M_{ij}"),
            Text(
                "The adjugate is the transpose of C. Here A is symmetric, so the adjugate equals C."
            ),
            chain("A^{-1}", r"\frac{1}{\det A}\, C^{\top}"),
        )
    if size != 2:
        return Text("The inverse undoes the matrix A:"), chain("A^{-1}A", "I")
    return (
        Text(
            "Swap the diagonal entries, negate the other two entries and divide by the determinant:"
        ),
        chain(
            r"{\begin{bmatrix} p & q \\ s & t \end{bmatrix}}^{-1}",
            r"\frac{1}{pt - qs} \begin{bmatrix} t & -q \\ -s & p \end{bmatrix}",
        ),
    )


def no_inverse(sheet: Sheet) -> Derivation:
    return (
        Text("If there were an inverse, then"),
        chain("v", f"({system(sheet)})^{{-1}} {transposed(sheet)}(Xv)", "0"),
        Text("But v is not zero."),
    )


def solution(sheet: Sheet) -> Derivation:
    if not sheet.problem.is_unique:
        return (
            Text("This w is at right angles to v, so adding v only makes w longer:"),
            chain("|w + cv|^2", "|w|^2 + c^2 |v|^2"),
        )
    matrix = f"({system(sheet)})"
    return (
        Text("Multiply the normal equations by the inverse:"),
        Formula((f"{matrix}^{{-1}}{matrix}w", f"{{}}= {matrix}^{{-1}}{transposed(sheet)}Y")),
        Text("On the left, only w remains."),
    )


def prediction(sheet: Sheet, x: str, w: str) -> Derivation:
    total = rf"\sum_j {w}_j\, {x}_{{ij}}"
    steps = [chain(r"\hat{y}_i", total)]
    if sheet.has_activation:
        steps = [chain("z_i", total), chain(r"\hat{y}_i", r"\sigma(z_i)")]
    return Text("For row i:"), *steps, chain("e_i", r"\hat{y}_i - y_i")


def chain_rule(sheet: Sheet, x: str, w: str) -> Derivation:
    mean, half = r"\frac{1}{|B|} \sum_{i \in B}", r"\tfrac{1}{2}\, " * sheet.is_halved
    steps: list[Text | Formula] = [
        Text(f"The loss is {sheet.descended_name} over the batch B:"),
        chain("L", f"{mean} {half}{sheet.row_loss('e_i')}"),
    ]
    slope = rf"\frac{{\partial L}}{{\partial {w}_j}}"
    gradient = rf"{mean} {sheet.row_slope}\, {x}_{{ij}}"
    if sheet.has_activation:
        steps += [*_sigmoid_cancels(x, w), chain(slope, gradient)]
    else:
        through = rf"\frac{{\partial L}}{{\partial e_i}} \frac{{\partial e_i}}{{\partial {w}_j}}"
        why = f"ψ is {'half ' * sheet.is_halved}the derivative of ℓ."
        if sheet.is_squared:
            why = "The ½ cancels the 2 from the square."
        elif not sheet.loss_function.is_smooth:
            why += " At e = 0 there is no derivative, and ψ is taken as 0."
        steps += [
            Text("A weight affects the loss through each error. By the chain rule,"),
            chain(slope, rf"\sum_{{i \in B}} {through}", gradient),
            Text(f"{why} The activation σ is the identity, so its factor σ′ is 1."),
        ]
    if sheet.penalty.ridge:
        square = rf"\frac{{\partial}}{{\partial {w}_j}} \tfrac{{1}}{{2}}\, p_j {w}_j^2"
        steps += [Text("The ridge penalty adds its own slope:"), chain(square, f"p_j {w}_j")]
    return tuple(steps)
