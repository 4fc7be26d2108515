"""Copies of a commit pin that are written differently from it."""

from collections.abc import Iterator, Sequence

from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.pins.address import repository_of, same_commit
from pincheck.pins.find import find_copies, find_projects
from pincheck.pins.project import Project


def suspects(
    tree: Tree, project: Project, chosen: Sequence[Pin], settings: Settings
) -> Iterator[tuple[Pin, list[Pin]]]:
    """Each such copy of a chosen pin, with the pins that it should agree with. A tag may still be the same commit."""
    repositories = {repository_of(pin) for pin in chosen if pin.span} - {""}
    pins = [pin for pin in project.pins if pin.span and repository_of(pin) in repositories]
    originals, pairs = _part(pins)
    found: dict[Pin, list[Pin]] = {}
    for pin, copy in (*pairs, *find_copies(tree, originals, settings)):
        found.setdefault(copy, []).append(pin)
    for copy, each in found.items():
        is_alternative = copy.marker == "matrix" or any(copy.span == pin.span for pin in originals)
        if is_alternative or any(_agree(copy, pin) for pin in each):
            continue
        if not _is_anothers(copy, project, find_projects(tree, settings)):
            yield copy, each


def _part(pins: Sequence[Pin]) -> tuple[list[Pin], list[tuple[Pin, Pin]]]:
    """The first file to pin a repository holds the originals. A later one repeats them, unless for other extras."""
    originals: list[Pin] = []
    pairs: list[tuple[Pin, Pin]] = []
    for pin in pins:
        alike = [other for other in originals if _place(other) == _place(pin)]
        repeats = not any(_file(other) == _file(pin) for other in alike) and any(
            other.marker == pin.marker and (not pin.extras or set(pin.extras) & set(other.extras)) for other in alike
        )
        # Two locks that follow one branch were written at different times, and neither is the other's copy.
        if repeats and pin.revision and pin.role != "lock":
            pairs += [(other, pin) for other in alike]
        else:
            originals.append(pin)
    return originals, pairs


def _is_anothers(copy: Pin, project: Project, projects: Sequence[Project]) -> bool:
    """Whether the copy follows another project of the tree: it agrees with that one's pin, or lies closer to it."""

    def closeness(each: Project) -> int:
        return len(each.root) if not each.root or _file(copy).startswith(each.root + "/") else -1

    for other in projects:
        pins = [pin for pin in other.pins if repository_of(pin) == repository_of(copy)]
        if other.root == project.root or not pins or copy in project.pins:
            continue
        if closeness(other) > closeness(project):
            return True
        if closeness(project) <= 0 and any(_agree(copy, pin) for pin in pins):
            return True
    return False


def _agree(copy: Pin, pin: Pin) -> bool:
    return same_commit(copy.revision, pin.revision) or same_commit(copy.revision, pin.requested)


def _place(pin: Pin) -> tuple[str, str]:
    return repository_of(pin), pin.subdirectory


def _file(pin: Pin) -> str:
    return pin.span.path if pin.span else ""
