"""The gate as test items."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from pincheck.engine.gate import Terms, gate
from pincheck.model.options import Options
from pincheck.model.report import Report
from pincheck.reports import render
from pincheck.reports.view import View, printable


class Gate(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        report = gate(self.config.rootpath, Options(), Terms(), lambda _: None)
        packages = {status.pin.package for status in report.pins if status.origin}
        # This one is there in every run, so that a gate that could not look fails.
        yield Verdict.from_parent(self, name="verdict", failure="\n".join(map(printable, report.problems)))
        for package in sorted(packages | {finding.package for finding in report.findings if report.fails(finding)}):
            own = replace(report, findings=tuple(f for f in report.findings if f.package == package), problems=())
            yield Verdict.from_parent(self, name=package or "project", failure=_failure(own))


def _failure(report: Report) -> str:
    return "" if report.passed else render("text", report, View()).rstrip().rpartition("\n")[0].rstrip()


class Verdict(pytest.Item):
    def __init__(self, *, failure: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._failure = failure

    def runtest(self) -> None:
        if self._failure:
            pytest.fail(self._failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"pincheck: {self.name}"
