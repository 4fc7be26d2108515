"""The gate: one run, less what the team has chosen to live with."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pincheck.engine.adoption import comments, policy
from pincheck.engine.secrets import without_secrets
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import FailOn, Options, Settings
from pincheck.model.report import Report
from pincheck.settings import Place, load, locate


class Terms(Struct, frozen=True):
    """What one call asks of the gate. What is unset comes from the settings."""

    fail_on: FailOn | None = None
    baseline: Path | None = None
    write_baseline: Path | None = None


def gate(path: Path, options: Options, terms: Terms, progress: Callable[[str], None]) -> Report:
    """Any failure to look is in the report's `problems`, so that every format can carry it."""
    try:
        place = locate(path)
        settings = load(place.root)
        policy.validate(settings)
        from pincheck.engine.run import run

        return adopt(run(place.root, settings, options, progress), place, settings, options, terms)
    except NoVerdictError as error:
        return without_secrets(Report(problems=(str(error),)))


def adopt(raw: Report, place: Place, settings: Settings, options: Options, terms: Terms) -> Report:
    raw = without_secrets(raw)
    # Where findings may be missing, a comment or baseline entry that matches none proves nothing.
    saw_all = not (raw.problems or options.only or options.extra or options.base or options.pins)
    found = [finding for finding in raw.findings if place.holds(finding.span.path)]
    ignores = [ignore for ignore in raw.ignores if place.holds(ignore.span.path)]
    uncommented, unused = comments.apply(found, ignores, saw_all=saw_all)
    kept = list(policy.apply(uncommented, settings))
    limit = [f"Only findings in {place.part} are shown. The counts of uses cover the whole project."]
    report = replace(
        raw,
        findings=(*kept, *policy.apply(unused, settings)),
        silenced=len(found) - len(kept),
        notes=(*raw.notes, *(limit if place.part else ())),
        problems=raw.problems or policy.shortfall(raw, settings.min_checked),
        fail_on=terms.fail_on or settings.fail_on,
        folder=place.folder,
    )
    if terms.write_baseline:
        report = _write_baseline(report, terms.write_baseline, place, saw_all)
    elif file := terms.baseline or (place.root / settings.baseline if settings.baseline else None):
        report = _apply_baseline(report, file, place, settings, saw_all)
    return replace(report, findings=tuple(sorted(report.findings, key=lambda finding: finding.span)))


def _apply_baseline(report: Report, file: Path, place: Place, settings: Settings, saw_all: bool) -> Report:
    from pincheck.engine.adoption import baseline

    new, unmatched = baseline.apply(report.findings, baseline.read(file))
    gone = [entry for entry in unmatched if saw_all and place.holds(entry.path)]
    stale = policy.apply(baseline.stale(gone, file, place.root), settings)
    return replace(report, findings=(*new, *stale), baselined=len(report.findings) - len(new))


def _write_baseline(report: Report, file: Path, place: Place, saw_all: bool) -> Report:
    from pincheck.engine.adoption import baseline

    if report.problems:
        return replace(report, notes=(*report.notes, f"{file} was not written, because there is no verdict."))
    entries = baseline.entries_of(report.findings)
    # Reading first also refuses to overwrite a file that is no baseline.
    unmatched = Counter(baseline.read_if_written(file)) - Counter(entries)
    unseen = [entry for entry in unmatched.elements() if not (saw_all and place.holds(entry.path))]
    baseline.write(file, entries + unseen)
    return replace(
        report,
        findings=tuple(finding for finding in report.findings if finding.severity == "note"),
        baselined=len(entries),
        notes=(*report.notes, f"Wrote the baseline to {file}."),
    )
