"""Applies the ports that findings carry, in memory, and keeps those that a new check confirms."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pincheck.checks import default_changed, name_deprecated
from pincheck.engine.bench import Bench
from pincheck.fixes.text import Text
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.report import Report
from pincheck.reports.wording import counted

Files = Mapping[str, bytes]
_Key = tuple[str, str, str, str]
_MOST_ROUNDS = 50


class Ported(Struct, frozen=True):
    files: Files
    """The new content of each file that changes."""
    findings: tuple[Finding, ...]
    """Those that are ported."""
    report: Report
    """What is left."""

    @property
    def extent(self) -> str:
        paths = {finding.span.path for finding in self.findings}
        return f"{counted(len(self.findings), 'use')} in {counted(len(paths), 'file')}"


def fix(bench: Bench) -> Report:
    ported = port(bench, Ported({}, (), bench.report({})), bench.report)
    bench.write(ported.files)
    return replace(ported.report, notes=(*ported.report.notes, *[f"Ported {ported.extent}."] * bool(ported.files)))


def port(bench: Bench, state: Ported, check: Callable[[Files], Report], unported: Report | None = None) -> Ported:
    """Ports that meet in the text take a round each, and one port may bring another to light.

    `unported` is what `check` says before any port, where the findings to port come from another kind of run.
    """
    refused: set[_Key] = set()
    unported = unported or state.report
    for _ in range(0 if state.report.problems else _MOST_ROUNDS):
        # An edit ends a call's history, which would hide any other finding that rests on it.
        held = {f.span for f in state.report.findings if not f.edits and f.code != name_deprecated.CODE}
        wanted = [
            finding
            for finding in state.report.findings
            if finding.edits
            and finding.span not in held
            and key_of(finding) not in refused
            and (bench.options.write_defaults or finding.code != default_changed.CODE)
        ]
        files, applied = _apply(bench, state.files, wanted)
        if not applied:
            break
        bench.progress("checking the ports")
        report = check(files)
        if report.problems:
            raise NoVerdictError(f"the ported code has no verdict, so nothing was changed: {report.problems[0]}")
        before, done, after = (Counter(map(key_of, each)) for each in (state.report.findings, applied, report.findings))
        # An error that goes with no port of its own has only been hidden.
        hidden = Counter(key_of(each) for each in unported.findings if each.severity == "error") - done - after
        failed = {key for key in done if after[key] > before[key] - done[key] or any(key[0] == k[0] for k in hidden)}
        refused |= failed
        if not failed:
            state, unported = Ported(files, (*state.findings, *applied), report), report
    return state


def key_of(finding: Finding) -> _Key:
    """The same before and after an edit. An error that only changes its kind is not mended."""
    return finding.span.path, finding.scope, finding.symbol, "" if finding.severity == "error" else finding.code


def _apply(bench: Bench, files: Files, findings: Sequence[Finding]) -> tuple[Files, list[Finding]]:
    tree, paths = bench.tree(files), {finding.span.path for finding in findings}
    texts = {path: Text(path, tree.read(path)) for path in paths}
    applied = [finding for finding in findings if texts[finding.span.path].add(finding.edits)]
    return {**files, **{path: texts[path].edited() for path in {f.span.path for f in applied}}}, applied
