"""Asks upstream repositories what the checks on commit pins need to know."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from pincheck import cache
from pincheck.checks import pin_backwards, pin_drift, pin_floating, pin_unmerged
from pincheck.checks._pins import on_pin
from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.pins.address import as_git, is_hash, repository_of, same_commit
from pincheck.pins.drift import suspects
from pincheck.pins.project import Project
from pincheck.sources.store import Store

_BRANCH_ARCHIVE = r"/refs/heads/|/(?:archive|tarball|zipball|zip|tar\.gz|get)/(?:main|master|HEAD)(?![\w-])"


def commit_findings(
    tree: Tree,
    project: Project,
    pins: Sequence[Pin],
    moves: Sequence[tuple[Pin, Pin]],
    store: Store,
    settings: Settings,
) -> Iterator[Finding]:
    """`pins` are those of the project that the run covers."""
    for copy, originals in suspects(tree, project, pins, settings):
        yield from _asking(pin_drift.CODE, copy, partial(_drift, copy, originals, store))
    for pin in pins:
        if pin.indirect or not repository_of(pin):
            continue
        if not is_hash(pin.revision):
            yield from _asking(pin_floating.CODE, pin, partial(_floating, pin, store))
        elif pin.kind == "git":
            yield from _asking(pin_unmerged.CODE, pin, partial(_unmerged, pin, store))
    for earlier, pin in moves:
        if earlier.kind == pin.kind == "git" and repository_of(earlier) == repository_of(pin):
            placed = replace(pin, span=pin.span or earlier.span)
            yield from _asking(pin_backwards.CODE, placed, partial(_backwards, earlier, placed, store))


def _asking(code: str, pin: Pin, ask: Callable[[], Finding | None]) -> Iterator[Finding]:
    """Whether an unreachable repository leaves the run without a verdict depends on the project's imports."""
    try:
        if finding := ask():
            yield finding
    except NoVerdictError as error:
        yield on_pin(code, "note", pin, f"{pin.package} {pin.label} was not checked for this", cause=redact(str(error)))


def _drift(copy: Pin, originals: Sequence[Pin], store: Store) -> Finding | None:
    def commit(pin: Pin) -> str:
        """Empty for a branch, which is no pin of one commit, and for a word that only stands in for a revision."""
        return pin.revision if is_hash(pin.revision) else _tagged(pin.revision, as_git(originals[0]), store)

    copied = commit(copy)
    pinned = [commit(pin) for pin in originals] if copied else []
    if not any(pinned) or any(same_commit(copied, each) for each in pinned):
        return None
    return pin_drift.check(copy, [pin for pin, each in zip(originals, pinned, strict=True) if each])


def _tagged(revision: str, repository: Pin, store: Store) -> str:
    name = revision.removeprefix("refs/").removeprefix("tags/")
    return store.remote(repository).refs().get(f"refs/tags/{name}", "") if name else ""


def _floating(pin: Pin, store: Store) -> Finding | None:
    if pin.kind == "archive":
        return pin_floating.check(pin, "") if re.search(_BRANCH_ARCHIVE, pin.url) else None
    if _tagged(pin.revision, pin, store):
        return None
    head = store.remote(pin).resolve(pin.revision)
    return None if pin.revision and head.startswith(pin.revision.lower()) else pin_floating.check(pin, head)


def _unmerged(pin: Pin, store: Store) -> Finding | None:
    # Any other branch may be deleted, so only a commit of the default branch is not asked about again.
    key = f"{repository_of(pin)} {pin.revision}"
    if cache.load("merged", key, derived=False):
        return None
    remote = store.remote(pin)
    sha = remote.resolve(pin.revision)
    if sha in remote.refs().values():
        return None
    upstream = store.upstream(pin)
    if not upstream.is_on_a_ref(sha):
        return pin_unmerged.check(pin)
    head = remote.refs("HEAD").get("HEAD")
    if head and upstream.lookup(head) and upstream.is_ancestor(sha, head):
        cache.store("merged", key, b"yes", derived=False)
    return None


def _backwards(earlier: Pin, pin: Pin, store: Store) -> Finding | None:
    remote = store.remote(pin)
    old, new = remote.resolve(earlier.revision), remote.resolve(pin.revision)
    if old == new or cache.load("forwards", f"{old} {new}", derived=False):
        return None
    upstream = store.upstream(pin)
    # Leaving a commit that no branch holds any more, as after a squash merge, is the cure and not the fault.
    if not upstream.is_on_a_ref(old):
        return None
    if upstream.is_ancestor(old, new):
        cache.store("forwards", f"{old} {new}", b"yes", derived=False)
        return None
    backwards = upstream.is_ancestor(new, old)
    # Releases are often tagged on branches of their own, so a later one need not contain an earlier one.
    if not backwards and _is_later_release(pin.requested or pin.revision, earlier.requested or earlier.revision):
        return None
    return pin_backwards.check(earlier, pin, diverged=not backwards)


def _is_later_release(name: str, earlier: str) -> bool:
    new, old = (re.search(r"\d{1,9}(?:\.\d{1,9})+", each) for each in (name, earlier))
    return bool(new and old and [*map(int, new[0].split("."))] > [*map(int, old[0].split("."))])
