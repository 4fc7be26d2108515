"""The calls that a pinned package makes to a method that the project overrides."""

import io
import re
from collections.abc import Iterator

from msgspec import Struct

from pincheck.flow import classes
from pincheck.flow.objects import Function
from pincheck.model.binding import Shape, bind
from pincheck.model.signature import STARRED, Kind
from pincheck.model.span import Span
from pincheck.python.file import PythonFile
from pincheck.python.nodes import Attribute, Block, Call, ClassDef, FunctionDef, Operation, Try
from pincheck.python.walk import calls_in, dotted, expressions_of, last_name, statements_in, subexpressions
from pincheck.uses.searching import is_written, search
from pincheck.uses.use import Override

_ADAPTS = re.compile(
    rb"signature\(|getfullargspec|getargspec|__code__|except \(?TypeError|_parameter\(|accepts_|argument_is_required"
)
_KEEP_SIGNATURE = ("abstractmethod", "override", "classmethod")
_COMMON = (dict, list, set, str, io.StringIO)
"""A call of a method that one of these has is most likely theirs."""


class Callback(Struct, frozen=True):
    shape: Shape
    """With `self`."""
    span: Span
    is_certain: bool


def is_plain_method(function: Function) -> bool:
    return isinstance(function.node, FunctionDef) and all(
        last_name(mark) in _KEEP_SIGNATURE for mark in function.node.decorators
    )


def callbacks(use: Override) -> list[Callback]:
    """Beyond the base classes, the package is searched only if it moved."""
    name, provider = use.function.name, use.base.scope.module.provider
    bases = [entry for entry in classes.ancestors(use.cls) if entry.package]
    files = [entry.file for entry in bases]
    if use.package in use.frame.session.compared:
        files += [provider.file(path) for path in search(provider, name, rf"\.{name}\(")]
    is_common = any(hasattr(kind, name) for kind in _COMMON)
    found = []
    for file in dict.fromkeys(files):
        for holder, function in _functions(file, file.outline.statements, None, f".{name}(".encode()):
            base = next((entry for entry in bases if entry.node is holder), None)
            runs = base is not None and _is_inherited(use, function.name)
            if (
                (function.name == name and base is not None)
                or _ADAPTS.search(file.data, function.start, function.end)
                or (base and not runs and not _calls_super(use, function.name))
            ):
                continue
            body = file.body(function)
            for call, receiver in _calls_of(name, body):
                is_own, shape = receiver in ("self", "cls"), _shape(call)
                may_be_ours = base is not None if is_own else not (is_common or _needs_stars(use.base, shape))
                if may_be_ours and not bind(use.base.signature, shape).faults:
                    is_certain = is_own and runs and _is_called(use, function.name) and _always_runs(call, body)
                    found.append(Callback(shape, file.span(call.start, call.end), is_certain))
    required = [p for p in use.base.signature.parameters if p.default is None]
    if not found and any(re.search(rf"self\.{name}\b(?!\()".encode(), entry.file.data) for entry in bases):
        # The method is handed on, so all that is known is what its own signature demands.
        keywords = tuple(p.label for p in required if p.kind == Kind.KEYWORD_ONLY)
        found.append(Callback(Shape(sum(p.kind <= Kind.EITHER for p in required), keywords), use.base.span, False))
    return found


def _calls_of(method: str, body: Block) -> Iterator[tuple[Call, str]]:
    """Each with its receiver, if that is a dotted name. One through `super()` goes past any override below it."""
    for call in calls_in(body):
        callee = call.function
        if type(callee) is Attribute and callee.name == method and last_name(callee.value) != "super":
            yield call, dotted(callee.value)


def _needs_stars(method: Function, shape: Shape) -> bool:
    """Stars take any call, so fitting them is no sign that a call on some other object is of this method."""
    parameters = method.signature.parameters
    return any(parameters[index].kind in STARRED for index in bind(method.signature, shape).places.values())


def _is_called(use: Override, name: str) -> bool:
    """Whether the project is seen to run a method of the base."""
    return name == "__init__" or is_written(
        use.frame.session.world.project, name, rf"\.{name}\((?:\)|(?<=self\.{name}\())"
    )


def _is_inherited(use: Override, name: str) -> bool:
    """By the class that binds it, since the project's own method may have a package's decorator."""
    found = classes.lookup(use.cls, name)
    return found is not None and bool(found[0].package)


def _calls_super(use: Override, name: str) -> bool:
    found = classes.lookup(use.cls, name)
    if not (found and isinstance(owner := found[0], classes.Class)):
        return False
    pattern = rf"super\([^()]*\)\s*\.{name}\(|\.{name}\(\s*(?:self|cls)\b(?!\.)"
    return any(re.search(pattern, owner.file.text(site.statement)) for site in owner.namespace.sites.get(name, ()))


def _functions(
    file: PythonFile, block: Block, holder: ClassDef | None, text: bytes
) -> Iterator[tuple[ClassDef | None, FunctionDef]]:
    for node in statements_in(block):
        if isinstance(node, ClassDef | FunctionDef) and file.data.find(text, node.start, node.end) >= 0:
            if isinstance(node, ClassDef):
                yield from _functions(file, node.body, node, text)
            else:
                yield holder, node
                yield from _functions(file, file.body(node), holder, text)


def _shape(call: Call) -> Shape:
    stars = {argument.stars for argument in call.arguments}
    positional = sum(not (argument.keyword or argument.stars) for argument in call.arguments)
    return Shape(
        positional + 1, tuple(a.keyword for a in call.arguments if a.keyword), frozenset(), 1 in stars, 2 in stars
    )


def _always_runs(call: Call, body: Block) -> bool:
    roots = (root for statement in body if not isinstance(statement, Try) for root in expressions_of(statement))
    root = next((root for root in roots if root.start <= call.start < root.end), None)
    return root is not None and not any(
        isinstance(n, Operation) and n.operator in ("if", "and", "or") for n in subexpressions(root)
    )
