"""The parameters of a C API function, from the code that parses its arguments. Docstrings are not evidence."""

import re
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from pincheck.bindings.capi_fastcall import fast_parameters
from pincheck.bindings.capi_locals import Body, read_bodies
from pincheck.bindings.cpp.lookup import Written
from pincheck.bindings.cpp.operands import is_fixed, literal_of
from pincheck.bindings.cpp.tables import bare, initial_value, is_null, string_of
from pincheck.bindings.cpp.values import Expression
from pincheck.bindings.syntax import field, field_text, parts, text_of
from pincheck.model.signature import Kind, Parameter, Signature

MOST_FORWARDS = 3
MOST_PARSES = 16
_UNIT = re.compile(r"O[!&]|e[st]#?|[szyuZw][#*]|[A-Za-z]|[|$()]")
_NUMBERED_FLAGS = {"1": "METH_VARARGS", "3": "METH_VARARGS | METH_KEYWORDS"}
_FLAGS = re.compile(r"(METH_[A-Z]+|[\s|()])+")


def callable_signatures(name: Expression, function: Expression | None, flags: str) -> tuple[Signature, ...]:
    flags = _NUMBERED_FLAGS.get(flags, flags)
    if not _FLAGS.fullmatch(flags):
        return ()
    bodies = _bodies_of(function)
    span = bodies[0].span if bodies else name.frame.span(name.node)
    if "METH_NOARGS" in flags:
        return (Signature((), span=span),)
    if "METH_O" in flags:
        hint = "".join(bodies[0].parameters[1:2]) if len(bodies) == 1 else ""
        return (Signature((Parameter(None, Kind.POSITIONAL_ONLY, hint=hint),), span=span),)
    if "METH_METHOD" in flags:
        return ()
    if "METH_FASTCALL" in flags:
        lists = [(fast_parameters(body, "METH_KEYWORDS" in flags), body.span) for body in bodies]
        return all_known(() if listed is None else (Signature(listed, span=at),) for listed, at in lists)
    return all_known(_parsed(body, body.parameters[1 : 2 + ("METH_KEYWORDS" in flags)]) for body in bodies)


def constructor_signatures(new: Expression | None, init: Expression | None) -> tuple[Signature, ...]:
    """Both slots get the arguments, so what either of them requires is required."""
    for function in (init, new):
        if signatures := all_known(_parsed(body, body.parameters[1:3]) for body in _bodies_of(function)):
            return signatures
    return ()


def all_known(alternatives: Iterable[tuple[Signature, ...]]) -> tuple[Signature, ...]:
    """The signatures of all the alternatives, or none if one of them has none."""
    each = list(alternatives)
    distinct = {signature.parameters: signature for found in reversed(each) for signature in reversed(found)}
    return tuple(reversed(distinct.values())) if all(each) else ()


def _bodies_of(function: Expression | None) -> list[Body]:
    return read_bodies(Written(text_of(bare(function.node)), function.frame.context)) if function else []


def _parsed(body: Body, inputs: Sequence[str], forwards: int = 0) -> tuple[Signature, ...]:
    """`inputs` are the tuple's variable and the dict's. Any other use of them may accept other calls."""
    if not inputs or not inputs[0]:
        return ()
    calls = [call for call in body.calls if inputs[0] in map(text_of, parts(field(call, "arguments")))]
    passed = [text_of(argument) for call in calls for argument in parts(field(call, "arguments"))]
    if not 0 < len(calls) <= MOST_PARSES or any(body.count_uses(name) != passed.count(name) for name in inputs):
        return ()
    return all_known(_of_call(call, body, inputs, forwards) for call in calls)


def _of_call(call: Node, body: Body, inputs: Sequence[str], forwards: int) -> tuple[Signature, ...]:
    callee, arguments = field_text(call, "function"), parts(field(call, "arguments"))
    parameters = _parameters(callee, arguments, body) if is_fixed(field(call, "arguments") or call) else None
    if parameters is not None:
        return (Signature(parameters, span=body.span),)
    alternatives = []
    for target in read_bodies(Written(callee, body.frame.context), len(arguments)) if forwards < MOST_FORWARDS else ():
        given = dict(zip(target.parameters, arguments, strict=False))
        for name, node in given.items():
            # The format or the keywords may be the caller's.
            if not re.search(rf"\b{re.escape(name)}\s*=(?!=)", target.text):
                target.frame.variables[name] = Expression(node, body.frame)
        renamed = [name for outer in inputs for name, node in given.items() if text_of(node) == outer]
        alternatives.append(_parsed(target, renamed, forwards + 1))
    return all_known(alternatives)


def _parameters(callee: str, arguments: list[Node], body: Body) -> tuple[Parameter, ...] | None:
    if callee == "PyArg_UnpackTuple" and len(arguments) >= 4:
        least, most = (literal_of(node) or "" for node in arguments[2:4])
        if not (least.isdigit() and most.isdigit() and int(least) <= int(most) == len(arguments) - 4):
            return None
        return _from_format("O" * int(least) + "|" + "O" * (int(most) - int(least)), None, arguments[4:], body)
    if callee == "PyArg_ParseTuple" and len(arguments) >= 2:
        return _from_format(string_of(Expression(arguments[1], body.frame)), None, arguments[2:], body)
    if callee != "PyArg_ParseTupleAndKeywords" or len(arguments) < 4:
        return None
    listed = initial_value(Expression(arguments[3], body.frame))
    if not listed or listed.node.type != "initializer_list" or not is_fixed(listed.node):
        return None
    names = [string_of(Expression(item, listed.frame)) for item in parts(listed.node) if not is_null(item)]
    if None in names:
        return None
    return _from_format(string_of(Expression(arguments[2], body.frame)), names, arguments[4:], body)


def _from_format(
    text: str | None, names: Sequence[str | None] | None, targets: list[Node], body: Body
) -> tuple[Parameter, ...] | None:
    units = re.split("[:;]", text or "")[0]
    if text is None or _UNIT.sub("", units):
        return None
    parameters: list[Parameter] = []
    is_optional, kind, depth, used = False, Kind.EITHER, 0, 0
    for unit in _UNIT.findall(units):
        if unit in "|$":
            is_optional, kind = is_optional or unit == "|", Kind.KEYWORD_ONLY if unit == "$" else kind
            continue
        if not depth:
            # A type, converter or encoding comes before the variable.
            index = used + (unit[-1] in "!&" or unit[0] == "e")
            variable = text_of(bare(targets[index])) if index < len(targets) and unit != "(" else ""
            name = names[len(parameters)] if names and len(parameters) < len(names) else None
            default = body.default_of(variable, unit) if is_optional else None
            hint = variable if variable.isidentifier() and variable != name else ""
            own_kind = kind if name else Kind.POSITIONAL_ONLY
            parameters.append(Parameter(name or None, own_kind, default, hint, body.type_of(variable)))
        depth += (unit == "(") - (unit == ")")
        used += 0 if unit in "()" else len(unit.rstrip("*"))
    if names is not None and len(names) == sum(parameter.default is None for parameter in parameters):
        # Python never reaches optional units that have no keyword.
        del parameters[len(names) :]
    return tuple(parameters) if names is None or len(names) == len(parameters) else None
