"""What folding can know of a value. Besides these, a value is a string, number, None, list, tuple or dict."""

import ast
from collections.abc import Callable
from itertools import islice, product
from typing import Any

from msgspec import Struct

from pincheck.pins.located import UNKNOWN

MOST_CHOICES = 16
MOST_ITEMS = 20_000


class Opaque(Struct, frozen=True, eq=False):
    """A value that only running would tell, with the dotted name that it goes by."""

    name: str = ""


class Choice(Struct, frozen=True, eq=False):
    """One of several values, as after an `if` that cannot be decided."""

    options: tuple[Any, ...]


class File(Struct, frozen=True):
    """A path object or an open file."""

    path: str


class Function(Struct, frozen=True, eq=False):
    node: ast.FunctionDef | ast.Lambda
    scope: Any
    document: Any


def options(value: Any) -> tuple[Any, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def either(*values: Any) -> Any:
    found: list[Any] = []
    for option in (option for value in values for option in options(value)):
        if not any(option is other or (isinstance(option, str | bool) and option == other) for other in found):
            found.append(option)
    return found[0] if len(found) == 1 else Choice(tuple(found[:MOST_CHOICES])) if found else Opaque()


def across(operation: Callable[..., Any], *values: Any) -> Any:
    """Apply an operation to each combination of choices. Where it does not apply, the result is unknown."""
    results = []
    for combination in islice(product(*map(options, values)), MOST_CHOICES):
        try:
            results.append(operation(*combination))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            results.append(Opaque())
    return either(*results)


def is_known(value: Any) -> bool:
    return UNKNOWN not in value if isinstance(value, str) else not isinstance(value, Opaque | Choice)


def truth(value: Any) -> bool | None:
    answers = {bool(option) if is_known(option) else None for option in options(value)}
    return answers.pop() if len(answers) == 1 else None


def as_text(value: Any) -> str:
    if isinstance(value, File):
        return value.path
    return value if isinstance(value, str) else str(value) if isinstance(value, int | float) else UNKNOWN


def elements(value: Any) -> list[Any]:
    """What a loop over the value might see."""
    found: list[Any] = []
    for option in options(value):
        found += option if isinstance(option, list | tuple | dict) else [] if option is None else [Opaque()]
    return found[:MOST_ITEMS]
