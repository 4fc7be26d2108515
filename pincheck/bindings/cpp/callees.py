"""The parameters and result of whatever is bound: a lambda, a pointer, a cast or a function object."""

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from pincheck.bindings.cpp.entities import Variable, declared_type, read_parameters, read_templates, unwrap
from pincheck.bindings.cpp.lookup import (
    Context,
    Found,
    Type,
    Written,
    bind_templates,
    find_value,
    members,
    resolve,
    template_arguments,
)
from pincheck.bindings.cpp.names import last_segment
from pincheck.bindings.cpp.operands import NAMES, uncast
from pincheck.bindings.cpp.prepare import MEMBER_POINTER
from pincheck.bindings.cpp.values import Call, Expression, Value
from pincheck.bindings.syntax import field, field_text, parts, text_of, walk

MOST_NESTED = 6
_POINTERS = ("unique_ptr", "shared_ptr", "ref", "reference_wrapper", "intrusive_ptr")
_MAKERS = ("make_unique", "make_shared")


class Callee(Struct, frozen=True):
    parameters: tuple[Variable, ...]
    context: Context
    is_method: bool = False
    """Whether `self` is implicit, and so not among the parameters."""
    result: str = ""
    body: Node | None = None
    """Where the result has to be deduced."""


class Result(Struct, frozen=True):
    type: Type
    is_exact: bool
    """False for a pointer or reference, which may lead to a subclass."""


def callee_of(value: Value) -> Callee | None:
    if isinstance(value, Call):
        return _made(value)
    if not isinstance(value, Expression):
        return None
    node, context = uncast(value.node), value.frame.context
    while node.type in ("pointer_expression", "unary_expression") and (operand := field(node, "argument")):
        node = uncast(operand)
    if node.type == "lambda_expression":
        return _lambda(node, context)
    if node.type == "cast_expression":
        return _cast(field(node, "type"), field(node, "value"), context)
    return _declared(Written(text_of(node), context)) if node.type in NAMES else None


def result_of(callee: Callee, depth: int = 0) -> Result | None:
    if last_segment(callee.result).name not in ("", "auto"):
        return _of_type(Written(callee.result, callee.context))
    if not callee.body or depth > MOST_NESTED:
        return None
    statements = [node for node in walk(callee.body, ("lambda_expression",)) if node.type == "return_statement"]
    # Every `return` of a lambda has one type, so any that can be worked out will do.
    results = [_of_expression(node, callee, depth + 1) for statement in statements[:4] for node in parts(statement)]
    known = [result for result in results if result]
    return known[0] if len({result.type.key for result in known}) == 1 else None


def field_type(value: Value) -> Result | None:
    """Of the member in `&Class::member`."""
    if not isinstance(value, Expression):
        return None
    found = find_value(Written(text_of(value.node).lstrip("& "), value.frame.context), ("variable",))
    return _of_type(Written(found[0].entity.type, found[0].context)) if len(found) == 1 else None


def _lambda(node: Node, context: Context) -> Callee | None:
    declarator = unwrap(field(node, "declarator"))
    parameters = read_parameters(field(declarator.function, "parameters"))
    context = bind_templates(read_templates(field(node, "template_parameters")), (), context)
    result = declared_type(node, declarator)
    return None if parameters is None else Callee(parameters, context, False, result, field(node, "body"))


def _cast(descriptor: Node | None, operand: Node | None, context: Context) -> Callee | None:
    declarator = unwrap(field(descriptor, "declarator"))
    parameters = read_parameters(field(declarator.function, "parameters"))
    if not descriptor or not declarator.function or parameters is None:
        return None
    is_method = field_text(declarator.function, "declarator") == MEMBER_POINTER
    named = _declared(Written(text_of(operand).lstrip("&( ").rstrip(") "), context), parameters)
    if named:
        parameters = _with_names(parameters, named.parameters)
    return Callee(parameters, context, is_method, declared_type(descriptor, declarator))


def _with_names(parameters: tuple[Variable, ...], named: tuple[Variable, ...]) -> tuple[Variable, ...]:
    return tuple(replace(own, name=own.name or other.name) for own, other in zip(parameters, named, strict=True))


def _made(call: Call) -> Callee | None:
    operand, context = call.argument(0), call.callee.context
    if call.name.startswith("overload_cast"):
        types = tuple(Variable(text) for text in last_segment(call.callee.text).arguments or ())
        if not isinstance(operand, Expression):
            return None
        return _declared(Written(text_of(operand.node).lstrip("& "), operand.frame.context), types)
    if call.name == "static_cast" and call.at.node.parent:
        listed = parts(field(field(call.at.node.parent, "function"), "arguments"))
        return _cast(listed[0], operand.node if isinstance(operand, Expression) else None, context) if listed else None
    if call.name in ("vectorize", "method_adaptor", "cpp_function") and len(call.arguments) == 1:
        return callee_of(operand)
    functor = resolve(call.callee)
    operators = members(functor, "operator()", ("function",)) if functor else []
    callee = _agreed(operators, ())
    return replace(callee, is_method=False) if callee else None


