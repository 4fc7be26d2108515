"""What a distribution says of itself, in its metadata or its build files. Nothing is run."""

import re
from collections.abc import Iterator
from typing import Any

from pincheck.model.text import decode
from pincheck.model.tree import Tree


class BuildFiles:
    """A file that is absent or broken says nothing: conventions then decide."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.setup_py = self.text("setup.py")
        self._pyproject = _toml(self.text("pyproject.toml"))
        self._setup_cfg = _ini(self.text("setup.cfg"))

    def text(self, path: str) -> str:
        return decode(self.tree.read(path)) if path in self.tree.paths() else ""

    def value(self, dotted: str) -> Any:
        """From pyproject.toml."""
        value: Any = self._pyproject
        for key in dotted.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def strings(self, dotted: str) -> list[str]:
        value = self.value(dotted)
        return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]

    def table(self, dotted: str) -> dict[str, Any]:
        return value if isinstance(value := self.value(dotted), dict) else {}

    def option(self, section: str, key: str) -> list[str]:
        """The lines of a value in setup.cfg."""
        return [line.strip() for line in self._setup_cfg.get(section, {}).get(key, "").splitlines() if line.strip()]

    def declared(self, key: str) -> str:
        in_setup = re.search(rf"""\b{key}\s*=\s*["']([\w.+!-]+)["']\s*[,)]""", self.setup_py.partition("setup(")[2])
        values = self.strings(f"project.{key}") + self.strings(f"tool.poetry.{key}") + self.option("metadata", key)
        return next((value for value in values if ":" not in value), in_setup[1] if in_setup else "")


def name_and_version(tree: Tree) -> tuple[str, str]:
    """A wheel's folder of metadata bears both in its name, which saves a download."""
    if named := re.fullmatch(r"([^-]+)-([^-]+)\.dist-info/METADATA", _metadata_file(tree)):
        return named[1], named[2]
    fields = _core_metadata(tree)
    if "name" in fields and "version" in fields:
        return fields["name"][0], fields["version"][0]
    files = BuildFiles(tree)
    return files.declared("name"), files.declared("version")


def requirements(tree: Tree) -> tuple[str, ...]:
    """As Requires-Dist writes them."""
    if listed := _core_metadata(tree).get("requires-dist"):
        return tuple(listed)
    files = BuildFiles(tree)
    if eggs := [path for path in tree.paths() if path.endswith(".egg-info/requires.txt") and path.count("/") < 3]:
        return tuple(_egg_requirements(files.text(min(eggs, key=len))))
    extras = files.table("project.optional-dependencies")
    optional = [
        _with_marker(each, f'extra == "{extra}"')
        for extra, listed in extras.items()
        if isinstance(listed, list)
        for each in listed
        if isinstance(each, str)
    ]
    return (*files.strings("project.dependencies"), *files.option("options", "install_requires"), *optional)


def _metadata_file(tree: Tree) -> str:
    found = (p for p in tree.paths() if p.endswith(".dist-info/METADATA") and p.count("/") == 1)
    return "PKG-INFO" if "PKG-INFO" in tree.paths() else next(found, "")


def _core_metadata(tree: Tree) -> dict[str, list[str]]:
    path = _metadata_file(tree)
    header = decode(tree.read(path)).replace("\r\n", "\n").partition("\n\n")[0] if path else ""
    fields: dict[str, list[str]] = {}
    for key, value in re.findall(r"(?m)^([\w-]+):(.*)$", re.sub(r"\n[ \t]+", " ", header)):
        fields.setdefault(key.lower(), []).append(value.strip())
    return fields


def _egg_requirements(text: str) -> Iterator[str]:
    extra = marker = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, marker = line.strip("[]").partition(":")
        else:
            yield _with_marker(_with_marker(line, marker), f'extra == "{extra}"' if extra else "")


def _with_marker(requirement: str, marker: str) -> str:
    if not marker:
        return requirement
    name, _, own = requirement.partition(";")
    return f"{name.strip()} ; ({own.strip()}) and {marker}" if own else f"{name} ; {marker}"


def _toml(text: str) -> dict[str, Any]:
    if not text:
        return {}
    import tomli

    try:
        return tomli.loads(text)
    except (ValueError, RecursionError):
        return {}


def _ini(text: str) -> dict[str, dict[str, str]]:
    if not text:
        return {}
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return {name: {key.replace("-", "_"): value for key, value in parser.items(name)} for name in parser.sections()}
