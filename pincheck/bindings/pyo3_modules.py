"""Follows the code that fills a PyO3 module. A module that reaches code which is not understood is open."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec import Struct
from tree_sitter import Node

from pincheck.bindings.literals import python_literal
from pincheck.bindings.rust.crates import EXCEPTION, Item, Module
from pincheck.bindings.rust.items import Code, attributed, imported, path_of
from pincheck.bindings.rust.tokens import flatten, name_in, separated, spelled, string_in
from pincheck.bindings.syntax import field, field_text, parts, text_of, walk
from pincheck.model.span import Span

MOST_NESTED = 120
MOST_STEPS = 200_000
MOST_ARMS = 16

_SAME_VALUE = re.compile(
    r"unwrap|expect|clone(_ref)?|(as|to|into)_(ref|borrowed|any|owned|string|str|bound|py\w*|object|gil_ref)|into"
    r"|(un)?bind(_borrowed)?|(down)?cast\w*|map_err"
)
_READS_ONLY = re.compile(r"py|name|filename|gil_used|hasattr|index|repr|is\w*|as_ptr")
_MARKERS = ("pyfunction", "pyclass", "pymodule", "pyfn")


class Constant(Struct, frozen=True):
    literal: str | None
    span: Span


class PyModule(Struct, eq=False):
    name: str
    span: Span
    members: dict[str, list[Item | PyModule | Constant]] = {}
    """Branches may give a name several values."""
    is_open: bool = False


Value = Item | PyModule | str | None


class _Frame(Struct):
    code: Code
    module: Module
    variables: dict[str, Value]


def python_name(item: Item) -> str:
    lists = item.attributes.lists
    # Early releases wrote `#[name = "a"]` and `#[pyfn(m, "a")]`.
    early = [*lists.get("name", ()), *(given for given in lists.get("pyfn", ())[1:2] if len(given) == 1)]
    return name_in(item.attributes.options(*_MARKERS).get("name") or next(iter(early), None)) or item.name


def is_class(item: Item) -> bool:
    return item.kind == EXCEPTION or "pyclass" in item.attributes


def class_at(module: Module, written: str) -> Item | None:
    """Through any `type` aliases."""
    for _ in range(8):
        found = module.find(path_of(written))
        aliases = [item for item in found if item.kind == "type_item"]
        if not aliases:
            return next(filter(is_class, found), None)
        module, written = aliases[0].module, field_text(aliases[0].node, "type")
    return None


class Builder:
    def __init__(self) -> None:
        self._built: dict[Item, PyModule] = {}
        self._depth = self._steps = 0
        self._returned: list[list[Value]] = [[]]
        self.gave_up = False
        self.altered: set[Item] = set()

    def module(self, item: Item) -> PyModule:
        """What a `#[pymodule]` function or block makes."""
        if item not in self._built:
            built = self._built[item] = PyModule(python_name(item), item.span, is_open=not item.attributes.are_known)
            self._depth += 1
            if self._depth > MOST_NESTED:
                built.is_open = True
            elif item.kind == "function_item":
                self._fill(item, built)
            else:
                self._declare(item, built)
            self._depth -= 1
        return self._built[item]

    def _fill(self, function: Item, built: PyModule) -> None:
        types = [field_text(node, "type") for node in parts(field(function.node, "parameters"))]
        arguments = [None if path_of(written)[-1:] == ["Python"] else built for written in types]
        built.is_open |= not any(arguments)
        self._run(function, arguments)

    def _declare(self, block: Item, built: PyModule) -> None:
        module = block.module.children.get(block)
        built.is_open |= module is None or block.node.has_error
        for item in module.contents.items if module else ():
            is_exported = "pymodule_export" in item.attributes
            if "pymodule_init" in item.attributes:
                self._fill(item, built)
            elif is_exported and item.kind == "use_declaration":
                for _, path in imported(item.node):
                    self._add(built, self._marked(item.module, path))
            elif is_exported:
                literal = python_literal(field_text(item.node, "value"), leading_zero_is_octal=False)
                built.members[item.name] = [Constant(literal, item.span)]
            elif any(marker in item.attributes for marker in _MARKERS):
                self._add(built, [item])

    def _marked(self, module: Module, path: Sequence[str]) -> list[Item]:
        found = module.find(path)
        return [item for item in found if is_class(item) or any(marker in item.attributes for marker in _MARKERS)]

    def _add(self, built: PyModule, values: Sequence[Value]) -> None:
        """Each under its own name."""
        built.is_open |= not values
        for value in values:
            value = self.module(value) if isinstance(value, Item) and "pymodule" in value.attributes else value
            name = python_name(value) if isinstance(value, Item) else value.name if isinstance(value, PyModule) else ""
            if isinstance(value, Item | PyModule) and name.rpartition(".")[2].isidentifier():
                built.members.setdefault(name.rpartition(".")[2], []).append(value)
            else:
                built.is_open = True

    def _run(self, function: Item, arguments: Sequence[Value]) -> Value:
        body, listed = field(function.node, "body"), parts(field(function.node, "parameters"))
        names = [field_text(node, "pattern") for node in listed if node.type != "attribute_item"]
        if body is None or function.node.has_error or len(names) != len(arguments):
            _escape(*arguments)
        if body is None:
            return None
        self._returned.append([])
        last = self._evaluate(body, _Frame(function.code, function.module, dict(zip(names, arguments, strict=False))))
        early = [value for value in self._returned.pop() if isinstance(value, PyModule) and value is not last]
        _escape(*early, *([last] if early else []))
        return last if not isinstance(last, str) else None

    def _evaluate(self, node: Node | None, frame: _Frame) -> Value:
        self._steps += 1
        self.gave_up |= self._depth > MOST_NESTED or self._steps > MOST_STEPS
        if node is None or self.gave_up:
            return None
        self._depth += 1
        value = self._expression(node, frame)
        self._depth -= 1
        return value

    def _expression(self, node: Node, frame: _Frame) -> Value:
        kind = node.type
        if kind == "identifier":
            return frame.variables.get(text_of(node))
        if kind.endswith("string_literal"):
            return string_in(text_of(node))
        if kind == "block":
            return self._block(node, _Frame(frame.code, frame.module, dict(frame.variables)))
        if kind == "call_expression":
            return self._call(node, frame)
        if kind == "macro_invocation":
            return self._macro(node, frame)
        if kind in ("let_declaration", "let_condition", "for_expression", "closure_expression"):
            return self._bind(node, frame)
        values = [self._evaluate(child, frame) for child in parts(node)]
        if kind in ("try_expression", "reference_expression", "parenthesized_expression", "unary_expression"):
            return values[-1] if values else None
        if kind == "return_expression":
            self._returned[-1] += values
        elif kind != "expression_statement":
            _escape(*values)
        return None

    def _bind(self, node: Node, frame: _Frame) -> Value:
        pattern, body = field(node, "pattern") or field(node, "parameters"), field(node, "body")
        value = self._evaluate(field(node, "value"), frame)
        inner = _Frame(frame.code, frame.module, dict(frame.variables)) if body else frame
        inner.variables.update((text_of(name), None) for name in (walk(pattern) if pattern else ()))
        is_mutable = any(child.type == "mutable_specifier" for child in node.children)
        if node.type == "let_declaration" and text_of(pattern).isidentifier():
            inner.variables[text_of(pattern)] = None if is_mutable and isinstance(value, str) else value
        else:
            _escape(value)
        _escape(self._evaluate(body, inner))
        return None

    def _block(self, block: Node, frame: _Frame) -> Value:
        if any(node.type.endswith(("_item", "use_declaration", "macro_definition")) for node in parts(block)):
            frame.module = Module(frame.module.crate, frame.module, frame.module.folder, (frame.code, block))
            for item in frame.module.contents.items:
                for given in item.attributes.lists.get("pyfn", ())[:1]:
                    if isinstance(built := frame.variables.get(spelled(given)), PyModule):
                        self._add(built, [item])
        value: Value = None
        for node, _ in attributed(frame.code, block):
            if node.type == "ERROR":
                _escape(*frame.variables.values())
            elif not node.type.endswith(("_item", "use_declaration", "macro_definition", "empty_statement")):
                is_expansion = block.type == "source_file" and node.type == "expression_statement" and parts(node)
                value = self._evaluate(parts(node)[0] if is_expansion else node, frame)
        return value

    def _macro(self, node: Node, frame: _Frame) -> Value:
        name = "".join(path_of(field_text(node, "macro"))[-1:])
        given = frame.code.inside(node)
        if name.startswith(("wrap_pyfunction", "wrap_pymodule")):
            marker = "pymodule" if "module" in name else "pyfunction"
            path = path_of("".join(map(spelled, separated(given)[:1])))
            found = [item for item in frame.module.find(path) if marker in item.attributes]
            if marker == "pymodule" and found:
                return self.module(found[0])
            return found[0] if found else None
        if name in ("stringify", "intern"):
            return name_in(given) if name == "stringify" else string_in(spelled(given[-1:]))
        mentioned = [frame.variables.get(token.text) for token in flatten(given)]
        is_relevant = frame.module.macro(name) or any(isinstance(value, PyModule) for value in mentioned)
        expansion = frame.module.crate.expand(node, frame.code, frame.module) if is_relevant else None
        if expansion and not expansion.root.has_error:
            return self._block(expansion.root, _Frame(expansion, frame.module, frame.variables))
        # One that is defined in this function can use its variables without being given them.
        _escape(*(frame.variables.values() if frame.module.macro(name) else mentioned))
        return None

    def _call(self, node: Node, frame: _Frame) -> Value:
        callee = field(node, "function")
        generic = "".join(map(text_of, parts(field(callee, "type_arguments"))[:1]))
        callee = field(callee, "function") if generic else callee
        is_method = callee is not None and callee.type == "field_expression"
        receiver = self._evaluate(field(callee, "value"), frame) if is_method else None
        listed = parts(field(node, "arguments"))
        arguments = [self._evaluate(given, frame) for given in listed]
        path = [field_text(callee, "field")] if is_method else path_of(text_of(callee)) or [""]
        name, first = path[-1], next(iter(arguments), None)
        if name.startswith(("get_type", "type_object")) or path[-2:] == ["PyType", "new"]:
            return class_at(frame.module, generic or "::".join(path[:-1]))
        if is_method and _SAME_VALUE.fullmatch(name):
            return receiver
        if isinstance(receiver, PyModule):
            if name == "add_class":
                self._add(receiver, [class_at(frame.module, generic)])
            elif name in ("add_function", "add_wrapped", "add_submodule"):
                self._add(receiver, [first])
            elif name in ("add", "setattr") and isinstance(first, str) and len(arguments) == 2:
                self._set(receiver, first, arguments[1], listed[1], frame)
            elif name == "getattr" and isinstance(first, str) and first != "__dict__":
                member = receiver.members.get(first, [None])[-1]
                return None if isinstance(member, Constant) else member
            elif not _READS_ONLY.fullmatch(name):
                _escape(receiver, *arguments)
            return None
        if is_method:
            # `set_item` puts a submodule in `sys.modules`.
            _escape(*([] if name == "set_item" else arguments))
            if name == "setattr" and isinstance(receiver, Item):
                self.altered.add(receiver)
            return None
        if path[-2:] in (["PyModule", "new"], ["PyModule", "new_bound"]):
            return PyModule(
                arguments[-1] if arguments and isinstance(arguments[-1], str) else "", frame.code.span(node)
            )
        return first if name in ("Ok", "Some") else self._helper(path, arguments, frame)

    def _set(self, built: PyModule, name: str, value: Value, written: Node, frame: _Frame) -> None:
        literal = python_literal(text_of(written), leading_zero_is_octal=False)
        member = value if isinstance(value, Item | PyModule) else Constant(literal, frame.code.span(written))
        built.members.setdefault(name, []).append(member)

    def _helper(self, path: list[str], arguments: list[Value], frame: _Frame) -> Value:
        takes_a_module = any(isinstance(value, PyModule) for value in arguments)
        self.altered.update(value for value in arguments if isinstance(value, Item))
        found = frame.module.find(path)
        functions = [item for item in found if item.kind == "function_item"] if len(found) <= MOST_ARMS else []
        if path[0] in frame.variables or not functions:
            _escape(*arguments)
            return None
        followed = [f for f in functions if takes_a_module or "PyModule" in field_text(f.node, "return_type")]
        results = [self._run(function, arguments) for function in followed]
        _escape(*(results if len(results) > 1 else ()))
        return next(iter(results), None)


def _escape(*values: Value) -> None:
    for value in values:
        if isinstance(value, PyModule):
            value.is_open = True
