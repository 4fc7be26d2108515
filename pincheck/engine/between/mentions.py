"""Which code of a package may touch other packages, told by the words in it. It spares evaluating the rest."""

import re
from collections.abc import Collection, Iterator, Mapping

from pincheck.api.provider import Provider
from pincheck.api.sites import STAR
from pincheck.flow.frame import Frame
from pincheck.python.file import PythonFile
from pincheck.python.nodes import Assign, Attribute, Call, ClassDef, Expression, Import, Name, Node, Operation
from pincheck.python.walk import names_bound, start_of, statements_in, subexpressions

_ANY = STAR.encode()
_WORD = re.compile(rb"[A-Za-z_]\w*")
_IMPORTED = re.compile(rb" import +(\([^)]*|(?:.*\\\r?\n)*.*)")
_STORE = re.compile(rb"self\.(\w+) *(?::|=(?!=))(.*)")


def holds(file: PythonFile, node: Node, words: set[bytes]) -> bool:
    return _ANY in words or not words.isdisjoint(_WORD.findall(file.data, start_of(node), node.end))


def may_touch(frame: Frame, definition: Node, words: set[bytes]) -> bool:
    """A nested function may through its closure, and a method through the bases of its class."""
    owner = frame.home.owner
    inherits = owner is not None and owner.symbol.rpartition(".")[2].encode() in words
    return frame.function is not None or inherits or holds(frame.file, definition, words)


def foreign_words(
    provider: Provider, imports: Mapping[str, Collection[str]], roots: Collection[str]
) -> dict[str, set[bytes]]:
    """By file, the words that may stand for something of the packages that have these top-level names."""
    found: dict[str, set[str]] = {}
    shared: set[str] = set()
    pending = [path for path, names in imports.items() if any(name in roots for name in names)]
    taken = {path: _imported_words(provider.tree.read(path)) for path in imports}
    while pending:
        before = set(shared)
        for path in pending:
            file = provider.file(path)
            names = set(_bound(file, roots, shared, provider.roots))
            if names or any(name in roots for name in imports[path]):
                found[path] = names
                shared |= names - {STAR}
        added = shared - before
        pending = [path for path, words in taken.items() if (added and STAR in words) or not added.isdisjoint(words)]
    return {path: _with_attributes(provider.file(path), {*names, *roots}) for path, names in found.items()}


def _imported_words(data: bytes) -> set[str]:
    return {word.decode() for word in re.findall(rb"\w+|\*", b" ".join(_IMPORTED.findall(data)))}


def _bound(file: PythonFile, roots: Collection[str], shared: Collection[str], own: Collection[str]) -> Iterator[str]:
    """The globals that are imported from those packages, or made of what is: aliases, instances and subclasses."""
    names: set[str] = set()
    for node in statements_in(file.outline.statements):
        if isinstance(node, Import):
            top = "" if node.level else node.module.partition(".")[0]
            is_own = not top or top in own
            is_foreign = top in roots or (is_own and node.name in shared)
            if is_own and node.name == STAR:
                names.update(passed := [name for name in shared if file.mentions(name)])
                yield from passed
        elif isinstance(node, ClassDef):
            is_foreign = any(_head(argument.value) in names for argument in node.arguments) or any(
                isinstance(inner, Name) and inner.id in names
                for argument in node.arguments
                if isinstance(argument.value, Call)
                for inner in subexpressions(argument.value)
            )
        else:
            is_foreign = isinstance(node, Assign) and _head(node.value) in names
        if is_foreign:
            names.update(bound := names_bound(node))
            yield from bound


def _head(node: Expression | None) -> str:
    if isinstance(node, Attribute):
        return _head(node.value)
    if isinstance(node, Call):
        return _head(node.function)
    if isinstance(node, Operation) and node.operator in ("[]", "if"):
        return _head(node.operands[0])
    return node.id if isinstance(node, Name) else ""


def _with_attributes(file: PythonFile, names: set[str]) -> set[bytes]:
    words = {name.encode() for name in names}
    return words | {name for name, value in _STORE.findall(file.data) if not words.isdisjoint(_WORD.findall(value))}
