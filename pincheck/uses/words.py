"""The words that a name is made of, and the value inside a conversion."""

import re

from pincheck.python.nodes import Attribute, Call, Expression, Literal
from pincheck.python.walk import last_name

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_CONVERSION = re.compile(r"byref|pointer|cast|int|addressof|c_\w+")


def spelling(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def unwrapped(node: Expression) -> Expression | None:
    """The `x` of `ctypes.c_void_p(x)`, `byref(x)` or `x.value`."""
    if isinstance(node, Call) and node.arguments and _CONVERSION.fullmatch(last_name(node)):
        return None if isinstance(node.arguments[0].value, Literal) else node.arguments[0].value
    return node.value if isinstance(node, Attribute) and node.name == "value" else None