def _declared(written: Written, types: tuple[Variable, ...] | None = None) -> Callee | None:
    functions = find_value(written, ("function",))
    if any(found.entity.is_method or not found.entity.body for found in functions):
        # An out-of-line definition does not say whether it is static.
        functions = [
            f for f in functions if f.entity.is_method or not f.entity.body or not f.context.owner
        ] or functions
    if types is not None:
        functions = [found for found in functions if len(found.entity.parameters or ()) == len(types)]
        exact = [found for found in functions if _type_names(found.entity.parameters or ()) == _type_names(types)]
        functions = exact or functions
    return _agreed(functions, template_arguments(last_segment(written.text), written.context))


def _type_names(parameters: tuple[Variable, ...]) -> list[str]:
    return [last_segment(parameter.type).name for parameter in parameters]


def _agreed(functions: list[Found], types: tuple[Written, ...]) -> Callee | None:
    """What all the candidates have in common, if that includes the count of their parameters."""
    entities = [found.entity for found in functions]
    lists = [entity.parameters for entity in entities if entity.parameters is not None]
    if not lists or len(lists) < len(entities) or len({(len(e.parameters or ()), e.is_method) for e in entities}) > 1:
        return None
    parameters = []
    for column in zip(*lists, strict=True):
        names = {parameter.name for parameter in column} - {""}
        parameters.append(replace(column[0], name=names.pop() if len(names) == 1 else ""))
    first, body = functions[0], None
    if first.entity.body and last_segment(first.entity.type).name == "auto" and len(functions) == 1:
        body = (first.context.source.parse_body(first.entity.body, True) or (None,))[0]
    result = first.entity.type if len({last_segment(entity.type) for entity in entities}) == 1 else "void"
    context = bind_templates(first.entity.templates, types, first.context)
    return Callee(tuple(parameters), context, first.entity.is_method, result, body)


def _of_type(written: Written) -> Result | None:
    resolved = resolve(written)
    if resolved and resolved.name in _POINTERS and resolved.arguments:
        pointee = resolve(resolved.arguments[0])
        return Result(pointee, False) if pointee else None
    return Result(resolved, not written.text.endswith(("*", "&"))) if resolved else None


def _of_expression(node: Node | None, within: Callee, depth: int) -> Result | None:
    if node is None or depth > MOST_NESTED:
        return None
    context = within.context
    if node.type in ("new_expression", "compound_literal_expression", "cast_expression"):
        return _of_type(Written(field_text(node, "type"), context))
    if node.type in ("parenthesized_expression", "pointer_expression"):
        inner = _of_expression(parts(node)[-1] if parts(node) else None, within, depth + 1)
        return inner and replace(inner, is_exact=inner.is_exact and node.type == "parenthesized_expression")
    if node.type == "identifier":
        return _of_variable(text_of(node), within, depth)
    if node.type == "field_expression":
        owner = _of_expression(field(node, "argument"), within, depth + 1)
        found = members(owner.type, field_text(node, "field"), ("variable",)) if owner else []
        return _of_type(Written(found[0].entity.type, found[0].context)) if found else None
    return _of_call(node, within, depth) if node.type == "call_expression" else None


def _of_variable(name: str, within: Callee, depth: int) -> Result | None:
    declared = [
        (node, written)
        for node in (walk(within.body, ("lambda_expression",)) if within.body else ())
        if node.type == "declaration"
        for written in node.children_by_field_name("declarator")
        if unwrap(written).name == name
    ]
    if not declared:
        types = [parameter.type for parameter in within.parameters if parameter.name == name]
        return _of_type(Written(types[0], within.context)) if types else None
    node, written = declared[0]
    if len(declared) > 1:
        return None
    if field_text(node, "type") == "auto":
        return _of_expression(field(written, "value"), within, depth + 1)
    return _of_type(Written(declared_type(node, unwrap(written)), within.context))


def _of_call(node: Node, within: Callee, depth: int) -> Result | None:
    function, arguments = field(node, "function"), parts(field(node, "arguments"))
    written = Written(text_of(function), within.context)
    if function and function.type == "field_expression":
        written = Written(field_text(function, "field"), within.context)
        owner = _of_expression(field(function, "argument"), within, depth + 1)
        functions = members(owner.type, last_segment(written.text).name, ("function",)) if owner else []
        if not functions and written.text in ("release", "get") and field_text(function, "operator") == ".":
            return owner if owner and owner.type.record else None
    elif last_segment(written.text).name in _MAKERS:
        return next(map(_of_type, template_arguments(last_segment(written.text), within.context)), None)
    elif written.text == "std::move" and arguments:
        return _of_expression(arguments[0], within, depth + 1)
    else:
        made = _of_type(written)
        if made and made.type.record:
            return made
        functions = find_value(written, ("function",))
    types = template_arguments(last_segment(written.text), within.context)
    callees = [_agreed([found], types) for found in functions[:6]]
    results = [result_of(callee, depth + 1) if callee else None for callee in callees]
    return results[0] if len({result and result.type.key for result in results}) == 1 else None
