"""The revisions that one pin can move to."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace
from packaging.version import InvalidVersion, Version

from pincheck.engine.shelf import Revision
from pincheck.engine.workspace import Workspace
from pincheck.git import Remote, Repository
from pincheck.history.timeline import is_same
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.pins.address import as_git, is_hash, repository_of
from pincheck.pins.drift import suspects
from pincheck.pins.ranges import fitting
from pincheck.settings.names import normalised
from pincheck.sources.commit import CommitTree


def chosen_pin(workspace: Workspace, package: str, extra: str) -> tuple[Pin, list[Pin]]:
    """The one pin of a package, and its copies that have drifted from it."""
    if problems := [problem for part in workspace.parts for problem in part.project.problems]:
        raise NoVerdictError(problems[0])
    pins = workspace.pins_of(package)
    pins = [pin for pin in pins if not extra or not pin.extras or normalised(extra) in pin.extras]
    if not pins:
        raise NoVerdictError(f"no pin of {package} is in an extra or group named {extra}. `pincheck pins` lists them.")
    built = pins[:1] if pins[0].role == "build" else []
    projects = [replace(part.project, pins=(*part.project.pins, *built)) for part in workspace.parts]
    drifted = [copy for each in projects for copy, _ in suspects(workspace.tree, each, pins, workspace.settings)]
    first, *others = [pin for pin in pins if all(pin.span != copy.span for copy in drifted)] or pins
    if other := next((pin for pin in others if not is_same(pin, first) and not built), None):
        raise NoVerdictError(
            f"{package} is pinned at {first.label} ({first.span}) and at {other.label} ({other.span}). "
            "Choose one with --extra, or give the folder of one project."
        )
    return first, drifted


class Course:
    def __init__(self, workspace: Workspace, pin: Pin) -> None:
        self._workspace, self.pin = workspace, pin
        self.is_git = bool(repository_of(pin))
        if not self.is_git and pin.kind not in ("version", "range"):
            raise NoVerdictError(
                f"{pin.package} is pinned to a file or folder ({pin.span}), which has no other revisions. "
                "Try another with --pin."
            )

    @property
    def remote(self) -> Remote:
        return self._workspace.store.remote(as_git(self.pin))

    def at(self, revision: str) -> Pin:
        pin = as_git(self.pin) if self.is_git else replace(self.pin, kind="version")
        return replace(pin, revision=revision, hashes=(), requested="")

    @cached_property
    def start(self) -> str:
        """The full hash or the version that the pin stands for."""
        if self.is_git:
            return self.remote.resolve(self.pin.revision)
        return self._workspace.shelf.exact(Revision(self.pin)).revision

    def is_tag(self, revision: str) -> bool:
        name = revision.removeprefix("refs/tags/")
        return self.is_git and len(revision) < 40 and f"refs/tags/{name}" in self.remote.refs()

    def tag_of(self, commit: str) -> str:
        """Empty unless exactly one tag names it."""
        tags = [ref[10:] for ref, sha in self.remote.refs().items() if sha == commit and ref.startswith("refs/tags/")]
        return tags[0] if len(tags) == 1 else ""

    def newest(self) -> str:
        """Of the pin's own kind: a release, a tag of the same series, or a branch's head. Never before the pin."""
        found = self._newest()
        return self.start if self.is_before(self.resolve(found), self.start) else found

    def _newest(self) -> str:
        if not self.is_git:
            return self._workspace.shelf.exact(Revision(replace(self.pin, kind="range", revision=""))).revision
        written = self.pin.requested or self.pin.revision
        if not self.is_tag(written) or not (series := re.fullmatch(r"(?:refs/tags/)?(\D*)\d+(?:\.\d+)+.*", written)):
            return self.remote.resolve("" if is_hash(written) or self.is_tag(written) else written)
        tags = (re.fullmatch(rf"refs/tags/({re.escape(series[1])}(\d+(?:\.\d+)+))", ref) for ref in self.remote.refs())
        return max(((tuple(map(int, tag[2].split("."))), tag[1]) for tag in tags if tag), default=((), written))[1]

    def resolve(self, revision: str) -> str:
        if self.is_git:
            return self.remote.resolve(revision)
        if revision == self.start:
            return revision
        with suppress(InvalidVersion):
            if found := self.releases(f"=={Version(revision)}"):
                return found[0]
        raise NoVerdictError(f"{self.pin.package} has no release {revision} that can be installed. Check --to.")

    def releases(self, specifier: str) -> list[str]:
        pin, workspace = self.pin, self._workspace
        listed = workspace.store.releases(pin.package, pin.index, pin.extra_indexes, pin.find_links)
        return fitting(specifier, listed, workspace.settings.python)

    def upstream(self, start: str, end: str) -> Repository:
        upstream = self._workspace.store.upstream(self.at(end))
        return upstream if upstream.lookup(start) else self._workspace.store.upstream(self.at(start))

    def between(self, start: str, end: str, files: set[str]) -> tuple[dict[str, str], list[int]]:
        """The revisions from one to the other, each with its subject, and the places of those that touch the files."""
        if not self.is_git:
            found = dict.fromkeys([start, *self.releases(f">{start},<{end}"), end], "")
            return found, list(range(len(found)))
        upstream, span = self.upstream(start, end), [f"{start}..{end}"]
        found = {start: ""} | {each.sha: each.subject for each in reversed(upstream.log(span, first_parent=True))}
        paths = sorted(f"{self.pin.subdirectory}/{path}".lstrip("/") for path in files)
        touching = {each.sha for each in upstream.log(span, paths, first_parent=True)} if paths else found.keys()
        return found, [index for index, sha in enumerate(found) if sha in touching]

    def prefetch(self, commits: Sequence[str], files: set[str]) -> None:
        """Two fetches for all, where each commit would take two of its own."""
        if self.is_git:
            with suppress(NoVerdictError):  # Checking a commit says what is wrong with it.
                self.remote.prefetch(commits)
                trees = [CommitTree(self.remote, commit, self.pin.subdirectory) for commit in commits]
                self.remote.prefetch(tree.digest(path) for tree in trees for path in files if path in tree.paths())

    def is_before(self, one: str, other: str) -> bool:
        if self.is_git:
            return one != other and self.upstream(one, other).is_ancestor(one, other)
        return Version(one) < Version(other)
