"""Members that pybind11 and nanobind add by themselves, which appear nowhere in a package's source."""

import re

from pincheck.bindings.cpp.values import Call, Expression, Value
from pincheck.bindings.syntax import field_text, text_of
from pincheck.model.definition import Definition
from pincheck.model.signature import Kind, Parameter, Signature

# Overloads are separated by `|`. `_` is an unnamed parameter, and `?` leaves the signatures unknown.
_SEQUENCE = "__getitem__(?) __setitem__(?) __delitem__(?) __iter__() __len__() __bool__() __contains__(?) __repr__()"
_CONTAINERS = {
    ("bind_vector", False): "append(x) clear() extend(L) insert(i,x) pop(|i) count(x) remove(x)",
    ("bind_vector", True): "append(_) clear() extend(_) insert(_,_) pop(index=-1) count(_) remove(_)",
    ("bind_map", False): "keys() values() items()",
    ("bind_map", True): "keys() values() items() clear() update(_)",
}
_BINARY = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "%": "mod",
    "<<": "lshift",
    ">>": "rshift",
    "&": "and",
    "|": "or",
    "^": "xor",
}
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt gt", ">": "lt gt", "<=": "le ge", ">=": "le ge"}
_UNARY = {"-": "neg", "+": "pos", "~": "invert", "!": "bool"}
_CALLS = {"pickle": "getstate setstate", "hash": "hash", "abs": "abs", "int_": "int", "float_": "float"}


def container_methods(binder: str, is_nanobind: bool) -> dict[str, Definition]:
    if (binder, is_nanobind) not in _CONTAINERS:
        return {}
    methods = {
        name: Definition("method", () if lists == "?" else tuple(map(_signature, lists.split("|"))))
        for name, lists in re.findall(r"(\w+)\((.*?)\)", f"{_SEQUENCE} {_CONTAINERS[binder, is_nanobind]}")
    }
    views = ("KeyView", "ValueView", "ItemView") if binder == "bind_map" and is_nanobind else ()
    return methods | dict.fromkeys(views, Definition("constant"))


def container_constructors(binder: str, is_nanobind: bool) -> tuple[Signature, ...]:
    """An empty one, and one from another container or an iterable."""
    if (binder, is_nanobind) not in _CONTAINERS:
        return ()
    return tuple(map(_signature, [""] if (binder, is_nanobind) == ("bind_map", False) else ["", "_", "_"]))


def _signature(listed: str) -> Signature:
    pairs = [item.partition("=") for item in listed.split(",") if item]
    return Signature(
        tuple(
            Parameter(None, Kind.POSITIONAL_ONLY) if name == "_" else Parameter(name, default=default or None)
            for name, _, default in pairs
        )
    )


def enum_members(is_nanobind: bool) -> dict[str, Definition]:
    names = ("name", "value", "__members__", "__name__" if is_nanobind else "__entries")
    return dict.fromkeys(names, Definition("property")) | dict.fromkeys(("__int__", "__index__"), Definition("method"))


def operator_names(value: Value) -> list[str]:
    """The special methods that `def(self + self)`, `def(pickle(...))` and the like may add."""
    names = ""
    if isinstance(value, Call):
        sign = value.name.removeprefix("operator")
        names = "i" + _BINARY[sign[:-1]] if sign[:-1] in _BINARY and sign[-1] == "=" else _CALLS.get(value.name, "")
    elif isinstance(value, Expression) and re.search(r"\bself\b", text_of(value.node)):
        operator = field_text(value.node, "operator")
        if value.node.type == "unary_expression":
            names = _UNARY.get(operator, "")
        elif value.node.type == "assignment_expression" and operator[:-1] in _BINARY:
            names = "i" + _BINARY[operator[:-1]]
        elif operator in _BINARY:
            names = "r" * ("self" not in field_text(value.node, "left")) + _BINARY[operator]
        else:
            names = _COMPARISONS.get(operator, "")
    return [f"__{name}__" for name in names.split()]
