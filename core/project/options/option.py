"""What the declaration of an option holds, and how a value is checked against it."""

import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol

from core.errors import FitError, SpringlineError
from core.model.design.spec import ModelSpec
from core.project.options.value_types import CROSS_VALIDATE, Columns, ValueType
from core.solvers.settings import Settings
from core.wording import listed, quoted


@dataclass(frozen=True)
class Range:
    # Completes "… must be".
    description: str
    contains: Callable[[Any], bool]


POSITIVE = Range("a positive number", lambda value: 0 < value < math.inf)
STRENGTH = Range(
    "zero, a positive number or cv", lambda value: value == CROSS_VALIDATE or 0 <= value < math.inf
)
FRACTION = Range("at least 0 and below 1, such as 0.2", lambda value: 0 <= value < 1)


def at_least(low: int) -> Range:
    return Range(f"a whole number, at least {low}", lambda value: value >= low)


def between(low: float, high: float) -> Range:
    return Range(f"between {low:g} and {high:g}", lambda value: low <= value <= high)


class Labelled(Protocol):
    @property
    def label(self) -> str: ...


Owner = type[ModelSpec] | type[Settings]


@dataclass(frozen=True)
class Option:
    # The keyword of `core.fit`.
    name: str
    type: ValueType
    # As it stands inside a sentence. It names the option in errors and in the report.
    label: str
    help: str
    _: KW_ONLY
    # The class whose field of the same name takes the value, and gives the default.
    # Without one, `Choices.applied_to` has to apply the option.
    owner: Owner | None = None
    range: Range | None = None
    # The registry whose keys are the allowed values.
    choices: Mapping[str, Labelled] | None = None
    # What happens by default, in words, where no one value is the default.
    default_text: str = ""
    # Another field of the owner, and the value that it must have for this option to apply.
    requires: tuple[str, str] | None = None
    metavar: str | tuple[str, ...] | None = None
    # Only if the flag does not follow from the name.
    custom_flag: str = ""

    @property
    def default(self) -> Any:
        return getattr(self.owner, self.name) if self.owner and not self.default_text else None

    @property
    def flag(self) -> str:
        prefix = "--no-" if self.default is True else "--"
        return self.custom_flag or prefix + self.name.replace("_", "-")

    def applies_to(self, owner: ModelSpec | Settings) -> bool:
        return self.requires is None or getattr(owner, self.requires[0]) == self.requires[1]

    def checked(self, given: Any, columns: Columns) -> Any:
        """`given` in the standard form of the option's type. Raises FitError if it is invalid."""
        try:
            value = self.type.convert(given, columns)
        except SpringlineError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            shown = " ".join(reprlib.repr(given).split())
            raise FitError(
                f"{quoted(self.name)} must be {self.type.description}, not {shown}."
            ) from error
        if self.range and not self.range.contains(value):
            raise FitError(f"The {self.label} must be {self.range.description}.")
        if self.choices and value not in self.choices:
            keys = listed(self.choices, len(self.choices), last="or")
            raise FitError(f"There is no {self.label} {quoted(value)}. Use {keys}.")
        return value

    def shown(self, value: Any) -> str:
        return self.choices[value].label if self.choices else self.type.show(value)
