"""Makes the value of a `def` or a `class`, by applying its decorators."""

from __future__ import annotations

import re

from pincheck.flow import bodies, calls, classes, expressions, fields, intrinsics, session
from pincheck.flow.frame import Frame, Scope
from pincheck.flow.objects import Arguments, Decorated, Descriptor, Function, Instance, Type, core
from pincheck.flow.values import UNKNOWN, External, Lazy, Union, Unknown, Value, force
from pincheck.python.nodes import Attribute, Call, ClassDef, Expression, FunctionDef, Literal, Statement
from pincheck.python.walk import last_name

_DEPRECATES = re.compile(r"_?deprecated(_function|_method|_func|_class)?")
_ABOUT_ARGUMENTS = re.compile(r"(?i)arg|param|kw|keyword")


def define(frame: Frame, node: FunctionDef | ClassDef, earlier: list[Statement]) -> Value:
    """`earlier` holds the statements that bound the name before, such as overloads and a property's getter."""
    scope = frame.home
    marks = [expressions.unobserved(frame, mark) for mark in node.decorators]
    if isinstance(node, ClassDef):
        cls = classes.class_of(scope, node)
        return Lazy(lambda _: _decorate_class(cls, marks)) if marks else cls
    function = bodies.plain_function(scope, node)
    overloads = [
        s
        for s in (*earlier, node)
        if isinstance(s, FunctionDef) and any(last_name(m) == "overload" for m in s.decorators)
    ]
    function.overloads = tuple(bodies.plain_function(scope, overload) for overload in overloads)
    return Lazy(lambda _: _decorate(scope, function, node, marks)) if marks else function


def _decorate(scope: Scope, function: Function, node: FunctionDef, marks: list[Value]) -> Value:
    value: Value = function
    for mark, decorator in reversed(list(zip(node.decorators, marks, strict=True))):
        if isinstance(mark, Attribute) and mark.name in ("setter", "deleter"):
            return force(expressions.evaluate(Frame(scope, node.start), mark.value))
        if (message := _deprecation(scope, mark)) and isinstance(value, Function):
            value = value.changed(deprecation=message)
        if (
            not function.file.is_stub
            or session.idiom(force(decorator)) in intrinsics.KNOWN
            or "property" in last_name(mark)
        ):
            value = _apply(scope, force(decorator), value, mark)
    return value


def _deprecation(scope: Scope, mark: Expression) -> str:
    if not _DEPRECATES.fullmatch(last_name(mark)):
        return ""
    arguments = mark.arguments if isinstance(mark, Call) else ()
    if any(_ABOUT_ARGUMENTS.search(argument.keyword) for argument in arguments):
        return ""
    texts = [a.value.value for a in arguments if isinstance(a.value, Literal) and isinstance(a.value.value, str)]
    return max(texts, key=len, default="deprecated")


def _apply(scope: Scope, decorator: Value, value: Value, mark: Expression) -> Value:
    if isinstance(value, Descriptor) and not isinstance(decorator, External):
        return (
            Descriptor(value.kind, _apply(scope, decorator, value.function, mark))
            if value.kind != "property"
            else value
        )
    name = last_name(mark)
    if (
        isinstance(decorator, Type)
        and classes.lookup(decorator, "__get__")
        and not classes.lookup(decorator, "__call__")
    ):
        is_plain = "propert" in name.lower() or "cache" in name.lower() or name in ("reify", "memoized_attribute")
        if is_plain and "class" not in name.lower() and "hybrid" not in name.lower():
            return Descriptor("property", value)
    result = force(calls.invoke(scope.module.session, decorator, Arguments([value]), None))
    if (
        result is value
        or isinstance(result, Descriptor)
        or (isinstance(result, Function) and result.node is getattr(value, "node", None))
    ):
        return result
    if isinstance(result, (Unknown, Union)) and re.search(r"(?i)property|cache_readonly", name):
        return Descriptor("property", value)
    if (
        isinstance(result, Instance)
        and classes.lookup(result.cls, "__get__")
        and not classes.lookup(result.cls, "__call__")
    ):
        return result
    return Decorated(UNKNOWN if isinstance(result, Unknown) else result, value, " ".join(scope.file.text(mark).split()))


def _decorate_class(cls: classes.Class, marks: list[Value]) -> Value:
    """A class decorator nearly always gives its class back, but it may have changed it."""
    opaque = []
    for mark, value in zip(cls.node.decorators, marks, strict=True):
        head = cls.evaluate(mark.function if isinstance(mark, Call) else mark)
        if (
            fields.style_of(head)
            or session.idiom(head) == "same-signature"
            or cls.file.is_stub
            or last_name(mark) == "add_metaclass"
        ):
            continue
        function = core(head)
        if isinstance(function, (Function, classes.Class)):
            text = function.file.text(function.node)
            is_known = "__init__ =" not in text and "setattr(" not in text and "__new__ =" not in text
            is_known = (
                is_known and force(calls.invoke(cls.scope.module.session, force(value), Arguments([cls]), None)) is cls
            )
        else:
            is_known = session.idiom(head) in intrinsics.KNOWN
        if not is_known:
            opaque.append(last_name(mark))
    cls.opaque = opaque
    cls.deprecation = max(_deprecation(cls.scope, mark) for mark in cls.node.decorators)
    return cls
