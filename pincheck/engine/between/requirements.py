"""What the metadata of pinned packages says of each other."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement

from pincheck.engine.between.stage import Stage
from pincheck.settings.names import normalised
from pincheck.sources.metadata import requirements


def allows(stage: Stage, package: str, other: str) -> bool:
    """Whether a resolver would install the two together."""
    version = stage.opened[other].provider.version
    needs = (need for need in _needs(stage, package) if normalised(need.name) == other)
    return not version or all(need.specifier.contains(version, prereleases=True) for need in needs)


def needed_by(stage: Stage, packages: Iterable[str]) -> set[str]:
    """The packages themselves, and all that they require."""
    found, pending = set[str](), list(packages)
    while pending:
        if (package := pending.pop()) not in found:
            found.add(package)
            pending += [normalised(need.name) for need in _needs(stage, package)] if package in stage.opened else []
    return found


def _needs(stage: Stage, package: str) -> Iterator[Requirement]:
    """Those that hold with no extra."""
    python = stage.shelf.python
    environment = {"extra": "", "python_version": python, "python_full_version": f"{python}.0"}
    for text in requirements(stage.opened[package].provider.tree):
        with suppress(InvalidRequirement):
            need = Requirement(text)
            if need.marker is None or need.marker.evaluate(environment):
                yield need
