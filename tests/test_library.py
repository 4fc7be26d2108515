import shutil

import pytest

import pincheck
from tests.support.demo import moved_example


def test_check_returns_the_report(tmp_path):
    report = pincheck.check(moved_example(tmp_path), only="copy-engine")
    assert isinstance(report, pincheck.Report) and not report.passed
    assert [(f.code, str(f.span)) for f in report.findings if f.severity == "error"] == [
        ("argument-moved", "link.py:5")
    ]


def test_no_verdict_is_raised_so_that_it_cannot_be_taken_for_a_pass(tmp_path):
    project = moved_example(tmp_path)
    shutil.move(tmp_path / "upstream", tmp_path / "gone")
    with pytest.raises(pincheck.NoVerdictError, match="copy-engine") as raised:
        pincheck.check(project)
    assert raised.value.report.status == 2


def test_an_unknown_severity_is_refused():
    with pytest.raises(ValueError, match="fail_on"):
        pincheck.check(fail_on="warnings")
