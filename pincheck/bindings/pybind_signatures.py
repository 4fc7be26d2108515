"""The signature of one `def` of pybind11 or nanobind."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from pincheck.bindings.cpp.callees import Callee, Result, callee_of, result_of
from pincheck.bindings.cpp.entities import Variable
from pincheck.bindings.cpp.lookup import Written, find_value, members, resolve, without_local_aliases
from pincheck.bindings.cpp.names import last_segment
from pincheck.bindings.cpp.operands import NAMES, is_fixed
from pincheck.bindings.cpp.values import Call, Expression, Keyword, Value
from pincheck.bindings.syntax import text_of
from pincheck.model.signature import Kind, Parameter, Signature

_NOT_A_KEYWORD = re.compile(
    r"(?i).*(doc|help|descr|comment|polic|guard|release_gil|keep_alive|operator|prepend|sig\b|lock_self|is_final|for_[gs]etter)"
    r"|(\w+::)+(name|scope|sibling|is_method|is_setter|never_destruct)\b"
)
_VARIADIC = {"args": Kind.VAR_POSITIONAL, "kwargs": Kind.VAR_KEYWORD}


class Overload(Struct, frozen=True):
    call: Call
    function: Value
    extras: tuple[Value, ...]
    takes_self: bool
    owner: Written | None = None
    """The class, for a constructor."""


def signature_of(overload: Overload, class_of: Callable[[Result], str]) -> Signature | None:
    if not is_fixed(overload.call.at.node):
        return None
    callee = _constructor(overload) if overload.owner else callee_of(overload.function)
    variables = callee.parameters[overload.takes_self and not callee.is_method :] if callee else None
    if callee and callee.is_method and not overload.takes_self:
        variables = (Variable("", "self"), *callee.parameters)
    if variables and any("..." in variable.type for variable in variables):
        variables = None
    parameters = _parameters(variables, overload.extras)
    if parameters is None:
        return None
    result = result_of(callee) if callee and not overload.owner else None
    return Signature(parameters, class_of(result) if result else "", overload.call.span)


def _constructor(overload: Overload) -> Callee | None:
    made = overload.function
    if not isinstance(made, Call):
        return None
    if made.arguments:
        return callee_of(made.arguments[0])
    types = last_segment(made.callee.text).arguments or ()
    owner = resolve(overload.owner) if overload.owner and types and not _keywords(overload.extras) else None
    declared = [found.entity.parameters or () for found in (members(owner, owner.name, ("function",)) if owner else ())]
    wanted = [last_segment(text).name for text in types]
    alike = [listed for listed in declared if [last_segment(v.type).name for v in listed[: len(types)]] == wanted]
    names = [variable.name for variable in alike[0]] if alike else [""] * len(types)
    return Callee(tuple(map(Variable, types, names)), made.callee.context)


def _keywords(extras: Sequence[Value]) -> list[Keyword]:
    return [extra for extra in extras if isinstance(extra, Keyword)]


def _parameters(variables: Sequence[Variable] | None, extras: Sequence[Value]) -> tuple[Parameter, ...] | None:
    """Only annotations give names. Both libraries refuse to compile unless all parameters have one, or none has."""
    keywords = _keywords(extras)
    plain = [variable for variable in variables or () if not _variadic(variable)]
    is_complete = variables is not None and len(keywords) in (len(variables), len(plain))
    if not is_complete and any(map(_may_be_a_keyword, extras)):
        return None
    if variables is None:
        variables = [Variable("")] * len(keywords)
        # nanobind annotates `args` and `kwargs` too, and only their types tell them apart.
        if not keywords or keywords[-1].name in _VARIADIC:
            return None
    elif keywords and not is_complete:
        return None
    annotates_all = len(keywords) == len(variables)
    marks = _marks(extras)
    parameters: list[Parameter] = []
    position, after_star = 0, False
    for variable in variables:
        variadic = _variadic(variable)
        keyword = Keyword(None)
        if keywords and (annotates_all or not variadic):
            keyword, position = keywords[position], position + 1
        if variadic:
            after_star = True
            parameters.append(Parameter(keyword.name or last_segment(variable.type).name, variadic))
            continue
        kind = Kind.EITHER
        if not keyword.name or position <= marks.get("pos_only", 0):
            kind = Kind.POSITIONAL_ONLY
        elif after_star or position > marks.get("kw_only", position):
            kind = Kind.KEYWORD_ONLY
        hint = "" if variable.name == keyword.name else variable.name
        parameters.append(Parameter(keyword.name or None, kind, keyword.default, hint, variable.type))
    return tuple(parameters)


def _variadic(variable: Variable) -> Kind | None:
    return _VARIADIC.get(last_segment(variable.type).name)


def _marks(extras: Sequence[Value]) -> dict[str, int]:
    """How many annotations come before `kw_only` and `pos_only`."""
    return {extra.name: len(_keywords(extras[:index])) for index, extra in enumerate(extras) if isinstance(extra, Call)}


def _may_be_a_keyword(extra: Value) -> bool:
    if isinstance(extra, Call):
        return extra.name not in ("kw_only", "pos_only") and not _NOT_A_KEYWORD.match(extra.callee.text)
    if not isinstance(extra, Expression):
        return not isinstance(extra, str | Keyword)
    text, context = text_of(extra.node), extra.frame.context
    if _NOT_A_KEYWORD.match(text) or extra.node.type.endswith(("string", "string_literal")):
        return False
    found = find_value(Written(text, context), ("variable",)) if extra.node.type in NAMES else []
    if not found:
        return True
    entity, source = found[0].entity, found[0].context.source
    initialiser = source.code[entity.body[0] : entity.body[1]].decode("utf-8", "replace") if entity.body else ""
    written = without_local_aliases(Written(entity.type, found[0].context)).text
    return not (re.search(r"char|string|policy", written) or re.match(r'"[^"]*"(?!_a)|[\w:]*policy', initialiser))
