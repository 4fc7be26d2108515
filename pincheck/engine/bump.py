"""Moves every copy of a pin and ports the callers, in all files or none."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from pincheck.checks import lock_mismatch, pin_drift, pin_moved
from pincheck.engine.bench import Bench
from pincheck.engine.course import Course, chosen_pin
from pincheck.engine.porting import Files, Ported, key_of, port
from pincheck.fixes.text import Text
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin, short_revision
from pincheck.model.report import Report
from pincheck.model.span import Edit, Span
from pincheck.pins.address import is_hash, repository_of, same_commit
from pincheck.pins.mentions import mentions_of
from pincheck.pins.narrow import allows

_UPGRADES = {
    "uv.lock": "uv lock --upgrade-package {requirement}",
    "poetry.lock": "poetry update --lock {package}",
    "pdm.lock": "pdm update --no-sync {package}",
    "pixi.lock": "pixi update {package}",
    "Pipfile.lock": "pipenv upgrade {package}",
}


def bump(bench: Bench, package: str, to: str, extra: str) -> Report:
    pin, drifted = chosen_pin(bench.workspace, package, extra)
    if pin.kind == "range":
        raise NoVerdictError(
            f"{pin.package} {pin.label} ({pin.span}) is a range, which has no one revision to move. "
            "Edit its bounds, then run `pincheck --fix`."
        )
    move = _Move(bench, Course(bench.workspace, pin), drifted, to)
    files, left = move.applied({})
    preview = move.course.at(move.target)
    # Where a lock or a submodule holds the pin, the files will not show the move.
    stand_in = preview if pin.role == "lock" or _submodule(pin) else None
    # Only a preview has today's pin to compare with, whether or not git holds it.
    before = bench.report({}, preview if move.target != move.course.start else None)
    report = before if before.problems else bench.report(files, stand_in)
    if report.problems:
        return replace(report, notes=(*report.notes, "Nothing was changed."))
    ported = port(bench, Ported({}, (), before), lambda ports: bench.report(move.applied(ports)[0], stand_in), report)
    report = ported.report if ported.files else report
    bench.write(move.applied(ported.files)[0])
    label = short_revision(move.name)
    notes = [f"Moved {pin.package} from {pin.label} to {label} in {', '.join(files)}."] * bool(files)
    notes += [f"{pin.package} is at {label} already."] * (not files and not left)
    notes += [f"Ported {ported.extent}."] * bool(ported.files)
    notes += dict.fromkeys(_step(copy, preview) for copy in left)
    findings = [finding for finding in report.findings if not _is_said(finding, pin, left)]
    return replace(report, findings=(*findings, *_unseen(before, ported, report)), notes=(*report.notes, *notes))


class _Move:
    def __init__(self, bench: Bench, course: Course, drifted: Sequence[Pin], to: str) -> None:
        self._bench, self.course, self._is_asked = bench, course, bool(to)
        self._drifted = {(_path(copy), copy.revision) for copy in drifted}
        name = to or course.newest()
        self.target = course.resolve(name)
        self.name = name if course.is_tag(name) else self.target

    def applied(self, ports: Files) -> tuple[Files, list[Pin]]:
        """The files with the move made, those of the pins first. And the copies that only another tool can move."""
        tree, texts, left = self._bench.tree(ports), dict[str, Text](), []
        for copy in mentions_of(tree, self.course.pin, self._bench.workspace.settings):
            if (revision := self._spelling(copy)) == copy.revision:
                continue
            if copy.role == "lock" or _submodule(copy):
                left.append(copy)
                continue
            assert copy.span
            path = copy.span.path
            text = texts[path] = texts.get(path) or Text(path, tree.read(path))
            if copy.hashes:
                raise _stuck(copy, "a hash of the download stands beside it")
            edits = [Edit(copy.span, revision), *_new_key(copy, copy.span, revision, text)]
            if text.at(copy.span).lower() != copy.revision.lower() or not text.add(edits):
                raise _stuck(copy, "the revision is not written out there")
        moved = {path: text.edited() for path, text in texts.items()}
        return moved | {path: data for path, data in ports.items() if path not in moved}, left

    def _spelling(self, copy: Pin) -> str:
        """What a mention of the package is to say. A hash keeps its length, and a tag stays a tag if it can."""
        course, revision = self.course, copy.revision
        if not course.is_git:
            if copy.kind == "range" and allows(revision, course.start) and not allows(revision, self.target):
                raise _stuck(copy, f"the range {revision} does not allow {self.target}")
            is_copy = copy.kind == "version" and allows(f"=={revision}", course.start)
            return self.target if is_copy and self.target != course.start else revision
        is_tag = course.is_tag(revision)
        if not repository_of(copy) or not (is_tag or is_hash(revision)):
            is_own_branch = bool(repository_of(copy)) and revision == (course.pin.requested or course.pin.revision)
            return self.name if is_own_branch and self._is_asked else revision
        commit = course.resolve(revision) if is_tag else revision
        if same_commit(commit, self.target) or not (
            same_commit(commit, course.start) or (_path(copy), revision) in self._drifted
        ):
            return revision
        if not is_tag:
            return self.target[: len(revision)]
        return self.name if self.name != self.target else course.tag_of(self.target) or self.target


def _new_key(copy: Pin, span: Span, revision: str, text: Text) -> list[Edit]:
    """Some places take only a tag, or only a branch."""
    before = text.at(Span(span.path, span.line, 1, span.line, span.column))
    found = re.search(r"""(?:\b(tag|branch)["']?\s*[=:]|(?<!\S)-b|--branch=?|refs/(?:tags|heads)/)\s*["']?$""", before)
    if found is None or (not is_hash(revision) and found[1] != "branch"):
        return []
    if not (found[1] and span.path.endswith(("pyproject.toml", "pixi.toml"))):
        raise _stuck(copy, f"it takes a tag or a branch, and cannot take {short_revision(revision)}")
    return [Edit(Span(span.path, span.line, found.start(1) + 1, span.line, found.end(1) + 1), "rev")]


def _path(pin: Pin) -> str:
    return pin.span.path if pin.span else ""


def _submodule(pin: Pin) -> str:
    return pin.files[1] if len(pin.files) == 2 and pin.files[0].endswith(".gitmodules") else ""


def _stuck(copy: Pin, cause: str) -> NoVerdictError:
    return NoVerdictError(
        f"{copy.package} cannot be moved at {copy.span}: {cause}. Nothing was changed. "
        "Edit that place, then run this again."
    )


def _step(copy: Pin, target: Pin) -> str:
    if folder := _submodule(copy):
        git = f"git -C {shlex.quote(folder)}"
        return f"Now move the submodule: {git} fetch && {git} checkout {target.revision}"
    requirement = f"{target.package}=={target.revision}" if target.kind == "version" else target.package
    path, name = _path(copy), posixpath.basename(_path(copy))
    command = _UPGRADES.get(name, "" if name.endswith(".toml") else "pip-compile --upgrade-package {requirement}")
    command = command.format(package=shlex.quote(target.package), requirement=shlex.quote(requirement))
    return f"Now bring {path} to {target.label}, with the tool that made it{f': {command}' if command else '.'}"


def _is_said(finding: Finding, pin: Pin, left: Sequence[Pin]) -> bool:
    """Whether the notes say it better: that the pin moved, and which steps are left to other tools."""
    codes = (pin_moved.CODE, lock_mismatch.CODE) if left else (pin_moved.CODE,)
    return (finding.code in codes and finding.package == pin.package) or (
        finding.code == pin_drift.CODE and any(copy.span == finding.span for copy in left)
    )


def _unseen(before: Report, ported: Ported, after: Report) -> list[Finding]:
    """What the move breaks in calls that git does not hold yet. Once it is made, they seem written for it."""
    unseen = Counter(map(key_of, before.findings)) - Counter(map(key_of, (*ported.findings, *after.findings)))
    done = {finding.span for finding in ported.findings}
    return [each for each in before.findings if each.symbol and each.span not in done and key_of(each) in unseen]
