import json

import pytest

from pincheck.engine.adoption.comments import ignores_in
from pincheck.engine.gate import Terms, adopt
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options, Settings
from pincheck.settings import Place
from tests.support.findings import finding, label, moved_pin


@pytest.fixture
def known(tmp_path):
    return tmp_path / "known.json"


@pytest.fixture
def gate(tmp_path):
    def run(*findings, part="", settings=None, options=None, raw=None, **terms):
        report = moved_pin(*findings, **raw or {})
        return adopt(report, Place(tmp_path, part), settings or Settings(), options or Options(), Terms(**terms))

    return run


def left(report):
    return [(found.code, str(found.span)) for found in report.findings if found.severity != "note"]


def test_warnings_fail_only_when_asked(gate):
    warning, strict = finding(severity="warning"), Settings(fail_on="warning")
    assert gate(warning).status == gate(warning, settings=strict, fail_on="error").status == 0
    assert gate(warning, fail_on="warning").status == gate(warning, settings=strict).status == 1
    assert gate(fail_on="warning").status == 0


def test_no_setting_makes_a_pass_of_no_verdict(gate):
    assert gate(finding(), settings=Settings(select=("other",)), raw={"problems": ("dep is down",)}).status == 2


def test_too_few_checked_uses_is_no_verdict(gate):
    assert gate(settings=Settings(min_checked=1)).status == 2


def test_a_part_of_the_project_shows_only_its_findings(gate):
    elsewhere = ignores_in("lib/b.py", "x  # pincheck: ignore")
    report = gate(finding(), finding("lib/a.py"), part="app", raw={"ignores": elsewhere})
    assert left(report) == [("argument-moved", "app/link.py:12")]


def test_a_comment_is_used_even_if_a_setting_hides_its_finding(gate):
    ignores = ignores_in("app/link.py", "put()  # pincheck: ignore[argument-moved] why")
    report = gate(finding(line=1), settings=Settings(ignore=("argument-moved",)), raw={"ignores": ignores})
    assert (left(report), report.silenced) == ([], 1)


def test_a_baseline_survives_moved_lines_and_reformatting(gate, known):
    assert gate(finding(source="put('a', b)"), write_baseline=known).status == 0
    moved = finding(line=40, source='    put(  # why\n        "a",\n        b,\n    )')
    report = gate(moved, settings=Settings(baseline="known.json"))
    assert (left(report), report.baselined) == ([], 1)


@pytest.mark.parametrize("change", [{}, {"source": "put(a, c)"}, {"scope": "other"}, {"code": "other"}])
def test_a_baseline_hides_no_further_finding(gate, known, change):
    old = finding(source="put(a, b)")
    gate(old, write_baseline=known)
    new = finding(line=20, **{"source": "put(a, b)", **change})
    assert left(gate(old, new, baseline=known)) == [(new.code, "app/link.py:20")]


def test_a_stale_entry_is_a_warning_on_its_line(gate, known):
    gate(finding("a.py"), finding("b.py"), write_baseline=known)
    report = gate(finding("a.py"), baseline=known)
    assert (left(report), report.status) == ([("stale-baseline", "known.json:5")], 0)
    assert "b.py" in known.read_text().splitlines()[4]


@pytest.mark.parametrize("partial", [{"part": "a.py"}, {"options": Options(only=("other",))}])
def test_a_partial_run_neither_reports_nor_drops_what_it_cannot_see(gate, known, partial):
    gate(finding("a.py"), finding("b.py"), write_baseline=known)
    whole = known.read_bytes()
    assert left(gate(finding("a.py"), baseline=known, **partial)) == []
    gate(finding("a.py"), write_baseline=known, **partial)
    assert known.read_bytes() == whole
    gate(finding("a.py"), write_baseline=known)
    assert [entry["path"] for entry in json.loads(known.read_text())["findings"]] == ["a.py"]


def test_no_verdict_writes_no_baseline(gate, known):
    assert gate(finding(), write_baseline=known, raw={"problems": ("dep is down",)}).status == 2
    assert not known.exists()


def test_a_baseline_as_people_save_it(gate, known):
    gate(finding(), write_baseline=known)
    known.write_bytes(json.dumps(json.loads(known.read_text()), indent=4).replace("\n", "\r\n").encode("utf-16"))
    assert left(gate(finding(), baseline=known)) == []


@pytest.mark.parametrize("term", ["baseline", "write_baseline"])
@pytest.mark.parametrize(
    ("text", "said"),
    [("[project]", "not a pincheck baseline"), ("{}", "not a pincheck"), ('{"pincheck-baseline": 2}', "format 2")],
)
def test_another_file_is_refused_and_kept(gate, known, term, text, said):
    known.write_text(text)
    with pytest.raises(NoVerdictError, match=said):
        gate(finding(), **{term: known})
    assert known.read_text() == text


def test_a_missing_baseline_is_no_pass(gate, known):
    with pytest.raises(NoVerdictError, match="--write-baseline"):
        gate(baseline=known)


def test_a_quoted_pin_loses_its_password_and_keeps_its_columns(gate):
    url = "https://me:s3cr3t@example.org/dep.git"
    found = finding("Dockerfile", source=f"pip install git+{url}@abc123", message=url, notes=(("from", url),))
    report = gate(found, raw={"problems": (url,), "notes": (url,)})
    assert "s3cr3t" not in repr(report)
    assert label(report.findings[0], "abc123") == label(found, "abc123")
