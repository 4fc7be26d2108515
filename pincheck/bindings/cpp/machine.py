"""Follows the code that fills a module: every branch once, and helper functions wherever they are.

A module or class that reaches code which is not understood is marked open.
"""

import re
from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace
from tree_sitter import Node

from pincheck.bindings.cpp.conditions import INCLUSION
from pincheck.bindings.cpp.entities import Entity, Variable, declared_type, read_parameters, read_templates, unwrap
from pincheck.bindings.cpp.lookup import (
    Found,
    Written,
    bind_templates,
    find_bodies,
    specialised,
    template_arguments,
    without_local_aliases,
)
from pincheck.bindings.cpp.names import last_segment
from pincheck.bindings.cpp.operands import (
    NAMES,
    as_arguments,
    constant_string,
    has_own_error,
    listed_strings,
    place_of,
    uncast,
)
from pincheck.bindings.cpp.values import Attribute, Call, Expression, Frame, Keyword, Scope, Value, scopes_in
from pincheck.bindings.syntax import field, field_text, parts, row, text_of, walk
from pincheck.bindings.table import Table, is_within

MOST_NESTED = 100
MOST_STEPS = 500_000

_SAME_OBJECT = re.compile(
    r"std::(move|forward|string|string_view)|\w+_cast|(\w+::)*(reinterpret_)?(borrow|steal)|Py_XNewRef"
    r"|(\w+::)+(handle|object|cast|str|ptr|module_?)"
)
_SAME_OBJECT_METHODS = ("c_str", "data", "ptr", "get", "release", "cast", "inc_ref")
_HARMLESS = re.compile(
    r"Py_X?(INCREF|DECREF|CLEAR|IncRef|DecRef|VISIT)|PyUnstable_\w+|PyModule_Get(State|Def|Name\w*)|PyState_\w+"
    r"|Py(Type|Object)_(From\w+|Has\w+)|PyC(Function|Method)_New\w*|hasattr|isinstance|(un)?likely|assert|make_\w*iterator"
    r"|scope|is_method|sibling"
)
_QUIET_MACRO = re.compile(r"PY|NB_|.*(ASSERT|CHECK|LOG|UNUSED|WARN|ERROR|IMPORT|REF|TRY|HANDLE)")
_MAY_BIND = re.compile(rb"Py(Module|Type|Dict)_|\.tp_|import_?\s*\(|\.def\w*\s*\(|class_")
_SETUP = re.compile(r"(?i)init.|setup|ready|register|export|bind|create")
_CHANGES_A_STRING = ("append", "insert", "replace", "erase", "push_back", "pop_back", "assign", "resize", "clear")


class Binder(Protocol):
    """The calls that one binding library gives meaning to. Each method returns None for any other."""

    def function(self, call: Call) -> Value: ...

    def method(self, receiver: Value, call: Call) -> Value: ...

    def assign(self, target: Value, value: Value, at: Expression) -> Value: ...


