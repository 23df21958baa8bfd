"""The steps in symbols, with row weights and ridge wherever the model has them."""

from core.present.working.page import Formula, Text, chain
from core.present.working.sheet import Sheet
from core.solvers.optimizers import Optimizer

Derivation = tuple[Text | Formula, ...]

PSEUDO_INVERSE: Derivation = (
    Text("Split the matrix A along its eigenvectors q:"),
    chain("A", r"\sum_k d_k\, q_k q_k^{\top}"),
    Text("An inverse would divide by each d. Skip the zeros:"),
    chain("A^{+}", r"\sum_{d_k > 0} \frac{1}{d_k}\, q_k q_k^{\top}"),
)


def update(optimizer: Optimizer) -> Derivation:
    return tuple(Text(x) if isinstance(x, str) else Formula(x) for x in optimizer.derivation)


def transposed(sheet: Sheet) -> str:
    return r"X^{\top}R" if sheet.problem.spec.weights else r"X^{\top}"


def system(sheet: Sheet) -> str:
    return f"{transposed(sheet)}X" + " + P" * bool(sheet.problem.spec.ridge)


def model(sheet: Sheet) -> Derivation:
    spec = sheet.problem.spec
    if not sheet.is_squared:
        return Text("One product predicts every row:"), chain(r"\hat{y}", "Xw")
    squares = rf"(Xw - Y)^{{\top}}{'R' * bool(spec.weights)}(Xw - Y)"
    return (
        Text("One product predicts every row:"),
        chain(r"\hat{y}", "Xw"),
        Text(f"The sum of squared errors{', with the penalty,' * bool(spec.ridge)} is"),
        chain("S", squares + r" + w^{\top}Pw" * bool(spec.ridge)),
    )


def normal_equations(sheet: Sheet) -> Derivation:
    left, spec = transposed(sheet), sheet.problem.spec
    matrix = f"({system(sheet)})" if spec.ridge else system(sheet)
    constant = rf"{{}}+ Y^{{\top}}{'R' * bool(spec.weights)}Y"
    return (
        Text("Multiply out:"),
        Formula((rf"S = w^{{\top}}{matrix}w", rf"{{}}- 2w^{{\top}}{left}Y", constant)),
        Text("Take the gradient of this sum of squares:"),
        chain(r"\nabla S", f"2{matrix}w - 2{left}Y"),
        Text("At the minimum it is zero. These are the normal equations:"),
        chain(f"{matrix}w", f"{left}Y"),
    )


def reweighting(sheet: Sheet) -> Derivation:
    left, ridge = transposed(sheet), bool(sheet.problem.spec.ridge)
    return (
        Text("At the minimum the gradient is zero. With C holding each c on its diagonal, that is"),
        chain(f"{left}C(Xw - Y)" + " + Pw" * ridge, "0"),
        Text("For fixed c, these are the normal equations of weighted least squares:"),
        chain(f"({left}CX{' + P' * ridge})w", f"{left}CY"),
        *[Text("P is the diagonal matrix of the ridge penalty.")] * ridge,
    )


def inverse(size: int) -> Derivation:
    if size == 3:
        return (
            Text("The minor M is the determinant that is left of A without row i and column j:"),
            chain("C_{ij}", "(-1)^{i+j} M_{ij}"),
            Text("The adjugate is the transpose of C. Here A is symmetric, so that is C itself."),
            chain("A^{-1}", r"\frac{1}{\det A}\, C^{\top}"),
        )
    if size != 2:
        return Text("The inverse undoes the matrix A:"), chain("A^{-1}A", "I")
    return (
        Text("Swap the diagonal, negate the rest and divide by the determinant:"),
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
            Text("This w is at right angles to v, so adding v only makes it longer:"),
            chain("|w + cv|^2", "|w|^2 + c^2 |v|^2"),
        )
    matrix = f"({system(sheet)})"
    return (
        Text("Multiply the normal equations by the inverse:"),
        Formula((f"{matrix}^{{-1}}{matrix}w", f"{{}}= {matrix}^{{-1}}{transposed(sheet)}Y")),
        Text("On the left, only w remains."),
    )


def prediction(x: str, w: str) -> Derivation:
    return (
        Text("For row i:"),
        chain(r"\hat{y}_i", rf"\sum_j {w}_j\, {x}_{{ij}}"),
        chain("e_i", r"\hat{y}_i - y_i"),
    )


def chain_rule(sheet: Sheet, x: str, w: str) -> Derivation:
    spec = sheet.problem.spec
    mean, row_loss = r"\frac{1}{|B|} \sum_{i \in B}", sheet.row_loss("e_i")
    half = "½·MSE" if sheet.is_squared else f"half the {sheet.loss_name}"
    cancels = "The ½ cancels the 2 from the square."
    steps: Derivation = (
        Text(f"The loss is {half} over the batch B:"),
        chain("L", rf"{mean} \tfrac{{1}}{{2}}\, {row_loss}"),
        Text("A weight acts on it through each error. By the chain rule,"),
        chain(
            rf"\frac{{\partial L}}{{\partial {w}_j}}",
            rf"\sum_{{i \in B}} \frac{{\partial L}}{{\partial e_i}} "
            rf"\frac{{\partial e_i}}{{\partial {w}_j}}",
            rf"{mean} {sheet.row_slope}\, {x}_{{ij}}",
        ),
        Text(cancels if sheet.is_squared else "ψ is half the derivative of ℓ."),
    )
    if not spec.ridge:
        return steps
    return (
        *steps,
        Text("The penalty adds its own slope:"),
        chain(rf"\frac{{\partial}}{{\partial {w}_j}} \tfrac{{1}}{{2}}\, p_j {w}_j^2", f"p_j {w}_j"),
    )
