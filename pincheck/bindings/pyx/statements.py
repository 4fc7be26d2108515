"""What the statements of one Cython file define. Names are as the file writes them."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from pincheck.bindings.literals import string_value
from pincheck.bindings.pyx.functions import declared_name, dotted, innermost, kind_of, literal, signature_of, type_name
from pincheck.bindings.pyx.parsing import CONSTANT, INCLUDE, parse
from pincheck.model.definition import Definition, DefinitionKind
from pincheck.model.span import Span

_TRANSPARENT = re.compile(
    r"cython\.(?!dataclass).*|staticmethod|classmethod|(\w+\.)?(abstractmethod|final|override|total_ordering|set_module)"
)
_PROPERTY = re.compile(r"(\w+\.)?(cached_)?property|\w+\.(setter|getter|deleter)")
_DYNAMIC = re.compile(r"\b(?:globals|vars|locals)\(\s*\)|sys\.modules\[\s*__name__|^exec\b", re.M)
_BLOCKS = ("stats", "body", "if_clauses", "else_clause", "except_clauses", "finally_clause", "cases")


class Statement(Struct, frozen=True, array_like=True):
    action: Literal["define", "import", "cimport", "include", "constant", "open"]
    name: str
    """Dotted inside a class. For `include` and `open`, the class or nothing."""
    definition: Definition = Definition("constant")
    """For an import its `type` is the target, with leading dots. For an include it is the file."""


def read_statements(text: str, path: str) -> list[Statement]:
    bodies = list(parse(text, ".pxd" in path))
    statements = [Statement("open", "")] if bodies[0] is None or _DYNAMIC.search(text) else []
    statements += [Statement("define", "__all__")] if "__all__." in text else []
    for names in re.findall(r"^[ \t]+global[ \t]+([\w, \t]+)", text, re.M):
        statements += [Statement("define", name) for name in re.findall(r"\w+", names)]
    stack = [(body, "") for body in reversed(bodies) if body is not None]
    while stack:
        node, owner = stack.pop()
        kind = kind_of(node)
        statements += _read(node, owner, Span(path, node.pos[1]))
        if kind in ("CClassDefNode", "PyClassDefNode"):
            owner += f"{_class_name(node)}."
        elif kind in ("DefNode", "CFuncDefNode", "PropertyNode", "CppClassNode"):
            continue
        for block in reversed(_BLOCKS):
            inside = getattr(node, block, None) or []
            stack += [(child, owner) for child in reversed(inside if isinstance(inside, list) else [inside])]
    return statements


def _class_name(node: Any) -> str:
    return str(getattr(node, "class_name", None) or node.name)


def _read(node: Any, owner: str, span: Span) -> Iterator[Statement]:
    kind = kind_of(node)
    if kind == "DefNode":
        returns = dotted(getattr(node.return_type_annotation, "expr", None)) * (not node.is_async_def)
        yield _function(str(node.name), node, node, returns, owner, span)
    elif kind in ("CFuncDefNode", "CVarDefNode"):
        yield from _c_declarations(node, owner, span)
    elif kind in ("CClassDefNode", "PyClassDefNode"):
        yield from _class(node, owner, span)
    elif kind == "PropertyNode":
        yield Statement("define", owner + node.name, Definition("property", span=span))
    elif kind == "CEnumDefNode" and node.create_wrapper:
        yield from _enum(node, span)
    elif kind in ("FromImportStatNode", "FromCImportStatNode", "CImportStatNode"):
        yield from _imports(node, owner, span)
    elif kind == "SingleAssignmentNode" and kind_of(node.lhs) == "NameNode":
        yield _assignment(str(node.lhs.name), node.rhs, owner, span)
    else:
        targets = [getattr(node, "lhs", None), getattr(node, "target", None), *getattr(node, "lhs_list", ())]
        if kind == "ExprStatNode" and getattr(node.expr, "annotation", None):
            targets.append(node.expr)
        while targets:
            target = targets.pop()
            targets += getattr(target, "args", None) or ()
            if name := dotted(target):
                yield Statement("define", owner + name, Definition("constant", span=span))


def _decorators(node: Any) -> list[str]:
    written = [item.decorator for item in getattr(node, "decorators", None) or ()]
    return [dotted(getattr(decorator, "function", decorator)) for decorator in written]


def _function(name: str, node: Any, declarator: Any, returns: str, owner: str, span: Span) -> Statement:
    decorators = _decorators(node)
    if owner and any(map(_PROPERTY.fullmatch, decorators)):
        return Statement("define", owner + name, Definition("property", type=returns, span=span))
    if not all(map(_TRANSPARENT.fullmatch, decorators)):
        return Statement("define", owner + name, Definition("constant", span=span))
    is_static = "staticmethod" in decorators
    kind: DefinitionKind = (
        "function" if not owner else "static" if is_static or "classmethod" in decorators else "method"
    )
    signature = signature_of(declarator, bool(owner) and not is_static, returns, span)
    return Statement("define", owner + name, Definition(kind, (signature,), span=span))


def _c_declarations(node: Any, owner: str, span: Span) -> Iterator[Statement]:
    for declarator in getattr(node, "declarators", None) or [node.declarator]:
        name, function = declared_name(declarator), innermost(declarator, "CFuncDeclaratorNode")
        if function and node.overridable:
            # A prototype's defaults are only stars, unless it is extern and has no other definition.
            if kind_of(node) == "CFuncDefNode" or node.visibility == "extern":
                yield _function(name, node, function, type_name(node.base_type), owner, span)
        elif owner and name == "__dict__":
            yield Statement("open", owner[:-1])
        elif owner and not function and node.visibility in ("public", "readonly"):
            yield Statement("define", owner + name, Definition("property", type=type_name(node.base_type), span=span))


def _class(node: Any, owner: str, span: Span) -> Iterator[Statement]:
    name = owner + _class_name(node)
    if getattr(node, "visibility", "") == "extern" or node.body is None:
        return
    bases = tuple(dotted(base) for base in getattr(node.bases, "args", ()))
    yield Statement("define", name, Definition("class", bases=bases, span=span))
    if kind_of(node) == "PyClassDefNode":
        # Any code may set attributes on it and on its instances.
        yield Statement("open", name)
    # The parser gives every Python class with bases a node that works out its metaclass.
    metaclass = kind_of(getattr(node, "metaclass", None)) not in ("NoneType", "PyClassMetaclassNode")
    if metaclass or getattr(node, "mkw", None) or not all(map(_TRANSPARENT.fullmatch, _decorators(node))):
        yield Statement("open", name)
        yield Statement("define", name + ".__init__")


def _enum(node: Any, span: Span) -> Iterator[Statement]:
    if node.name:
        base = "enum.IntEnum" if node.scoped else "enum.IntFlag"
        yield Statement("define", str(node.name), Definition("enum", bases=(base,), span=span))
    for item in node.items or ():
        constant = Definition("constant", type=str(node.name or ""), value=literal(item.value), span=span)
        # The members of a plain enum are module globals too.
        for name in [f"{node.name}.{item.name}"] * bool(node.name) + [str(item.name)] * (not node.scoped):
            yield Statement("define", name, constant)


def _imports(node: Any, owner: str, span: Span) -> Iterator[Statement]:
    if kind_of(node) == "CImportStatNode":
        root = str(node.module_name if node.as_name else node.module_name.partition(".")[0])
        yield Statement("cimport", str(node.as_name or root), Definition("alias", type=root))
        return
    if kind_of(node) == "FromCImportStatNode":
        module = "." * (node.relative_level or 0) + node.module_name
        pairs = [(item[1], item[2] or item[1]) for item in node.imported_names]
    else:
        module = "." * max(node.module.level or 0, 0) + node.module.module_name.value
        pairs = [(name, target.name) for name, target in node.items]
    for name, local in pairs:
        target = Definition("alias", type=f"{module}{'' if module.endswith('.') else '.'}{name}", span=span)
        if kind_of(node) == "FromCImportStatNode":
            yield Statement("cimport", str(local), target)
        else:
            yield Statement("open", owner[:-1]) if name == "*" else Statement("import", owner + local, target)


def _assignment(name: str, value: Any, owner: str, span: Span) -> Statement:
    if name == INCLUDE:
        return Statement("include", owner[:-1], Definition("alias", type=string_value(literal(value) or "") or ""))
    if name.startswith(CONSTANT):
        return Statement("constant", name.removeprefix(CONSTANT), Definition("constant", value=literal(value)))
    if kind_of(value) == "ImportNode":
        module = str(value.module_name.value)
        return Statement(
            "import", owner + name, Definition("alias", type=name if module.startswith(name + ".") else module)
        )
    if target := dotted(value):
        return Statement("define", owner + name, Definition("alias", type=target, span=span))
    written = literal(value)
    if name == "__all__" and kind_of(value) in ("ListNode", "TupleNode"):
        items = [literal(item) or "" for item in value.args]
        written = f"[{', '.join(items)}]" if all(items) and not value.mult_factor else None
    elif written in ("[]", "{}"):
        # Other code fills it.
        written = None
    return Statement("define", owner + name, Definition("constant", value=written, span=span))
