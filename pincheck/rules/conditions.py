"""A rule's condition: a Python expression over the callee's parameters, taken apart into its terms."""

import ast
from functools import cache

from msgspec import Struct

from pincheck.python.file import PythonFile
from pincheck.python.nodes import Evaluate, Expression
from pincheck.settings.names import suggestion

_OF_PARAMETERS = ("given", "len", "type")
_OF_TEXT = ("mentions", "near", "within")
_ALLOWED = (
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Constant, ast.Tuple, ast.List),
    *(ast.boolop, ast.operator, ast.Not, ast.USub, ast.cmpop, ast.Load),
)
_LONGEST = 1_000

Path = tuple[str | int, ...]
"""A parameter, then the constructor arguments and the items to take from its value."""


class Term(Struct, frozen=True):
    function: str
    """Empty for the value itself."""
    path: Path


class Condition(Struct, frozen=True):
    test: Expression
    terms: dict[str, Term]
    """By the name that stands for each in the test."""


@cache
def parse_condition(text: str) -> Condition:
    """Raises ValueError with the cause."""
    finder = _Terms()
    test = finder.visit(_expression(text))
    (statement,) = PythonFile("rule.py", f"({ast.unparse(test)})".encode()).outline.statements
    assert isinstance(statement, Evaluate)
    return Condition(statement.value, {name: term for term, name in finder.names.items()})


@cache
def parse_path(text: str) -> Path:
    return _path(_expression(text))


def _expression(text: str) -> ast.expr:
    if len(text) > _LONGEST:
        raise ValueError(f"it is past the limit of {_LONGEST:,} characters")
    try:
        return ast.parse(f"({text}\n)", mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise ValueError("it is not a Python expression") from None


def _path(node: ast.expr) -> Path:
    if isinstance(node, ast.Name):
        return (node.id,)
    if isinstance(node, ast.Attribute):
        return *_path(node.value), node.attr
    if isinstance(node, ast.Subscript) and (index := ast.unparse(node.slice)).removeprefix("-").isdecimal():
        return *_path(node.value), int(index)
    raise ValueError(f"`{ast.unparse(node)}` is not a parameter or a part of one")


class _Terms(ast.NodeTransformer):
    def __init__(self) -> None:
        self.names: dict[Term, str] = {}

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
            term = _call(node) if isinstance(node, ast.Call) else Term("", _path(node))
            return ast.Name(self.names.setdefault(term, f"term{len(self.names)}"))
        if not isinstance(node, _ALLOWED):
            raise ValueError("it may hold only parameters, constants, arithmetic and comparisons")
        return self.generic_visit(node)


def _call(node: ast.Call) -> Term:
    name, known = ast.unparse(node.func), (*_OF_PARAMETERS, *_OF_TEXT)
    if name not in known:
        raise ValueError(f"there is no function `{name}`. {suggestion(name, known)}")
    if len(node.args) != 1 or node.keywords:
        raise ValueError(f"`{name}` takes one argument")
    (argument,) = node.args
    if name in _OF_PARAMETERS:
        return Term(name, _path(argument))
    if not (isinstance(argument, ast.Constant) and isinstance(argument.value, str)):
        raise ValueError(f"`{name}` takes a string")
    return Term(name, (argument.value,))
