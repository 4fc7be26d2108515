"""`select`, `ignore`, `severity` and `min-checked`."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from pincheck.checks.catalogue import codes
from pincheck.model.finding import Finding
from pincheck.model.options import Override, Settings
from pincheck.model.report import Report
from pincheck.settings.names import suggestion
from pincheck.settings.reading import mistake


def validate(settings: Settings) -> None:
    """A misspelt code in `select` would switch the gate off."""
    named = [code for table in _tables(settings) for code in (*table.select, *table.ignore, *table.severity)]
    known = codes() if named else []
    for code in named:
        if code not in known:
            raise mistake(f"`{code}` is not a finding code. {suggestion(code, known)}")
    for table in settings.override:
        _matcher(table.paths)


def apply(findings: Iterable[Finding], settings: Settings) -> Iterator[Finding]:
    """Later tables win. A `select` replaces all earlier choices of codes, and an `ignore` adds to them."""
    tables = [(table, _matcher(table.paths)) for table in _tables(settings)]
    for finding in findings:
        shown, severity = True, finding.severity
        for table, covers in tables:
            if (not table.packages or finding.package in table.packages) and covers(finding.span.path):
                shown = (finding.code in table.select if table.select else shown) and finding.code not in table.ignore
                severity = table.severity.get(finding.code, severity)
        if shown:
            yield replace(finding, severity=severity)


def shortfall(report: Report, least: float) -> tuple[str, ...]:
    uses = report.checked + len(report.unchecked)
    if report.checked / max(uses, 1) >= least:
        return ()
    return (
        f"{report.checked} of {uses} uses could be checked, and `min-checked` asks for {least * 100:g}%. "
        "List the others with --verbose, or lower the setting.",
    )


def _tables(settings: Settings) -> tuple[Override, ...]:
    return Override(select=settings.select, ignore=settings.ignore, severity=settings.severity), *settings.override


def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: True
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(f"/{p[2:]}" if p.startswith("./") else p for p in patterns).match_file
    except ValueError as error:
        raise mistake(f"`paths`: {error}. Write it as in .gitignore.") from error
