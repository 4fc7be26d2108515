"""The constructors that dataclasses, named tuples and their relatives get from their fields."""

from __future__ import annotations

import re

from pincheck.flow import classes, containers, expressions, session
from pincheck.flow.frame import Frame
from pincheck.flow.memo import remember
from pincheck.flow.objects import Function, Native, Type, core
from pincheck.flow.values import External, Value, force, peek
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.python.nodes import Assign, Call, Expression, FunctionDef, Name
from pincheck.python.walk import last_name, statements_in

_DECORATED = ("dataclasses.dataclass", "attribute-class", "annotated-class")
_NO_STYLE: tuple[str, dict[str, object]] = "", {}
_EXTRAS = re.compile(r"""\bextra['"]?\s*[=:]\s*['"\w.]*?(allow|forbid|ignore)""")
_FACTORIES = ("default_factory", "factory")


def style_of(decorator: Value) -> str:
    """How a class decorator finds fields, if it does."""
    name = session.idiom(decorator)
    if name in _DECORATED:
        return name
    function = core(decorator)
    variants = (function, *function.overloads) if isinstance(function, Function) else ()
    marks = [mark for variant in variants if isinstance(variant.node, FunctionDef) for mark in variant.node.decorators]
    return "transformed" if any("dataclass_transform" in last_name(mark) for mark in marks) else ""


def _style(cls: classes.Class) -> tuple[str, dict[str, object]]:
    def compute() -> tuple[str, dict[str, object]]:
        for mark in cls.node.decorators:
            if style := style_of(cls.evaluate(mark.function if isinstance(mark, Call) else mark)):
                return style, _options(cls, mark)
        if any(isinstance(base, External) and session.idiom(base) == "typing.NamedTuple" for base in cls.bases()):
            return "tuple", {}
        inherited = classes.order(cls)[1:]
        if any(session.idiom(entry) == "model" for entry in inherited):
            return "model", {"kw_only": True}
        return "", {}

    return remember(cls.memo, "style", compute, _NO_STYLE)


def _options(cls: classes.Class, node: Expression | None) -> dict[str, object]:
    arguments = (
        [argument for argument in node.arguments if argument.keyword or argument.stars]
        if isinstance(node, Call)
        else []
    )
    frame = Frame(cls.scope, cls.node.start)
    return {a.keyword: containers.constant(peek(expressions.evaluate(frame, a.value))) for a in arguments}


def constructor(cls: classes.Class) -> Value | None:
    style, options = _style(cls)
    if not style or options.get("init") is False:
        return None
    if style == "model" and any(
        "__init__" in c.namespace.sites and session.idiom(c) != "model" for c in classes.ancestors(cls)
    ):
        return None
    found = fields(cls)
    parameters = sorted(found.values(), key=lambda parameter: parameter.kind)
    texts = [c.file.text(c.node) for c in classes.ancestors(cls) if _style(c)[0]] if style == "model" else []
    is_plain = not any(word in text for text in texts for word in ("before", "pre=True", "alias_generator"))
    extras = next((match[1] for text in texts if (match := _EXTRAS.search(text))), "ignore")
    if style == "model" and not (is_plain and extras == "forbid" and not any("alias" in text for text in texts)):
        parameters.append(Parameter("extra", Kind.VAR_KEYWORD))
    owner = cls.package or next((c.package for c in classes.ancestors(cls)[1:] if c.package and _style(c)[0]), "")
    if owner:
        cls.namespace.note()  # A finding gives the line of the class.
    native = Native(
        cls.symbol, owner, [Signature(tuple(parameters), span=cls.file.span(cls.node.start, cls.node.start))]
    )
    is_complete = all(
        isinstance(entry, Type) or session.idiom(entry).startswith(("builtins.", "typing."))
        for entry in classes.order(cls)
    )
    if (
        style in ("model", "transformed")
        or not is_complete
        or "" in options
        or "these" in options
        or containers.OPAQUE in options.values()
    ):
        native.doubt = "its fields are filled as it runs"
    native.drops_extras = style == "model" and is_plain and not any("allow" in text for text in texts)
    return native


def fields(cls: Type) -> dict[str, Parameter]:
    found: dict[str, Parameter] = {}
    for entry in reversed(classes.ancestors(cls)):
        style, options = _style(entry)
        if style:
            _add_own(entry, style, options, found)
    return {name: parameter for name, parameter in found.items() if parameter.name}


def is_tuple(cls: Type) -> bool:
    return any(_style(entry)[0] == "tuple" for entry in classes.ancestors(cls))


def _add_own(cls: classes.Class, style: str, options: dict[str, object], found: dict[str, Parameter]) -> None:
    keyword_only = options.get("kw_only") is True
    statements = list(statements_in(cls.node.body))
    defaulted = {
        cls.file.text(mark).removesuffix(".default")
        for s in statements
        if isinstance(s, FunctionDef)
        for mark in s.decorators
    }
    for node in statements:
        if not (isinstance(node, Assign) and isinstance(target := node.targets[0], Name)):
            continue
        annotation = cls.file.text(node.annotation) if node.annotation else ""
        call = node.value if isinstance(node.value, Call) and _is_field(cls, node.value) else None
        counts_annotations = style != "attribute-class" or options.get("auto_attribs") is True
        if annotation.endswith("KW_ONLY"):
            keyword_only = True
        elif (call or (annotation and counts_annotations)) and "ClassVar" not in annotation:
            settings = _options(cls, call)
            name = target.id.lstrip("_") if style.endswith("-class") else target.id
            alias = settings.get("alias")
            default = _default(cls, node, call, style) or ("..." if target.id in defaulted else None)
            if (
                default is None
                and style == "dataclasses.dataclass"
                and not call
                and classes.lookup(cls, target.id, cls)
            ):
                default = found[target.id].default if target.id in found else None
            kind = Kind.KEYWORD_ONLY if settings.get("kw_only", keyword_only) is True else Kind.EITHER
            found[target.id] = Parameter(
                None if settings.get("init") is False else alias if isinstance(alias, str) else name, kind, default
            )


def _is_field(cls: classes.Class, call: Call) -> bool:
    function = force(expressions.evaluate(Frame(cls.namespace, call.start), call.function))
    return session.idiom(function) in ("field", "dataclasses.field")


def _default(cls: classes.Class, node: Assign, call: Call | None, style: str) -> str | None:
    if call is None:
        is_optional = (
            style == "model"
            and node.annotation is not None
            and any(w in cls.file.text(node.annotation) for w in ("Optional", "None", "Any"))
        )
        return " ".join(cls.file.text(node.value).split()) if node.value else "None" if is_optional else None
    for argument in call.arguments:
        text = " ".join(cls.file.text(argument.value).split())
        if argument.keyword in _FACTORIES or argument.stars:
            return f"{text}()"
        if argument.keyword in ("default", "") and text != "...":
            return text
    return None
