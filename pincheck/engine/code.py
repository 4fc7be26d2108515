"""A project's Python files, and what a search of their bytes shows."""

import re
from collections.abc import Sequence
from functools import cached_property

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.api import stdlib
from pincheck.api.provider import Provider
from pincheck.model.errors import NoVerdictError
from pincheck.model.report import Ignore
from pincheck.model.text import decode
from pincheck.model.tree import Tree
from pincheck.pins.project import Project, project_of
from pincheck.sources.kinds import CHECKED

_IMPORT = re.compile(rb"(?:^|[:;])[ \t]*(?:lazy +)?(?:from +([\w.]+) *import\b|import +([\w., ]+?) *(?:$|[#;\\]))")
_BY_STRING = re.compile(rb"""(?:import_module|importorskip|__import__|patch|setattr)\(\s*(?:#.*\n\s*)?['"](\w+)""")
_NOT_INSTALLED = ("tests", "test", "docs", "doc", "examples")


class Sketch(Struct, frozen=True, array_like=True):
    imports: tuple[str, ...] = ()
    """Top-level names. A relative import is a dot."""
    named: tuple[str, ...] = ()
    """Top-level names in strings that import or patch."""
    ignores: tuple[Ignore, ...] = ()
    problem: str = ""


class Code:
    def __init__(self, tree: Tree, project: Project, projects: Sequence[Project], place: str) -> None:
        """`place` names the project on this machine, for the cache."""
        self.tree, self.place = tree, f"{place}/{project.root}"
        self.homes = [project.root, *(each.root for each in projects)]
        sources = [path for path in tree.paths() if path.endswith(CHECKED)]
        self.paths = (
            sources if len(projects) == 1 else [path for path in sources if project_of(path, projects) is project]
        )
        self.provider = Provider("", tree, _roots(sources, self.homes), is_project=True)

    @cached_property
    def sketches(self) -> dict[str, Sketch]:
        stored = cache.load("sketches", self.place)
        known = msgspec.msgpack.decode(stored, type=dict[str, tuple[str, Sketch]]) if stored else {}
        found = {}
        for path in self.paths:
            try:
                digest = self.tree.digest(path)
                found[path] = (
                    known[path] if path in known and known[path][0] == digest else (digest, self._sketch(path))
                )
            except NoVerdictError as error:
                found[path] = "", Sketch(problem=str(error))
        if found != known:
            cache.store("sketches", self.place, msgspec.msgpack.encode(found))
        return {path: sketch for path, (_, sketch) in found.items()}

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of the files that can be read, with those of the workspace's other projects, which these may import."""
        paths = dict.fromkeys([*self.paths, *self.provider.python_paths])
        return {p: self.tree.digest(p) for p in paths if p not in self.sketches or not self.sketches[p].problem}

    @cached_property
    def stubs(self) -> dict[str, str]:
        """The digests of the project's stubs, which are not checked but give types to what is."""
        return {path: self.tree.digest(path) for path in self.tree.paths() if path.endswith(".pyi")}

    @cached_property
    def installed(self) -> list[str]:
        """The project's own top-level packages."""
        places = ((name, f"{each[0]}/__init__.py") for name, each in self.provider.roots.items())
        return [name for name, path in places if path in self.sketches and name not in _NOT_INSTALLED]

    def may_use_pins(self, path: str) -> bool:
        sketch = self.sketches.get(path)
        return sketch is not None and (
            "ctypes" in sketch.imports or not stdlib.NAMES.issuperset(sketch.imports + sketch.named)
        )

    @cached_property
    def foreign(self) -> list[str]:
        """The files that may load a C library."""
        return [path for path, sketch in self.sketches.items() if "ctypes" in sketch.imports]

    def loads(self, library: str) -> bool:
        stem = library.removeprefix("lib").encode()
        return any(stem in self.provider.file(path).data.replace(b"-", b"_") for path in self.foreign)

    @cached_property
    def imported(self) -> frozenset[str]:
        """The top-level names that must come from a package."""
        own = {part.partition(".")[0] for path in self.paths for part in path.split("/")[-2:]}
        names = {name for sketch in self.sketches.values() for name in sketch.imports}
        return frozenset(names - stdlib.NAMES - {"."} - (own & self._reachable(names & own)))

    def _reachable(self, names: set[str]) -> set[str]:
        paths, found = self.tree.paths(), set[str]()
        for path, sketch in self.sketches.items():
            folder = path.rpartition("/")[0]
            for name in names.intersection(sketch.imports) - found:
                bases = [f"{folder}/{name}"] if f"{folder}/__init__.py" not in paths else []
                bases += [base.removesuffix(".py") for base in self.provider.roots.get(name, ())]
                if any(f"{base}.py" in paths or f"{base}/__init__.py" in paths for base in bases):
                    found.add(name)
        return found

    def _sketch(self, path: str) -> Sketch:
        file = self.provider.file(path)
        data, names = file.data, set[bytes]()
        for start in {data.rfind(b"\n", 0, match.start()) + 1 for match in re.finditer(rb"import\b", data)}:
            end = data.find(b"\n", start)
            for match in _IMPORT.finditer(data[start : end if end >= 0 else None][:1000]):
                names.update(
                    word.split()[0].partition(b".")[0] or b"."
                    for word in (match[1] or match[2]).split(b",")
                    if word.strip()
                )
        ignores: tuple[Ignore, ...] = ()
        if b"pincheck:" in data.lower():
            from pincheck.engine.adoption.comments import ignores_in

            ignores = ignores_in(path, data.decode() if path.endswith(".py") else decode(self.tree.read(path)))
        named = (
            {name.decode() for name in _BY_STRING.findall(data)}
            if b"patch" in data or b"import_" in data or b"importor" in data
            else ()
        )
        return Sketch(tuple(sorted(name.decode() for name in names)), tuple(sorted(named)), ignores)


def _roots(paths: Sequence[str], homes: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """What is importable from a project's folder, or from wherever a package's own top folder lies."""
    found: dict[str, dict[str, None]] = {}
    packages = {path.rpartition("/")[0] for path in paths if path.endswith("/__init__.py")}
    bases = list(dict.fromkeys(f"{home}/{below}".lstrip("/") for home in homes for below in ("", "src/")))
    for base in bases:
        for top in {path[len(base) :].partition("/")[0] for path in paths if path.startswith(base)}:
            found.setdefault(top.removesuffix(".py"), {})[base + top] = None
    for folder in sorted(packages, key=lambda folder: (folder.count("/"), folder)):
        above, _, name = folder.rpartition("/")
        if name not in found and above.count("/") < 1 and above not in packages and above not in _NOT_INSTALLED:
            found[name] = {folder: None}
    return {name: tuple(places) for name, places in found.items()}
