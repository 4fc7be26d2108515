"""The Python version that a project is checked for."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pincheck.model.text import decode

_VERSION = re.compile(r"(?<![\d.])3\.(\d+)")
_LOWER_BOUND = re.compile(r"(?:^|[,\s])(?:>=?|~=?|={1,3}|\^)?3\.(\d+)")


def python_of(root: Path, manifest: dict[str, Any]) -> str:
    minor = next(_stated_minors(root, manifest), sys.version_info.minor)
    return f"3.{minor}"


def _stated_minors(root: Path, manifest: dict[str, Any]) -> Iterator[int]:
    file = root / ".python-version"
    if file.is_file():
        for line in decode(file.read_bytes()).splitlines():
            if found := _VERSION.search(line.partition("#")[0]):
                yield int(found[1])
    for keys in (("project", "requires-python"), ("tool", "poetry", "dependencies", "python")):
        allowed = lookup(manifest, *keys)
        if isinstance(allowed, str):
            alternatives = re.sub(r"(?<=[<>=~^])\s+", "", allowed).split("|")
            yield from sorted(max(map(int, bounds)) for bounds in map(_LOWER_BOUND.findall, alternatives) if bounds)


def lookup(table: object, *keys: str) -> object:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table
