"""One run: from pins to sources, through the uses and their history, to findings."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from pincheck.checks import pin_moved
from pincheck.engine.outcome import Outcome, total
from pincheck.engine.pin_findings import pin_findings
from pincheck.engine.plan import Subject, Trial, plan
from pincheck.engine.shelf import Opened, Revision
from pincheck.engine.sweep import sweep
from pincheck.engine.workspace import Part, Workspace
from pincheck.history.timeline import counterpart
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.options import Options, Settings
from pincheck.model.report import Ignore, PinStatus, Report
from pincheck.model.text import decode
from pincheck.model.tree import Tree
from pincheck.settings.names import normalised, suggestion

Progress = Callable[[str], None]


def run(root: Path, settings: Settings, options: Options, progress: Progress) -> Report:
    workspace = Workspace(root, settings, options)
    workspace.shelf.prefers_snapshot = options.access.offline and not (options.deep or options.pins)
    return check(workspace, progress)


def check(workspace: Workspace, progress: Progress) -> Report:
    progress("reading pins")
    problems = [problem for part in workspace.parts for problem in part.problems]
    parts = [part for part in workspace.parts if part.pins or workspace.previews]
    if not problems:
        _require_pins(workspace, parts)
    outcomes, statuses, notes = [Outcome(problems=problems)], [], list[str]()
    for part in parts:
        outcome, subjects = _check(part, progress)
        outcomes.append(outcome)
        statuses += [_status(workspace, subject, outcome) for subject in subjects]
        notes += part.notes
    whole = total(outcomes)
    findings = [_with_excerpt(finding, workspace.tree) for finding in _distinct(whole.findings)]
    return Report(
        findings=tuple(findings),
        pins=tuple(dict.fromkeys(statuses)),
        checked=sum(whole.checked.values()),
        unchecked=tuple(whole.unchecked),
        unreached=tuple(_distinct(whole.unreached)),
        notes=tuple(dict.fromkeys([*notes, *whole.notes, *_notes(workspace, statuses)])),
        problems=tuple(dict.fromkeys(whole.problems)),
        ignores=tuple(_ignores(workspace, findings)),
    )


def _check(part: Part, progress: Progress) -> tuple[Outcome, list[Subject]]:
    workspace, code, problems = part.workspace, part.code, []
    try:
        subjects, timeline = part.subjects(), part.timeline
    except NoVerdictError as error:
        subjects, timeline, problems = part.subjects(with_history=False), None, [str(error)]
    progress("reading sources")
    trials = plan(workspace.shelf, code.provider, subjects, code.imported)
    options = workspace.options
    context = workspace.settings.python, options.access, workspace.shelf.rules.key
    outcome = sweep(code, subjects, trials, context, progress)
    outcome.problems += problems
    if outcome.suspects:
        from pincheck.engine.intent import settle

        progress("reading history")
        outcome.findings += settle(outcome.suspects, trials, part.pins, timeline, workspace.tree)
    if outcome.findings and any(subject.pin.kind == "range" for subject in subjects):
        from pincheck.engine.bounds import with_bounds

        outcome.findings = with_bounds(outcome.findings, workspace.shelf, code, subjects)
    if any(isinstance(opened, Opened) and opened.is_recorded for opened in workspace.shelf.asked.values()):
        from pincheck.engine.verdicts import recall

        recall(part, subjects, outcome)
    elif not outcome.problems and (options.deep or any(subject.recent_move for subject in subjects)):
        from pincheck.engine.between.verdict import between

        progress("checking the pinned packages against each other")
        outcome = total([outcome, between(part, subjects, trials)])
    outcome.findings += [] if workspace.options.code_only else _on_pins(part, subjects, trials, outcome)
    return outcome, subjects


def _on_pins(part: Part, subjects: Sequence[Subject], trials: Sequence[Trial], outcome: Outcome) -> list[Finding]:
    workspace, found = part.workspace, list[Finding]()
    moves = [(before, subject.pin) for subject in subjects if (before := subject.recent_move)]
    if any(pin.extras for pin in part.declared):
        from pincheck.engine.extras import unguarded_imports

        found += unguarded_imports(part.code, trials[0].lineup, part.declared)
    try:
        project = replace(part.project, pins=(*part.project.pins, *part.built))
        found += pin_findings(workspace.tree, project, workspace.store, moves, workspace.options, workspace.settings)
    except NoVerdictError as error:
        outcome.problems += [] if outcome.problems else [str(error)]
    for before, after in moves:
        written = counterpart(after, part.pins)
        is_used = after.package in outcome.checked or not after.indirect
        if is_used and written and written.span:
            found.append(pin_moved.check(before, after, written.span, _distinct([*outcome.findings, *found])))
    return found


def _require_pins(workspace: Workspace, parts: Sequence[Part]) -> None:
    options = workspace.options
    for package in options.only:
        if all(normalised(package) != pin.package for pin in workspace.previews):
            workspace.pins_of(package)
    extras = {extra for part in workspace.parts for pin in part.project.pins for extra in pin.extras}
    if options.extra and normalised(options.extra) not in extras:
        raise NoVerdictError(
            f"no pin is in an extra or group named {options.extra}. {suggestion(options.extra, extras)}"
        )
    if not parts:
        notes = "".join(f" {note}" for part in workspace.parts for note in part.notes)
        raise NoVerdictError(
            f"no pin was found in {workspace.root}. Run pincheck in a project that lists its dependencies.{notes}"
        )


def _distinct(findings: Sequence[Finding]) -> list[Finding]:
    """A fault that several revisions show is one finding."""
    found: dict[object, Finding] = {}
    for finding in findings:
        found.setdefault((finding.span, finding.code, finding.message), finding)
    return list(found.values())


def _with_excerpt(finding: Finding, tree: Tree) -> Finding:
    span = finding.span
    if finding.excerpt or span.path not in tree.paths():
        return finding
    lines = decode(tree.read(span.path)).replace("\r\n", "\n").split("\n")
    return replace(finding, excerpt=tuple(lines[span.line - 1 : max(span.line, span.end_line)]))


def _ignores(workspace: Workspace, findings: Sequence[Finding]) -> Iterator[Ignore]:
    sketches = {path: sketch for part in workspace.parts for path, sketch in part.code.sketches.items()}
    yield from (ignore for sketch in sketches.values() for ignore in sketch.ignores)
    others = {finding.span.path for finding in findings} | {
        path for part in workspace.parts for path in part.project.files
    }
    for path in sorted(others - sketches.keys()):
        if path in workspace.tree.paths() and "pincheck:" in (text := decode(workspace.tree.read(path))):
            from pincheck.engine.adoption.comments import ignores_in

            yield from ignores_in(path, text)


def _status(workspace: Workspace, subject: Subject, outcome: Outcome) -> PinStatus:
    opened = workspace.shelf.asked.get(Revision(subject.pin))
    before = subject.recent_move
    status = PinStatus(
        subject.pin,
        earlier=tuple(pin.revision or pin.label for pin in subject.earlier),
        moved_from=(before.revision or before.label) if before else "",
    )
    is_used = subject.pin.package in outcome.checked or any(
        f.package == subject.pin.package and f.symbol for f in outcome.findings
    )
    if is_used and opened is None:
        opened = workspace.shelf.attempt(Revision(subject.pin))
    if isinstance(opened, Opened) and is_used:
        if before and workspace.options.count_changes:
            from pincheck.engine.comparison import count_others

            status = replace(status, other_changes=count_others(workspace, before, subject.pin))
        return replace(status, resolved=opened.resolved, origin=opened.origin)
    return replace(
        status,
        passed_over="it cannot be read"
        if isinstance(opened, NoVerdictError) and outcome.problems
        else "no use of it was found",
    )


def _notes(workspace: Workspace, statuses: Sequence[PinStatus]) -> Iterator[str]:
    if workspace.repository is None:
        yield "This is not a git repository, so only the checks that need no history ran."
    for status in statuses:
        if status.origin == "rules":
            yield f"The source of {status.pin.package} {status.pin.label} is out of reach: rules give its API."
    is_native = any(status.origin == "git" and status.pin.role == "build" for status in statuses)
    if is_native and any(path.endswith((".c", ".cc", ".cpp", ".cu", ".hip")) for path in workspace.tree.paths()):
        yield "Only Python callers are checked. This project's C and C++ code may use the same pins."
