"""Bazel's repository rules and overrides. Starlark is folded as Python is."""

import ast
import posixpath
from typing import Any

from msgspec.structs import replace

from pincheck.pins.address import address_pin, git_pin, repository_of
from pincheck.pins.folding.values import Function, Opaque, elements, options
from pincheck.pins.folding.walk import Call, Scope, Walk
from pincheck.pins.located import Document
from pincheck.pins.manifest import Draft


class _Starlark(Walk):
    def __init__(self, document: Document, draft: Draft) -> None:
        super().__init__(document, lambda _: None)
        self.draft = draft
        self.loaded: dict[str, Scope | None] = {document.path: None}

    def call(self, node: ast.Call, scope: Scope) -> Any:
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if name == "load" and node.args:
            return self._load(node, scope)
        # Such macros wrap an address in its mirrors, or a label in its type.
        if ("url" in name.lower() or name == "Label") and len(node.args) == 1 and name not in scope:
            return self.value(node.args[0], scope)
        return super().call(node, scope)

    def _load(self, node: ast.Call, scope: Scope) -> Opaque:
        """Only constants are taken: a loaded macro is treated as the rule that it wraps."""
        label, *names = (self.value(argument, scope) for argument in node.args)
        path = _path(label, self.draft) if isinstance(label, str) else ""
        wanted = {name: name for name in names if isinstance(name, str)}
        wanted |= {keyword.arg or "": self.value(keyword.value, scope) for keyword in node.keywords}
        wanted = {alias: name for alias, name in wanted.items() if isinstance(name, str) and name.isupper()}
        if wanted and path not in self.loaded:
            self.loaded[path] = None
            document = self.draft.read(path)
            calls, self.calls = self.calls, []
            self.loaded[path] = self.module(document) if document else None
            self.calls = calls
        values = dict(self.loaded.get(path) or {})
        scope.update({alias: values[name] for alias, name in wanted.items() if name in values})
        return Opaque()


def parse(document: Document, draft: Draft) -> None:
    walk = _Starlark(document, draft)
    for value in list(walk.module(document).values()):
        if isinstance(value, Function):
            walk.invoke(value, [], {})
    for call in walk.calls:
        _read_rule(call, draft)
    draft.manifest.pins = list(dict.fromkeys(draft.manifest.pins))


def _read_rule(call: Call, draft: Draft) -> None:
    def texts(*keys: str) -> list[str]:
        values = [option for key in keys for option in options(call.keywords.get(key))]
        found = [item for value in values for item in ([value] if isinstance(value, str) else elements(value))]
        return [item for item in found if isinstance(item, str)]

    patches = tuple(_path(label, draft) for label in texts("patches", "patch_file"))
    remotes, revisions = texts("remote"), texts("commit", "tag", "branch")
    if remotes and revisions:
        with draft.reading(revisions[0]):
            draft.add(replace(git_pin("", remotes[0], revisions[0]), patches=patches))
    # Mirrors come first, and the original last.
    for url in [url for url in texts("url", "urls") if "://" in url][-1:]:
        with draft.reading(url):
            if repository_of(pin := address_pin("", url)):
                draft.add(replace(pin, patches=patches))


def _path(label: str, draft: Draft) -> str:
    """The file of a label. `//` is the nearest folder above that marks a workspace."""
    if "//" not in label:
        return draft.beside(label.lstrip(":"))
    root = draft.folder
    while root and not any(draft.read(f"{root}/{name}") for name in ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")):
        root = posixpath.dirname(root)
    return posixpath.normpath(posixpath.join(root, label.partition("//")[2].replace(":", "/").lstrip("/")))
