"""Crates and their modules, and what a path means in one. A file is parsed when a name is looked for in it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from pincheck.bindings.builds.target import read_toml, string_at, table_at
from pincheck.bindings.files import Files, beside
from pincheck.bindings.rust.items import (
    Attributes,
    Code,
    attributed,
    code_of_file,
    code_of_tokens,
    imported,
    own_name,
    path_of,
)
from pincheck.bindings.rust.macros import Expander, expand_known
from pincheck.bindings.rust.tokens import Tokens, name_in, separated
from pincheck.bindings.syntax import field, field_text, parts, text_of
from pincheck.model.span import Span

MOST_NESTED = 32
EXCEPTION = "exception"

_MACRO_DEFINITION = re.compile(r"macro_rules\s*!\s*(\w+)")
# A module's file, or a macro among the items, which may come from another crate.
_LEADS_FURTHER = r"\bmod\s+[\w#]+\s*;|\n[\w:]+\s*![^=]"


class Item(Struct, frozen=True, eq=False):
    kind: str
    """The type of its node, or `exception`."""
    name: str
    node: Node
    attributes: Attributes
    code: Code
    module: Module
    """The one that it is in."""

    @property
    def span(self) -> Span:
        return self.code.span(self.node)


class Crate:
    def __init__(self, files: Files, manifest: str, crates: dict[str, Crate]) -> None:
        self.files, self.manifest, self._crates = files, manifest, crates
        self.settings = read_toml(files, manifest)
        self._expander = Expander()
        self._manifests: dict[str, str] = {}
        self._macros: dict[str, Tokens] = {}
        path = beside(manifest, string_at(self.settings, "lib", "path") or "src/lib.rs")
        self.root = Module(self, None, posixpath.dirname(path), path)
        crates[manifest] = self

    @cached_property
    def _dependencies(self) -> dict[str, tuple[str, object]]:
        groups = [self.settings, *table_at(self.settings, "target").values()]
        listed = (pair for group in groups for pair in table_at(group, "dependencies").items())
        return {key.replace("-", "_"): (key, written) for key, written in listed}

    def requirement(self, name: str) -> tuple[str, dict[str, Any]]:
        """A dependency's table, and the manifest that its `path` is relative to."""
        (key, written), manifest = self._dependencies.get(name, ("", None)), self.manifest
        if table_at(written).get("workspace"):
            folders = self.manifest.split("/")[:-1]
            for count in range(len(folders), -1, -1):
                manifest = "/".join([*folders[:count], "Cargo.toml"])
                if written := table_at(read_toml(self.files, manifest), "workspace", "dependencies").get(key):
                    break
        return manifest, {"version": written} if isinstance(written, str) else table_at(written)

    def dependency(self, name: str) -> Crate | None:
        if name not in self._manifests:
            origin, table = self.requirement(name)
            self._manifests[name] = string_at(table, "path") and beside(origin, table["path"] + "/Cargo.toml")
        manifest = self._manifests[name]
        if manifest not in self.files:
            return None
        return self._crates.get(manifest) or Crate(self.files, manifest, self._crates)

    @cached_property
    def texts(self) -> dict[str, str]:
        inside = self.root.folder + "/" if self.root.folder else ""
        paths = [path for path in self.files.with_suffix(".rs") if path.startswith(inside)]
        self.files.prefetch(paths)
        return {path: self.files.text(path) for path in paths}

    @cached_property
    def _macro_files(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, text in self.texts.items():
            for name in _MACRO_DEFINITION.findall(text) if "macro_rules" in text else ():
                found.setdefault(name, []).append(path)
        return found

    def modules_with(self, word: str) -> Iterator[Module]:
        """The modules that may hold the word, once their macros are expanded."""
        macros = [name for name, paths in self._macro_files.items() if any(word in self.texts[p] for p in paths)]
        wanted = re.compile("|".join([word, _LEADS_FURTHER, *(rf"{name}\s*!" for name in macros)]))
        pending = [self.root]
        while pending:
            module = pending.pop()
            # A file that could not be read has no text.
            if not module.path or not self.texts.get(module.path) or wanted.search(self.texts[module.path]):
                yield module
                pending += module.children.values()

    def expand(self, invocation: Node, code: Code, module: Module) -> Code | None:
        written = path_of(field_text(invocation, "macro")) or [""]
        name, given = written[-1], code.inside(invocation)
        if name == "include" and (path := beside(code.span(invocation).path, name_in(given))) in self.files:
            return code_of_file(path, self.files.text(path))
        rules = module.macro(name) or self._distant_macro(name)
        for origin in () if rules else (written, *module.imports.get(written[0], ())):
            if other := self.dependency(origin[0]):
                # It may only pass the macro on from a crate of its own.
                crates = filter(None, chain([other], map(other.dependency, other._dependencies)))
                rules = rules or next(filter(None, (crate._distant_macro(name) for crate in crates)), ())
        tokens = self._expander.expand(rules, given) if rules else expand_known(name, given)
        return None if tokens is None else code_of_tokens(tokens)

    def _distant_macro(self, name: str) -> Tokens:
        paths = self._macro_files.get(name, [])
        if len(paths) != 1:
            return ()
        if name not in self._macros:
            code = code_of_file(paths[0], self.texts[paths[0]])
            found = [node for node in parts(code.root) if node.type == "macro_definition" and own_name(node) == name]
            self._macros[name] = _rules(code, found[0]) if len(found) == 1 else ()
        return self._macros[name]


class Contents(Struct):
    items: list[Item] = []
    by_name: dict[str, list[Item]] = {}
    unread: list[str] = []
    """The text of macro calls that were not expanded, and of what did not parse."""


class Module:
    """A file, a `mod` block, or the body of a function."""

    def __init__(self, crate: Crate, parent: Module | None, folder: str, source: str | tuple[Code, Node]) -> None:
        self.crate, self.parent, self.folder = crate, parent, folder
        self.path = source if isinstance(source, str) else ""
        self._block = None if isinstance(source, str) else source
        self.depth: int = parent.depth + 1 if parent else 0
        self._macros: dict[str, Tokens] = {}
        self.imports: dict[str, list[list[str]]] = {}
        self._public: set[tuple[str, ...]] = set()
        self._globs: list[tuple[Module, bool]] | None = None
        self._found: dict[tuple[str, ...], list[Item]] = {}

    @property
    def is_body(self) -> bool:
        return self._block is not None and self._block[1].type in ("block", "source_file")

    def macro(self, name: str) -> Tokens:
        return self._macros.get(name) or (self.parent.macro(name) if self.parent else ())

    @cached_property
    def contents(self) -> Contents:
        contents, files = Contents(), self.crate.files
        if self._block:
            self._collect(contents, *self._block, 0)
        elif self.path in files:
            code = code_of_file(self.path, files.text(self.path))
            self._collect(contents, code, code.root, 0)
        for item in contents.items:
            contents.by_name.setdefault(item.name, []).append(item)
        return contents

    def _collect(self, contents: Contents, code: Code, block: Node, depth: int) -> None:
        for node, attributes in attributed(code, block):
            if node.type == "expression_statement" and parts(node):
                node = parts(node)[0]
            kind, name = node.type, own_name(node)
            if kind == "macro_definition":
                self._macros[name] = _rules(code, node)
            elif kind == "use_declaration":
                for bound, path in imported(node):
                    self.imports.setdefault(bound, []).append(path)
                    self._public.update([(bound, *path)] if _is_public(node) else ())
            elif kind == "macro_invocation" and re.search("(create|import)_exception", field_text(node, "macro")):
                kind, name = EXCEPTION, "".join(map(name_in, separated(code.inside(node))[1:2]))
            elif kind == "macro_invocation" and not self.is_body:
                if depth < MOST_NESTED and (expansion := self.crate.expand(node, code, self)):
                    self._collect(contents, expansion, expansion.root, depth + 1)
                else:
                    contents.unread.append(text_of(node))
            elif kind == "ERROR":
                contents.unread.append(text_of(node))
            contents.items.append(Item(kind, name, node, attributes, code, self))

    @cached_property
    def children(self) -> dict[Item, Module]:
        declared = [item for item in self.contents.items if item.kind == "mod_item"] if self.depth < MOST_NESTED else []
        return {item: child for item in declared if (child := self._child(item))}

    def _child(self, item: Item) -> Module | None:
        folder = posixpath.join(self.folder, item.name)
        if body := field(item.node, "body"):
            return Module(self.crate, self, folder, (item.code, body))
        path = f"{folder}.rs" if f"{folder}.rs" in self.crate.files else f"{folder}/mod.rs"
        for written in item.attributes.lists.get("path", ())[:1]:
            path = beside(self.path or self.folder + "/", name_in(written))
            folder = posixpath.dirname(path)
        outer: Module | None = self
        while outer and outer.path != path:
            outer = outer.parent
        return None if outer else Module(self.crate, self, folder, path)

    def find(self, path: Sequence[str]) -> list[Item]:
        """Functions, types and modules have separate namespaces, and `cfg` may give a name several meanings."""
        if tuple(path) not in self._found:
            self._found[tuple(path)] = [found for found in self._find(path, {}, 0) if isinstance(found, Item)]
        return self._found[tuple(path)]

    def _globbed(self, depth: int) -> list[tuple[Module, bool]]:
        """Each with whether it is passed on by `pub use`."""
        if self._globs is None:
            # One glob may start from a name that an earlier one brings.
            self._globs = []
            for path in self.imports.get("*", ()):
                is_public = ("*", *path) in self._public
                self._globs += [(module, is_public) for module in _modules(self._find(path, {}, depth + 1))]
        return self._globs

    def _find(self, path: Sequence[str], seen: _Seen, depth: int) -> list[Item | Module]:
        if not path or depth > MOST_NESTED:
            return []
        found = self._named(path[0], seen, depth)
        # Only a crate that uses PyO3 can hold anything that Python sees.
        if not _modules(found) and (other := self.crate.dependency(path[0])) and "pyo3" in other._dependencies:
            found = [*found, other.root]
        for name in path[1:]:
            found = [inner for module in _modules(found) for inner in module._named(name, seen, depth)]
        return list(dict.fromkeys(found))

    def _named(self, name: str, seen: _Seen, depth: int, only_public: bool = False) -> list[Item | Module]:
        outer = self.parent if self.is_body else None
        if name in ("crate", "self", "super") and not outer:
            return [module for module in [{"crate": self.crate.root, "self": self}.get(name, self.parent)] if module]
        if (key := (self, name, only_public)) not in seen:
            own = self.contents.by_name.get(name, ())
            # Imports may lead back here, and then see what has been found so far.
            found = seen[key] = [item for item in own if not only_public or _is_public(item.node)]
            for path in self.imports.get(name, ()):
                found += self._find(path, seen, depth + 1) if not only_public or (name, *path) in self._public else ()
            is_settled = found or name in self.imports or depth > MOST_NESTED
            for module, is_public in () if is_settled else self._globbed(depth):
                if is_public or not only_public:
                    found += module._named(name, seen, depth + 1, not self._is_inside(module))
            found[:] = dict.fromkeys(found)
            found += outer._named(name, seen, depth) if outer and not found else []
        return list(seen[key])

    def _is_inside(self, other: Module) -> bool:
        return self is other or (self.parent is not None and self.parent._is_inside(other))


_Seen = dict[tuple[Module, str, bool], list[Item | Module]]


def _modules(found: Sequence[Item | Module]) -> list[Module]:
    each = (item.module.children.get(item) if isinstance(item, Item) else item for item in found)
    return [module for module in each if module]


def _is_public(node: Node) -> bool:
    """What a macro declares, such as an exception, is taken to be."""
    return node.type == "macro_invocation" or any(child.type == "visibility_modifier" for child in node.children[:1])


def _rules(code: Code, definition: Node) -> Tokens:
    groups = [token.inside for token in code.tokens(definition) if token.inside is not None]
    return groups[0] if groups else ()
