"""Which top-level imports a tree provides, and where each one lives."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from pincheck.model.text import decode
from pincheck.model.tree import Tree
from pincheck.sources.metadata import BuildFiles

Roots = dict[str, tuple[str, ...]]
"""By import name: the package's folders, or the module's files."""

_MODULE_SUFFIXES = (".py", ".pyi", ".so", ".pyd", ".pyx")
_USUAL_BASES = ("src", "python", "lib3", "lib", "Lib", "source", "python/src", "src/python", "bindings/python")
_NEVER_IMPORTED = {
    "test", "tests", "doc", "docs", "example", "examples", "benchmark", "benchmarks", "setup", "conftest", "__init__",
    "__main__", "__pycache__",
}  # fmt: skip
_NOT_INSTALLED = _NEVER_IMPORTED | {
    "asv_bench", "bench", "bin", "build", "build_tools", "ci", "cmake", "contrib", "demo", "demos", "dev", "dist",
    "distribute_setup", "dodo", "extern", "external", "ez_setup", "fabfile", "hatch_build", "manage", "notebooks",
    "noxfile", "pavement", "runtests", "run_tests", "samples", "script", "scripts", "setupegg", "tasks", "testing",
    "third_party", "thirdparty", "tools", "tutorials", "unittests", "util", "utils", "vendor", "versioneer",
}  # fmt: skip


def wheel_roots(tree: Tree, name: str) -> Roots:
    bases = [""]
    for path in [path for path in tree.paths() if path.endswith(".pth") and "/" not in path]:
        lines = map(str.strip, decode(tree.read(path)).splitlines())
        bases += [_clean(line) for line in lines if line and not line.startswith(("#", "import ", "import\t"))]
    folders = _Folders(tree)
    found = [entry for base in dict.fromkeys(bases) for entry in folders.importable(base)]
    return _roots(e for e in found if e[1] not in bases and (e[0] not in _NEVER_IMPORTED or _is_named(e[0], name)))


def source_roots(tree: Tree, name: str) -> Roots:
    """What the build files declare or, failing that, what the usual layouts suggest."""
    files, folders = BuildFiles(tree), _Folders(tree)
    bases = list(dict.fromkeys(map(_clean, _declared_bases(files))))
    mapped = [(top, path) for top, path in _mapped(files) if top.isidentifier() and folders.holds(path)]
    listed = set(_listed_names(files))
    places = list(dict.fromkeys([*bases, *_egg_bases(tree), *_USUAL_BASES, ""]))
    named: dict[str, list[tuple[str, str]]] = {top: [] for top, _ in mapped}
    for base in places:
        found = [entry for entry in folders.importable(base) if entry[0] in listed and entry[0] not in named]
        for entry in found:
            if entry[1] not in bases:
                named.setdefault(entry[0], []).append(entry)
    declared = mapped + [entry for entries in named.values() for entry in entries]
    declared = [entry for entry in declared if entry[0] not in _NEVER_IMPORTED or _is_named(entry[0], name)]
    if declared and not _searches(files):
        return _roots(declared)
    # Later places only add the package that bears the distribution's name: C libraries keep scripts in src/.
    guessed: list[tuple[str, str]] = []
    for base in [*bases, *_egg_bases(tree)] or places:
        taken = {top for top, _ in declared + guessed}
        found = [e for e in _likely(folders, base, name, base in bases) if e[0] not in taken]
        guessed += [e for e in found if not guessed or base in bases or _is_named(e[0], name) or not base]
    if not any(_is_named(top, name) for top, _ in declared + guessed) and not bases:
        guessed += folders.deep(name)
    if not declared and not guessed:
        guessed = [e for base in places for e in folders.importable(base) if _may_install(e[0]) and e[1] not in places]
    return _roots(declared + guessed)


class _Folders:
    """The modules and folders in each folder that has a module somewhere below it."""

    def __init__(self, tree: Tree) -> None:
        self._children: dict[str, set[str]] = {}
        for path in tree.paths():
            if path.endswith(_MODULE_SUFFIXES):
                while path:
                    folder = path.rpartition("/")[0]
                    is_known = folder in self._children
                    self._children.setdefault(folder, set()).add(path)
                    path = "" if is_known else folder

    def holds(self, path: str) -> bool:
        return path in self._children or path in self._children.get(posixpath.dirname(path), ())

    def is_folder(self, path: str) -> bool:
        return path in self._children

    def is_package(self, path: str) -> bool:
        return any(f"{path}/__init__{suffix}" in self._children.get(path, ()) for suffix in (".py", ".pyi"))

    def importable(self, base: str) -> Iterator[tuple[str, str]]:
        for path in sorted(self._children.get(base, ())):
            last = path.rpartition("/")[2]
            if self.is_folder(path):
                top = last.removesuffix("-stubs")
            else:
                top = last.partition(".")[0] if last.endswith((".so", ".pyd")) else last.rpartition(".")[0]
            if top.isidentifier():
                yield top, path

    def deep(self, name: str) -> list[tuple[str, str]]:
        """The shallowest package that bears the distribution's name, wherever it is."""
        found = [
            path
            for path in self._children
            if _is_named(posixpath.basename(path), name) and self.is_package(path)
            if not self.is_package(posixpath.dirname(path)) and _NOT_INSTALLED.isdisjoint(path.split("/")[:-1])
        ]
        return [(posixpath.basename(path), path) for path in sorted(found, key=lambda p: (p.count("/"), p))[:1]]


