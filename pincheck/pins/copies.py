"""Other places that repeat a git pin's repository."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.model.text import decode
from pincheck.pins.address import repository_of
from pincheck.pins.builds import build_files, read_builds
from pincheck.pins.layout import own_files
from pincheck.pins.reader import Reader

_DOCUMENTS = (".md", ".mdx", ".rst", ".adoc", ".qmd", "README", "README.txt", "INSTALL", "INSTALL.txt")
_RECIPES = ("Makefile", ".mk", "ustfile", "tox.ini", "noxfile.py", ".pre-commit-config.yaml", ".ps1", ".bat")
_PAST = r"(?i)(?:^|/)(?:change(?:s|logs?)|history|news|releases|release[-_]?notes|whats?[-_]?new|_?posts|blog)(?![a-z])"
_TEST_INPUT = r"(?:^|/)(?:tests?|testing)/.*/"


def copies_of(reader: Reader, pins: Sequence[Pin], settings: Settings) -> tuple[tuple[Pin, Pin], ...]:
    originals = [(repository_of(pin), pin) for pin in pins if repository_of(pin)]
    names = {repository.rpartition("/")[2] for repository, _ in originals}
    if not names:
        return ()
    builds = build_files(reader, settings)
    paths = files_naming(reader, names, builds, settings)
    found = list(read_builds(reader, {path: builds[path] for path in paths if path in builds})[0])
    for path in paths:
        if path not in builds:
            role = "docs" if path.endswith(_DOCUMENTS) else "build"
            found += [replace(pin, role=role, files=(path,)) for pin in reader.manifest(path, "prose").pins]
    return tuple(
        (pin, copy)
        for repository, pin in originals
        for copy in found
        if repository_of(copy) == repository
        and copy.span != pin.span
        and copy.revision
        and copy.subdirectory in ("", pin.subdirectory)
    )


def files_naming(reader: Reader, names: set[str], builds: Iterable[str], settings: Settings) -> list[str]:
    """The build files, recipes and documents that hold one of the names, and speak of the present."""
    texts = own_files(sorted(path for path in reader.paths if path.endswith(_DOCUMENTS + _RECIPES)), settings)
    paths = [*builds, *(path for path in texts if not re.search(_PAST, path))]
    paths = [path for path in paths if not re.search(_TEST_INPUT, path)]
    reader.tree.prefetch(paths)
    return [path for path in paths if _mentions(reader, path, names)]


def _mentions(reader: Reader, path: str, names: set[str]) -> bool:
    with suppress(NoVerdictError):
        text = decode(reader.tree.read(path)).lower()
        return any(name in text for name in names)
    return False
