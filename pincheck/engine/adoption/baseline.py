"""A file of known findings, which do not fail the gate."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from pincheck.checks import stale_baseline
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.span import Span
from pincheck.model.text import decode
from pincheck.reports.identity import digest
from pincheck.settings.saving import save

FORMAT = 1


class Entry(Struct, frozen=True, order=True):
    """One finding. Equal findings have an entry each."""

    path: str
    scope: str
    code: str
    package: str
    symbol: str
    digest: str


class _Header(Struct, frozen=True, rename="kebab"):
    pincheck_baseline: int


class _Content(Struct, frozen=True):
    findings: tuple[Entry, ...]


def read(path: Path) -> tuple[Entry, ...]:
    try:
        content = json.loads(decode(path.read_bytes()))
        version = msgspec.convert(content, _Header).pincheck_baseline
        if version != FORMAT:
            raise NoVerdictError(
                f"{path}: this baseline has format {version}, and this pincheck reads format {FORMAT}. "
                "Upgrade pincheck, or delete the file and write it again with --write-baseline."
            )
        return msgspec.convert(content, _Content).findings
    except OSError as error:
        raise NoVerdictError(f"{path}: no baseline: {error.strerror}. Write one with --write-baseline.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise NoVerdictError(
            f"{path}: not a pincheck baseline: {error}. Name another file, or delete it and use --write-baseline."
        ) from error


def read_if_written(path: Path) -> tuple[Entry, ...]:
    return read(path) if path.exists() and path.stat().st_size else ()


def write(path: Path, entries: Iterable[Entry]) -> None:
    # An entry a line, in order, so that branches merge.
    rows = ",".join(f"\n    {json.dumps(msgspec.to_builtins(entry))}" for entry in sorted(entries))
    save(path, f'{{\n  "pincheck-baseline": {FORMAT},\n  "findings": [{rows}\n  ]\n}}\n'.encode())


def entries_of(findings: Iterable[Finding]) -> list[Entry]:
    return [_entry(finding) for finding in findings if finding.severity != "note"]


def apply(findings: Iterable[Finding], entries: Iterable[Entry]) -> tuple[list[Finding], list[Entry]]:
    """The findings that the baseline lacks, and its entries that match no finding."""
    left = Counter(entries)
    new = []
    for finding in findings:
        if left[entry := _entry(finding)]:
            left[entry] -= 1
        else:
            new.append(finding)
    return new, list(left.elements())


def stale(entries: Sequence[Entry], path: Path, root: Path) -> list[Finding]:
    if not entries:
        return []
    text = decode(path.read_bytes())
    lines = {word: number for number, line in enumerate(text.splitlines(), 1) for word in line.split('"')}
    path = path.resolve()
    name = Path(os.path.relpath(path, root)).as_posix() if path.drive == root.drive else path.name
    return [
        stale_baseline.check(Span(name, lines.get(entry.digest, 1)), entry.code, entry.path, entry.symbol)
        for entry in entries
    ]


def _entry(finding: Finding) -> Entry:
    return Entry(finding.span.path, finding.scope, finding.code, finding.package, finding.symbol, digest(finding))
