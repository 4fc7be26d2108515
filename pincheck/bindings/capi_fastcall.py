"""`METH_FASTCALL` functions, which count their arguments and compare their keywords by hand."""

import re

from tree_sitter import Node

from pincheck.bindings.capi_locals import Body
from pincheck.bindings.cpp.operands import constant_string, is_fixed, literal_of, uncast
from pincheck.bindings.cpp.tables import bare, fields_of, initial_value, is_null, string_of
from pincheck.bindings.cpp.values import Expression
from pincheck.bindings.syntax import field, field_text, parts, text_of
from pincheck.model.signature import Kind, Parameter

MOST_PARAMETERS = 64
_COMPARES = ("strcmp", "PyUnicode_CompareWithASCIIString", "PyUnicode_EqualToUTF8", "_PyUnicode_EqualToASCIIString")
_REFUSES = re.compile(r"\{\s*PyErr_\w+\s*\(\s*PyExc_TypeError")


def fast_parameters(body: Body, takes_keywords: bool) -> tuple[Parameter, ...] | None:
    if len(body.parameters) < 3 + takes_keywords:
        return None
    for call in body.calls:
        if field_text(call, "function") == "_PyArg_UnpackKeywords":
            return _argument_clinic(body, parts(field(call, "arguments")))
        if field_text(call, "function").endswith("parse_arguments") and is_fixed(field(call, "arguments") or call):
            return _triples(body, parts(field(call, "arguments")))
    least, most = _bounds(body)
    if most is None or not least <= most <= MOST_PARAMETERS:
        return None
    variables = [_variable(body, index) for index in range(most)]
    names: list[str | None] = [None] * most
    if takes_keywords:
        branches = _keyword_branches(body)
        # With keywords, the order of the comparisons has to be shown to be that of the positions.
        if len(branches) != most or not all(variables):
            return None
        if not all(re.search(rf"\b{v}\b", text) for v, text in zip(variables, branches.values(), strict=True)):
            return None
        names = list(branches)
    return tuple(
        Parameter(
            name,
            Kind.EITHER if name else Kind.POSITIONAL_ONLY,
            None if index < least else body.default_of(variable),
            "" if variable == name else variable,
            body.type_of(variable),
        )
        for index, (name, variable) in enumerate(zip(names, variables, strict=True))
    )


def _bounds(body: Body) -> tuple[int, int | None]:
    """From the tests of the count that end in a TypeError, and are not inside another statement."""
    count, keywords = body.parameters[2], "".join(body.parameters[3:4])
    least, most = 0, None
    for node in parts(body.nodes[0]):
        if node.type != "if_statement":
            continue
        condition = re.sub(r"[\s()]", "", field_text(node, "condition"))
        if clinic := re.fullmatch(rf'!_PyArg_CheckPositional"\w+",{count},(\d{{1,3}}),(\d{{1,3}})', condition):
            return int(clinic[1]), int(clinic[2])
        if not _REFUSES.match(field_text(node, "consequence")):
            continue
        for test in condition.split("||"):
            if found := re.fullmatch(rf"{count}(<|>|!=|>=)(\d{{1,3}})(&&(?:!{keywords}|{keywords}==NULL))?", test):
                sign, limit = found[1], int(found[2])
                least = limit if sign in ("<", "!=") else least
                most = limit - (sign == ">=") if sign != "<" and not found[3] else most
    return least, most


def _variable(body: Body, index: int) -> str:
    """The local variable that an argument is converted into."""
    argument = rf"\b{re.escape(body.parameters[1])}\s*\[\s*{index}\s*\]"
    names = re.findall(rf"(\w+)\s*=\s*[^;={{}}]{{0,80}}{argument}", body.text)
    return "".join(names[:1])


def _keyword_branches(body: Body) -> dict[str, str]:
    branches = {}
    for node in body.nodes:
        condition = field(node, "condition") if node.type == "if_statement" else None
        compared = re.match(rf'[(!\s]*(?:{"|".join(_COMPARES)})\s*\(\s*\w+\s*,\s*"(\w+)"[^|&]*$', text_of(condition))
        if compared:
            branches[compared[1]] = field_text(node, "consequence")
    return branches


def _triples(body: Body, arguments: list[Node]) -> tuple[Parameter, ...] | None:
    """A parser that takes a name, a converter and a variable for each parameter, and marks names as formats do."""
    texts = [text_of(node) for node in arguments]
    if body.count_uses(body.parameters[1]) != 1 or body.parameters[1] not in texts:
        return None
    # The count and the keywords follow the arguments.
    arguments = arguments[texts.index(body.parameters[1]) + 3 :]
    flat = [item for node in arguments for item in (parts(node) if node.type == "initializer_list" else [node])]
    parameters = []
    for name, variable in zip(flat[::3], flat[2::3], strict=False):
        if is_null(name):
            break
        marked = re.fullmatch(r"([|$]?)(\w*)", constant_string(name) or ("" if text_of(name) == '""' else "?"))
        if not marked:
            return None
        kind = Kind.KEYWORD_ONLY if marked[1] == "$" else Kind.EITHER if marked[2] else Kind.POSITIONAL_ONLY
        default = body.default_of(text_of(bare(variable))) if marked[1] else None
        parameters.append(Parameter(marked[2] or None, kind, default))
    return None if len(flat) % 3 else tuple(parameters)


def _argument_clinic(body: Body, arguments: list[Node]) -> tuple[Parameter, ...] | None:
    if len(arguments) not in (9, 10):
        return None
    counts = [literal_of(node) or "" for node in arguments[5:-1]]
    parser = fields_of(Expression(arguments[4], body.frame), ("format", "keywords"))
    listed = initial_value(parser.values.get("keywords"))
    if not listed or not all(map(str.isdigit, counts)) or counts[3:] == ["1"]:
        return None
    least, most, least_keywords = map(int, counts[:3])
    names = [string_of(Expression(uncast(item), listed.frame)) for item in parts(listed.node) if not is_null(item)]
    if None in names:
        return None
    return tuple(
        Parameter(
            name or None,
            Kind.KEYWORD_ONLY if index >= most else Kind.EITHER if name else Kind.POSITIONAL_ONLY,
            None if index < least or most <= index < most + least_keywords else body.default_of(name or ""),
        )
        for index, name in enumerate(names)
    )
