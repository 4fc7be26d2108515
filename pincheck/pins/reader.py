"""Parses a tree's files, each once for its content."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar, cast

from msgspec import msgpack

from pincheck import cache
from pincheck.model.text import decode
from pincheck.model.tree import Tree

if TYPE_CHECKING:
    from pincheck.pins.located import Document
    from pincheck.pins.manifest import Manifest

Digests = dict[str, str]
"""By path, the content that a result came from. Empty text means that the file was absent."""

T = TypeVar("T")

_remembered: dict[str, tuple[Digests, object]] = {}


class Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.paths = tree.paths()
        self.digests: Digests = {}
        """All that was looked at."""

    def digest(self, path: str) -> str:
        self.digests[path] = self.tree.digest(path) if path in self.paths else ""
        return self.digests[path]

    def holds(self, digests: Digests) -> bool:
        return all((self.tree.digest(p) if p in self.paths else "") == digest for p, digest in digests.items())

    def document(self, path: str) -> "Document | None":
        from pincheck.pins.located import Document

        if not self.digest(path):
            return None
        return Document(path, decode(self.tree.read(path)))

    def manifest(self, path: str, form: str) -> "Manifest":
        """`form` is a module in `formats`, with `:FUNCTION` unless that is `parse`. Do not change the result."""
        from pincheck.pins.manifest import Manifest

        return self.remembered(f"{form} {path} {self.digest(path)}", Manifest, lambda own: own._parse(path, form))

    def remembered(self, key: str, kind: type[T], compute: Callable[["Reader"], T]) -> T:
        """A result that is kept, in memory and in the cache, for as long as the files that it read stay the same."""
        known = _remembered.get(key)
        if known is None and (data := cache.load("pins", key)):
            known = msgpack.decode(data, type=tuple[Digests, kind])  # type: ignore[valid-type]
        if known is None or not self.holds(known[0]):
            own = Reader(self.tree)
            result = compute(own)
            known = own.digests, result
            # A name or text that is not valid Unicode cannot be stored.
            with suppress(UnicodeError):
                cache.store("pins", key, msgpack.encode(known, enc_hook=str))
        _remembered[key] = known
        self.digests |= known[0]
        return cast(T, known[1])

    def _parse(self, path: str, form: str) -> "Manifest":
        from pincheck.pins.data import FormatError
        from pincheck.pins.manifest import Draft

        module, _, function = form.partition(":")
        draft = Draft(path, self.document)
        try:
            if document := self.document(path):
                getattr(import_module(f"pincheck.pins.formats.{module}"), function or "parse")(document, draft)
        except FormatError as error:
            draft.manifest.problems.append(f"{path}:{error.line}: {error}")
        except RecursionError:
            draft.manifest.problems.append(f"{path}:1: its nesting is past the limit; flatten it, or exclude it")
        return draft.manifest
