"""The body of a C API function: its calls, and the local variables that its arguments go into."""

import re
from collections import Counter

from tree_sitter import Node

from pincheck.bindings.cpp.entities import declared_type, unwrap
from pincheck.bindings.cpp.lookup import Found, Written, find_bodies
from pincheck.bindings.cpp.operands import literal_of
from pincheck.bindings.cpp.values import Expression, Frame
from pincheck.bindings.literals import python_literal
from pincheck.bindings.syntax import field, text_of, walk
from pincheck.model.span import Span


class Body:
    def __init__(self, function: Found, node: Node, first_line: int) -> None:
        self.text = text_of(node)
        self.span = Span(function.context.source.path, function.entity.line)
        self.parameters = [variable.name for variable in function.entity.parameters or ()]
        self.frame = Frame(function.context, first_line)
        self.nodes = list(walk(node))
        self.calls = [inner for inner in self.nodes if inner.type == "call_expression"]
        self._uses = Counter(text_of(inner) for inner in self.nodes if inner.type == "identifier")
        self._types: dict[str, str] = {}
        for declaration in (inner for inner in self.nodes if inner.type == "declaration"):
            for written in declaration.children_by_field_name("declarator"):
                declarator, value = unwrap(written), field(written, "value")
                is_known = value is not None and declarator.name not in self._types
                self._types[declarator.name] = declared_type(declaration, declarator)
                self.frame.variables[declarator.name] = Expression(value, self.frame) if value and is_known else None

    def count_uses(self, name: str) -> int:
        """Other than `(void) name`."""
        return self._uses[name] - len(re.findall(rf"\(\s*void\s*\)\s*{re.escape(name)}\s*;", self.text))

    def type_of(self, variable: str) -> str:
        return self._types.get(variable, "")

    def default_of(self, variable: str, unit: str = "") -> str:
        initial = self.frame.variables.get(variable)
        if not isinstance(initial, Expression) or initial.node.type == "initializer_list":
            return "..."
        text, literal = " ".join(text_of(initial.node).split()), literal_of(initial.node)
        if text in ("NULL", "nullptr") or (text == "0" and "*" in self.type_of(variable)):
            return self._default_for_null(re.escape(variable))
        if unit == "p" and literal in ("0", "1"):
            return str(literal == "1")
        return literal or text

    def _default_for_null(self, name: str) -> str:
        """A null pointer only means that the argument was left out. A later test may show what that stands for."""
        given = rf"\b{name}\s*(?:!=\s*NULL\s*)?"
        if re.search(rf"{given}&&\s*PyObject_IsTrue\(\s*{name}\s*\)", self.text):
            return "False"
        if re.search(rf"(?:!\s*{name}|\b{name}\s*==\s*NULL)\s*\|\|\s*PyObject_IsTrue\(\s*{name}\s*\)", self.text):
            return "True"
        if truth := re.search(rf"{given}\?\s*PyObject_IsTrue\(\s*{name}\s*\)\s*:\s*([01])\b", self.text):
            return str(truth[1] == "1")
        filled = re.search(rf"if\s*\(\s*(?:!\s*{name}|{name}\s*==\s*NULL)\s*\)[\s{{]*{name}\s*=\s*([^;]+);", self.text)
        return (python_literal(filled[1]) if filled else None) or "..."


def read_bodies(name: Written, count: int | None = None) -> list[Body]:
    """Each definition that a build might pick, or none if any of them cannot be read."""
    bodies = []
    for function in find_bodies(name, count):
        parsed = function.context.source.parse_body(function.entity.body, True) if function.entity.body else None
        if not parsed:
            return []
        bodies.append(Body(function, *parsed))
    return bodies
