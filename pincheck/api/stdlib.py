"""The standard library, as typeshed describes it. It is read only for the members of base classes."""

import os
import sys
from collections.abc import Collection, Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pincheck.api.provider import Provider

_REMOVED = frozenset({"__builtin__", "asynchat", "asyncore", "cgi", "distutils", "imghdr", "imp", "telnetlib"})
_ADDED = frozenset({"annotationlib", "compression", "tomllib"})
NAMES = sys.stdlib_module_names | _REMOVED | _ADDED | {"__main__", "_typeshed"}


class _Stubs:
    key = None

    def __init__(self, root: Path) -> None:
        self._root = root
        self._paths = frozenset(
            f"{folder}/{name}"[len(str(root)) + 1 :].replace(os.sep, "/")
            for folder, _, names in os.walk(root)
            for name in names
            if name.endswith(".pyi")
        )

    def paths(self) -> Collection[str]:
        return self._paths

    def read(self, path: str) -> bytes:
        return (self._root / path).read_bytes()

    def digest(self, path: str) -> str:
        return path

    def prefetch(self, paths: Iterable[str]) -> None:
        """Local files need no batching."""

    def submodules(self) -> dict[str, str]:
        return {}


@cache
def provider() -> Provider:
    # Importing the package costs 100 ms, and only its data is needed.
    spec = find_spec("typeshed_client")
    assert spec is not None and spec.origin is not None
    tree = _Stubs(Path(spec.origin).parent / "typeshed")
    tops = {path.partition("/")[0] for path in tree.paths()}
    return Provider("", tree, {top.removesuffix(".pyi"): (top,) for top in tops})
