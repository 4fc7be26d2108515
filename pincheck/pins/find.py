"""The pins of a tree."""

from collections.abc import Iterable, Sequence

from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.pins.layout import homes_with_code, pin_files
from pincheck.pins.project import Project, project_of
from pincheck.pins.reader import Reader

__all__ = ["Project", "find_build_pins", "find_builds", "find_copies", "find_projects", "project_of"]


def find_projects(tree: Tree, settings: Settings) -> tuple[Project, ...]:
    """Every project with the pins of its Python manifests and locks. The first is always the tree's root."""
    reader = Reader(tree)
    forms = pin_files(reader.paths, settings)
    homes = homes_with_code(reader.paths, forms)
    key = ascii(([(path, reader.digest(path)) for path in forms], homes, settings.pin, sorted(tree.submodules())))

    def read(own: Reader) -> tuple[Project, ...]:
        from pincheck.pins.projects import read_projects

        tree.prefetch(forms)
        return read_projects(own, forms, homes, settings)

    return reader.remembered(key, tuple[Project, ...], read)


def find_build_pins(tree: Tree, settings: Settings, files: Iterable[str] | None = None) -> tuple[Pin, ...]:
    """The pins in Dockerfiles, workflows, shell scripts, CMake, Bazel and submodules. Nothing here is an error.

    Give a pin's `files` to read only those, as at another commit.
    """
    return find_builds(tree, settings, files)[0]


def find_builds(
    tree: Tree, settings: Settings, files: Iterable[str] | None = None
) -> tuple[tuple[Pin, ...], tuple[str, ...]]:
    """Those pins, and why others in the same files could not be read, each with its file and line."""
    from pincheck.pins.builds import build_files, read_builds

    reader = Reader(tree)
    return read_builds(reader, build_files(reader, settings, files))


def find_copies(tree: Tree, pins: Sequence[Pin], settings: Settings | None = None) -> tuple[tuple[Pin, Pin], ...]:
    """Each git pin, paired with each build file's or document's pin of the same repository."""
    if not any(pin.kind in ("git", "archive") for pin in pins):
        return ()
    from pincheck.pins.copies import copies_of

    return copies_of(Reader(tree), pins, settings or Settings())
