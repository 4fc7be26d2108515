"""One compiled module, as a build file describes it."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from pincheck.bindings.files import Files, beside


class Target(Struct, frozen=True, array_like=True):
    name: str
    """Dotted, with as much of its package as the build file tells."""
    is_exact: bool
    """If not, packages may be missing from the front of the name, or folders may be there that are not packages."""
    sources: tuple[str, ...] = ()
    """A crate's source is its `Cargo.toml`."""
    is_module: bool = True
    """False for a shared library, which may or may not be importable."""

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]

    def allows(self, name: str) -> bool:
        if self.is_exact or name == self.name:
            return name == self.name
        return name.endswith("." + self.name) or ("." in name and self.name.endswith("." + name))


def existing(files: Files, build_file: str, written: Iterable[str]) -> tuple[str, ...]:
    """The files that a build file names. One that is joined to a computed folder counts if its name is unique."""
    found = []
    for text in written:
        local, alike = beside(build_file, text.lstrip("/")), files.ending_in(text.lstrip("./"))
        found += [local] if local in files else alike if len(alike) == 1 else []
    return tuple(dict.fromkeys(found))


def read_toml(files: Files, path: str) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(files.text(path)) if path in files else {}
    except (ValueError, RecursionError):
        return {}


def table_at(document: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def string_at(document: object, *keys: str) -> str:
    value = table_at(document, *keys[:-1]).get(keys[-1])
    return value if isinstance(value, str) else ""
