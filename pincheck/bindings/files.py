"""Which files of a tree are worth reading, judged by their paths."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from pincheck.model.text import decode
from pincheck.model.tree import Tree

C_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".mm")
CYTHON_TEMPLATES = (".pyx.in", ".pyx.tp", ".templ.pyx")
CYTHON_SOURCES = (".pyx", *CYTHON_TEMPLATES)
# Larger files are generated or amalgamated. They count as unreadable, which leaves what they define open.
LARGEST_FILE = 3_000_000
# A tree with no more sources than this is searched and followed in full.
SMALL_TREE = 200

_BINDER_COPY = re.compile(
    r"(^|/)include/(pybind11|nanobind)/|(^|/)(pybind11|nanobind)[-\d.]*/(tests|docs|tools|ext|detail|cmake)/"
    r"|(^|/)pybind11/(pybind11|pytypes|cast|stl_bind|embed)\.h$|(^|/)nanobind/src/(nb_\w+|common)\."
)
_ASIDE = re.compile(
    r"(^|/)_?(tests?|testing|examples?|samples?|demos?|docs?|bench(es|marks?)?|third[-_]?party|3rd[-_]?party"
    r"|vendor(ed)?|extern(als?)?|deps|subprojects)/",
    re.I,
)
_BINDING = re.compile(r"python|bind|wrap|module|(^|[/_.-])_?(py|nb|ext|csrc)|py[/_.]", re.I)


def is_aside(path: str) -> bool:
    """Tests, examples and other people's code."""
    return bool(_ASIDE.search(path))


def suggests_bindings(path: str) -> bool:
    return bool(_BINDING.search(path))


def stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def beside(path: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative.replace("\\", "/")))


def nearest_first(paths: Iterable[str], origin: str) -> list[str]:
    folders = origin.split("/")[:-1]

    def distance(path: str) -> tuple[int, int, str]:
        own = path.split("/")[:-1]
        shared = next((n for n, pair in enumerate(zip(own, folders, strict=False)) if pair[0] != pair[1]), None)
        return -(min(len(own), len(folders)) if shared is None else shared), len(own), path

    return sorted(paths, key=distance)


class Files:
    """A tree without its copies of the binders themselves. Each file is decoded once."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._texts: dict[str, str] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self.tree.paths()):
            if "bind" not in path or not _BINDER_COPY.search(path):
                by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    @cached_property
    def c_sources(self) -> list[str]:
        return self.with_suffix(*C_SOURCES)

    @property
    def is_small(self) -> bool:
        return len(self.c_sources) <= SMALL_TREE

    def with_suffix(self, *suffixes: str) -> list[str]:
        return sorted(path for name, paths in self._by_name.items() if name.endswith(suffixes) for path in paths)

    def ending_in(self, tail: str) -> list[str]:
        """The paths whose last components are `tail`."""
        named = self._by_name.get(tail.rpartition("/")[2], ())
        return [path for path in named if path == tail or path.endswith("/" + tail)]

    def __contains__(self, path: str) -> bool:
        return path in self._by_name.get(path.rpartition("/")[2], ())

    def text(self, path: str) -> str:
        if path not in self._texts:
            data = self.tree.read(path)
            self._texts[path] = decode(data) if len(data) <= LARGEST_FILE else ""
        return self._texts[path]

    def prefetch(self, paths: Iterable[str]) -> None:
        if missing := [path for path in paths if path not in self._texts]:
            self.tree.prefetch(missing)

    def in_batches(self, paths: list[str], size: int = 16) -> Iterator[str]:
        """Fetch ahead in growing batches, for a search that may stop early."""
        start = 0
        while batch := paths[start : start + size]:
            self.prefetch(batch)
            yield from batch
            start, size = start + size, size * 3