class Machine:
    def __init__(self, table: Table, focus: str | None) -> None:
        """With a `focus`, helpers that fill other modules than that one and its parents are left unread."""
        self.table, self.focus = table, focus
        self.binders: list[Binder] = []
        self.globals: dict[str, Value] = {}
        self.escaped: set[str] = set()
        # Variables that were given to code that was not followed.
        self.handed_on: set[str] = set()
        self.bodies: list[Node] = []
        self.gave_up = False
        self._depth = self._steps = 0
        self._results: list[list[Value]] = []
        self._running: list[Entity | Node] = []

    def escape(self, *values: Value) -> None:
        for value in values:
            if isinstance(value, Expression) and value.node.type == "lambda_expression":
                self._escape_mentioned(value.node, value.frame)
            elif isinstance(value, Attribute) and value.name in (None, "__dict__", "__setattr__"):
                self.escaped.add(value.scope.name)
        self.escaped.update(scope.name for scope in scopes_in(values))

    def run(self, function: Found, arguments: Sequence[Value], types: Sequence[Written] = ()) -> Value:
        entity = function.entity
        body = function.context.source.parse_body(entity.body, True) if entity.body else None
        if not body or entity.parameters is None or self._running.count(entity) > 2:
            self.escape(*arguments)
            return None
        self._running.append(entity)
        self.bodies.append(body[0])
        frame = Frame(bind_templates(entity.templates, types, function.context), body[1])
        result = self._enter(body[0], frame, entity.parameters, arguments)
        self._running.pop()
        return result

    def evaluate(self, node: Node | None, frame: Frame) -> Value:
        if node is None:
            return None
        self._steps += 1
        if self._depth > MOST_NESTED or self._steps > MOST_STEPS:
            self.gave_up = True
            return None
        self._depth += 1
        value = self._statement(node, frame) if _is_statement(node) else self._expression(node, frame)
        self._depth -= 1
        return value

    def _enter(self, body: Node, frame: Frame, parameters: Sequence[Variable], arguments: Sequence[Value]) -> Value:
        for index, parameter in enumerate(parameters):
            if parameter.type.endswith("..."):
                frame.variables[parameter.name] = tuple(arguments[index:])
            else:
                given = arguments[index] if index < len(arguments) else constant_string(parameter.default or "")
                frame.variables[parameter.name] = given
        self._results.append([])
        self.evaluate(body, frame)
        results = self._results.pop()
        scopes = scopes_in(tuple(results))
        if len(set(scopes)) > 1:
            self.escape(*scopes)
        known = [result for result in results if not _is_null(result)]
        return scopes[0] if scopes else known[0] if len(known) == 1 else None

    def _statement(self, node: Node, frame: Frame) -> Value:
        kind = node.type
        if kind in ("expression_statement", "declaration", "return_statement") and has_own_error(node):
            self._escape_mentioned(node, frame)
        if kind == "declaration":
            for declarator in node.children_by_field_name("declarator"):
                self._declare(node, declarator, frame)
        elif kind in ("alias_declaration", "type_definition"):
            name = field_text(node, "name") or field_text(node, "declarator")
            alias = Written(field_text(node, "type"), frame.context)
            frame.context = replace(frame.context, types=frame.context.types | {name: alias})
        elif kind == "using_declaration":
            used = "".join(text_of(child) for child in parts(node))
            used = used if "namespace" in text_of(node).split() else used.rpartition("::")[0]
            frame.context = replace(frame.context, used_namespaces=(*frame.context.used_namespaces, used))
        elif kind == "return_statement":
            self._results[-1] += [self.evaluate(child, frame) for child in parts(node)]
        elif kind == "expression_statement":
            for child in parts(node):
                self._refuse_macro(self.evaluate(child, frame), frame)
        elif kind == "for_range_loop" and (strings := listed_strings(field(node, "right"))):
            for string in strings:
                inner = Frame(frame.context, frame.first_line, frame)
                inner.variables[unwrap(field(node, "declarator")).name] = string
                self.evaluate(field(node, "body"), inner)
        else:
            inner = Frame(frame.context, frame.first_line, frame)
            inner.is_conditional |= kind == "if_statement" and node.children[1].type == "constexpr"
            if kind == "for_range_loop":
                inner.variables[unwrap(field(node, "declarator")).name] = None
            for child in node.named_children:
                if child.type == "ERROR" or (child.type == "comment" and text_of(child) == INCLUSION):
                    self.escape(*inner.visible().values())
                self.evaluate(child, inner)
        return None

    def _refuse_macro(self, value: Value, frame: Frame) -> None:
        """A macro from outside the tree may use any variable without naming it."""
        is_name = isinstance(value, Expression) and value.node.type == "identifier"
        name = value.name if isinstance(value, Call) else text_of(value.node) if isinstance(value, Expression) else ""
        if (is_name or isinstance(value, Call)) and name.isupper() and not _QUIET_MACRO.match(name):
            self.escape(*scopes_in(tuple(frame.visible().values())))

    def _declare(self, node: Node, written: Node, frame: Frame) -> None:
        declarator, initialiser = unwrap(written), field(written, "value")
        type_text = declared_type(node, declarator)
        value: Value = None
        if written.type == "function_declarator":
            # `class_<T> variable(module, name);` parses as a prototype.
            listed = field(written, "parameters") or written
            is_known = any(frame.holder(text_of(n)) or text_of(n) in self.globals for n in walk(listed))
            if is_known and (given := as_arguments(listed)):
                inner = Frame(frame.context, frame.first_line + row(listed), frame)
                value = self._invoke(type_text, self._arguments(given, inner), Expression(given, inner), True)
        elif initialiser and initialiser.type in ("argument_list", "initializer_list") and not declarator.marks:
            arguments = self._arguments(initialiser, frame)
            if len(arguments) == 1 and last_segment(type_text).name in ("auto", "string"):
                value = arguments[0]
            else:
                value = self._invoke(type_text, arguments, Expression(initialiser, frame), True)
        else:
            value = self.evaluate(initialiser, frame)
        if value is not None or written.type != "function_declarator":
            frame.variables[declarator.name] = value

    def _expression(self, node: Node, frame: Frame) -> Value:
        node = uncast(node)
        kind, at = node.type, Expression(node, frame)
        if (string := constant_string(node)) is not None:
            return string
        if kind in NAMES or kind == "field_expression":
            holder = frame.holder(text_of(node))
            if holder:
                return holder.variables[text_of(node)] or at
            return self.globals.get(place_of(node), at)
        if kind == "call_expression":
            return self._chain(node, frame)
        if kind == "compound_literal_expression" and field(node, "type") and field(node, "value"):
            arguments = self._arguments(parts(node)[-1], frame)
            return self._invoke(field_text(node, "type"), arguments, Expression(parts(node)[-1], frame), True)
        if kind == "assignment_expression":
            return self._assign(node, frame)
        if kind == "user_defined_literal" and text_of(node).endswith('"_a'):
            return Keyword(constant_string(parts(node)[0]))
        if kind == "lambda_expression" or kind.endswith(("_type", "type_descriptor", "specifier", "sizeof_expression")):
            return at
        values = tuple(self.evaluate(child, frame) for child in parts(node))
        if kind == "parameter_pack_expansion":
            return values[0] if values and isinstance(values[0], tuple) else None
        if kind == "concatenated_string" or (kind == "binary_expression" and field_text(node, "operator") == "+"):
            if all(isinstance(value, str) for value in values):
                return "".join(map(str, values))[:1000]
        elif kind == "pointer_expression" and scopes_in(values):
            return values[0]
        elif kind not in ("binary_expression", "unary_expression", "comma_expression", "fold_expression"):
            self.escape(*values)
        return at

    def _named(self, name: str, frame: Frame) -> Value:
        holder = frame.holder(name)
        return holder.variables[name] if holder else self.globals.get(name)

    def _arguments(self, listed: Node | None, frame: Frame) -> tuple[Value, ...]:
        values: list[Value] = []
        for child in listed.named_children if listed else ():
            if child.type != "comment":
                value = self.evaluate(child, frame)
                values += value if isinstance(value, tuple) and child.type.endswith("expansion") else [value]
        return tuple(values)

    def _assign(self, node: Node, frame: Frame) -> Value:
        left, right = field(node, "left"), field(node, "right")
        value = self.evaluate(right, frame)
        if not left or not right:
            return None
        if last_segment(text_of(left)).name == "self":
            return Expression(node, frame)
        holder = frame.holder(text_of(left))
        if left.type in ("call_expression", "user_defined_literal"):
            target = self.evaluate(left, frame)
            for binder in self.binders:
                if result := binder.assign(target, value, Expression(right, frame)):
                    return result
            self.escape(value, target)
        elif holder:
            earlier = holder.variables[text_of(left)]
            # The assignment may be in a branch that is not taken.
            is_certain = field_text(node, "operator") == "=" and (holder is frame or not isinstance(earlier, str))
            if isinstance(earlier, Scope) and not isinstance(value, Scope):
                # Whatever is added through this variable may go to either.
                self.escape(*([earlier] if holder is frame and not _is_null(value) else []))
                return value
            holder.variables[text_of(left)] = value if is_certain else None
        elif left.type in NAMES or left.type == "field_expression":
            if not _is_null(value):
                self.globals[place_of(left)] = value
                # A static member, which other code knows by its class.
                self.globals["::".join([*frame.context.scope[-1:], place_of(left)])] = value
            if left.type == "field_expression" and isinstance(value, Scope) and frame.context.source.grammar != "c":
                self.escape(value)
        else:
            self.escape(value)
        return value

    def _chain(self, node: Node, frame: Frame) -> Value:
        """`a(...).b(...).c(...)`, in a loop, because a chain may have thousands of links."""
        links: list[tuple[Node, Node]] = []
        first: Node | None = node
        while first and first.type == "call_expression" and (callee := field(first, "function")):
            if callee.type != "field_expression":
                break
            links.append((first, callee))
            first = field(callee, "argument")
        value = self._call(first, frame) if first and first.type == "call_expression" else self.evaluate(first, frame)
        for link, callee in reversed(links):
            listed = field(link, "arguments") or link
            written = Written(field_text(callee, "field"), frame.context)
            call = Call(
                last_segment(written.text).name, written, self._arguments(listed, frame), Expression(listed, frame)
            )
            if call.name in _CHANGES_A_STRING and (holder := frame.holder(field_text(callee, "argument"))):
                holder.variables[field_text(callee, "argument")] = None
            value = self._method(value, call)
        return value

    def _method(self, receiver: Value, call: Call) -> Value:
        for binder in self.binders:
            if result := binder.method(receiver, call):
                return result
        if call.name in _SAME_OBJECT_METHODS and not call.arguments:
            return receiver
        self.escape(receiver, *call.arguments)
        return None

    def _call(self, node: Node, frame: Frame) -> Value:
        callee, listed = field(node, "function"), field(node, "arguments") or node
        arguments = self._arguments(listed, frame)
        if callee and not frame.holder(last_segment(text_of(callee)).name) and not callee.type.endswith("expression"):
            return self._invoke(" ".join(text_of(callee).split()), arguments, Expression(listed, frame), False)
        function = self.evaluate(field(callee, "name") or callee, frame)
        if isinstance(function, Expression) and function.node.type == "lambda_expression":
            return self._run_lambda(function, arguments)
        if isinstance(function, Expression) and function.node.type in NAMES and function.frame is not frame:
            return self._invoke(text_of(function.node), arguments, Expression(listed, function.frame), False)
        self.escape(*arguments)
        if isinstance(function, Attribute):
            self.escape(function)
        # `overload_cast_<int>()(&f)`, the spelling for C++11.
        is_cast = isinstance(function, Call) and function.name.startswith("overload_cast")
        return replace(function, arguments=arguments) if isinstance(function, Call) and is_cast else None

    def _run_lambda(self, function: Expression, arguments: tuple[Value, ...]) -> Value:
        parameters = read_parameters(field(field(function.node, "declarator"), "parameters"))
        body = field(function.node, "body")
        if parameters is None or body is None or self._running.count(body) > 2:
            self.escape(function, *arguments)
            return None
        context = bind_templates(
            read_templates(field(function.node, "template_parameters")), (), function.frame.context
        )
        self._running.append(body)
        result = self._enter(body, Frame(context, function.frame.first_line, function.frame), parameters, arguments)
        self._running.pop()
        return result

    def _invoke(self, name: str, arguments: tuple[Value, ...], at: Expression, is_type: bool) -> Value:
        callee = without_local_aliases(Written(name, at.frame.context))
        call = Call(last_segment(callee.text).name, callee, arguments, at)
        for binder in self.binders:
            if result := binder.function(call):
                return result
        is_same = _SAME_OBJECT.fullmatch(callee.text.partition("<")[0].removeprefix("const "))
        # A cast to a function type picks an overload.
        if len(arguments) == 1 and is_same and call.name != "overload_cast" and "*)" not in callee.text:
            return arguments[0]
        if _HARMLESS.fullmatch(call.name):
            return call
        scopes = scopes_in(arguments)
        if scopes and self.focus and not any(is_within(self.focus, scope.module) for scope in scopes):
            self.table.unread.update(scope.module for scope in scopes)
            self.escape(*arguments)
            return None
        functions = [] if is_type else self._helpers(call, bool(scopes))
        if not functions:
            self.escape(*arguments)
            if not re.match("_?Py", call.name):
                given = [value.node for value in arguments if isinstance(value, Expression)]
                self.handed_on.update(place_of(field(node, "argument") or node) for node in given)
            return call
        types = template_arguments(last_segment(callee.text), callee.context)
        results = [self.run(function, arguments, types) for function in functions]
        return results[0] if len(results) == 1 or scopes_in(tuple(results[:1])) else None

    def _helpers(self, call: Call, takes_a_scope: bool) -> list[Found]:
        count, source = len(call.arguments), call.callee.context.source
        if not takes_a_scope:
            own = [entity.body for entity in source.outline.entities.get(call.name, ()) if entity.kind == "function"]
            may_bind = any(body and _MAY_BIND.search(source.code, body[0], body[1]) for body in own)
            has_lambda = any(isinstance(a, Expression) and a.node.type == "lambda_expression" for a in call.arguments)
            is_setup = _SETUP.search(call.name) and ("::" not in call.callee.text or not call.arguments)
            if not (may_bind or (own and has_lambda) or is_setup):
                return []
        functions = find_bodies(call.callee, count)
        fitting = [found for found in functions if len(found.entity.parameters or ()) == count] or functions
        return specialised(fitting, call.callee)

    def _escape_mentioned(self, node: Node, frame: Frame) -> None:
        names = {text_of(child) for child in walk(node) if child.type.endswith("identifier")}
        self.escape(*scopes_in(tuple(self._named(name, frame) for name in names)))


def _is_null(value: Value) -> bool:
    return isinstance(value, Expression) and value.node.type == "null"


def _is_statement(node: Node) -> bool:
    return node.type.endswith(("statement", "declaration", "_clause", "_loop", "type_definition"))