def _likely(folders: _Folders, base: str, name: str, is_declared: bool) -> Iterator[tuple[str, str]]:
    for top, path in folders.importable(base):
        is_namespace = folders.is_folder(path) and _plain(name).startswith(f"{top.lower()}_")
        is_code = folders.is_package(path) or (is_declared and base)
        if _is_named(top, name) or is_namespace or (is_code and _may_install(top) and path not in _USUAL_BASES):
            yield top, path


def _declared_bases(files: BuildFiles) -> Iterator[str]:
    for key in (
        "setuptools.packages.find.where", "maturin.python-source", "pdm.build.package-dir",
        "uv.build-backend.module-root", "hatch.build.sources", "hatch.build.targets.wheel.sources",
    ):  # fmt: skip
        yield from files.strings(f"tool.{key}")
    yield from (old for old, new in files.table("tool.hatch.build.targets.wheel.sources").items() if new == "")
    yield from files.option("options.packages.find", "where")
    yield from (folder for package, folder in _package_dir(files) if not package)
    yield from re.findall(r"""\bfind_(?:namespace_)?packages\(\s*(?:where\s*=\s*)?["']([^"']+)["']""", files.setup_py)


def _package_dir(files: BuildFiles) -> list[tuple[str, str]]:
    pairs = [pair for pair in files.table("tool.setuptools.package-dir").items() if isinstance(pair[1], str)]
    pairs += [
        (a.strip(), b.strip()) for a, _, b in (row.partition("=") for row in files.option("options", "package_dir"))
    ]
    for literal in re.findall(r"""\bpackage_dir["']?\]?\s*[=:]\s*\{([^{}]*)\}""", files.setup_py):
        pairs += re.findall(r"""["']([\w.]*)["']\s*:\s*["']([^"']*)["']\s*(?:,|$)""", literal)
    return pairs


def _mapped(files: BuildFiles) -> Iterator[tuple[str, str]]:
    """Packages whose place is written out."""
    renamed = [*_package_dir(files), *files.table("tool.scikit-build.wheel.packages").items()]
    for package, folder in renamed:
        if package and isinstance(folder, str):
            top, *inner = re.split(r"[./]", package)
            tail = "".join(f"/{part}" for part in inner)
            if _clean(folder).endswith(tail) and (path := _clean(folder).removesuffix(tail)):
                yield top, path
    for key in ("scikit-build.wheel.packages", "hatch.build.targets.wheel.packages", "hatch.build.packages"):
        for path in map(_clean, files.strings(f"tool.{key}")):
            yield posixpath.basename(path).removesuffix(".py"), path
    packages = files.value("tool.poetry.packages")
    for entry in packages if isinstance(packages, list) else ():
        if isinstance(entry, dict) and entry.get("format") not in ("sdist", ["sdist"]):
            first = _clean(str(entry.get("include", ""))).partition("/")[0]
            yield first.removesuffix(".py"), _clean(f"{entry.get('from', '.')}/{first}")


def _listed_names(files: BuildFiles) -> Iterator[str]:
    """Packages and modules that are named without their place."""
    names = [line for path in _egg_files(files.tree) for line in files.text(path).split()]
    for key in (
        "setuptools.packages", "setuptools.py-modules", "flit.module.name", "flit.metadata.module",
        "maturin.module-name", "maturin.python-packages", "uv.build-backend.module-name",
    ):  # fmt: skip
        names += files.strings(f"tool.{key}")
    names += files.strings("project.import-names") + files.strings("project.import-namespaces")
    names += " ".join(files.option("options", "packages") + files.option("options", "py_modules")).split()
    for literal in re.findall(r"\b(?:packages|py_modules)\s*=\s*\[([^\[\]]*)\]", files.setup_py):
        names += re.findall(r"""["']([\w.]+)["']""", literal)
    return (re.split(r"[./,;]", each)[0] for each in names)


def _searches(files: BuildFiles) -> bool:
    """Whether the build looks for more packages than it names. An sdist records what it found."""
    if _egg_files(files.tree):
        return False
    in_setup = re.search(r"\bpackages\s*=\s*[^\[\s]|\bfind_\w*packages\(", files.setup_py)
    in_cfg = any(line.startswith("find") for line in files.option("options", "packages"))
    return bool(in_setup or in_cfg or files.table("tool.setuptools.packages"))


def _egg_files(tree: Tree) -> list[str]:
    """A checkout may hold a stale one, so only an sdist's counts."""
    paths = tree.paths() if "PKG-INFO" in tree.paths() else ()
    found = [path for path in paths if path.endswith(".egg-info/top_level.txt") and path.count("/") < 4]
    found = [path for path in found if _NEVER_IMPORTED.isdisjoint(path.split("/"))]
    return sorted(found, key=lambda path: path.count("/"))[:1]


def _egg_bases(tree: Tree) -> list[str]:
    return [posixpath.dirname(posixpath.dirname(path)) for path in _egg_files(tree)]


def _may_install(top: str) -> bool:
    return top.lower() not in _NOT_INSTALLED and not top.startswith(("test_", "setup_")) and not top.endswith("_tests")


def _is_named(top: str, name: str) -> bool:
    plain = _plain(name)
    return top.lower() in (plain, plain.replace("_", ""), re.sub(r"^(python_|py_?)|_py(thon)?$", "", plain))


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _clean(path: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/"))
    return "" if path == "." else path


def _roots(entries: Iterable[tuple[str, str]]) -> Roots:
    roots: Roots = {}
    for top, path in sorted(set(entries)):
        roots[top] = (*roots.get(top, ()), path)
    return roots
