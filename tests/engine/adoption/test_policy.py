import pytest

from pincheck.engine.adoption import policy
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Override, Settings
from pincheck.model.report import Report
from tests.support.findings import finding, moved_pin

FOUND = [
    finding("app/a.py", code="a"),
    finding("app/a.py", code="b"),
    finding("tests/deep/t.py", code="a"),
    finding("tests/t.py", code="a", package="other"),
]


@pytest.mark.parametrize(
    ("settings", "severities"),
    [
        (Settings(), "eeee"),
        (Settings(select=("b",)), "-e--"),
        (Settings(select=("a", "b"), ignore=("b",), severity={"a": "note"}), "n-nn"),
        (Settings(override=(Override(paths=("tests/",), ignore=("a",)),)), "ee--"),
        (Settings(override=(Override(paths=("./tests", "!/tests/t.py"), ignore=("a",)),)), "ee-e"),
        (Settings(override=(Override(("dep",), ("tests",), severity={"a": "warning"}),)), "eewe"),
        (Settings(ignore=("a",), override=(Override(("other",), select=("a",)),)), "-e-e"),
        (Settings(severity={"a": "note"}, override=(Override(("other",), severity={"a": "warning"}),)), "nenw"),
    ],
)
def test_later_tables_win(settings, severities):
    kept = [list(policy.apply([found], settings)) for found in FOUND]
    assert "".join(one[0].severity[0] if one else "-" for one in kept) == severities


@pytest.mark.parametrize(
    "settings",
    [
        Settings(select=("unused-ignor",)),
        Settings(severity={"UNUSED_IGNORE": "note"}),
        Settings(override=(Override(("a",), ignore=("unused",)),)),
    ],
)
def test_an_unknown_code_names_the_nearest(settings):
    with pytest.raises(NoVerdictError, match="Did you mean `unused-ignore`"):
        policy.validate(settings)


def test_the_least_share_checked():
    assert policy.shortfall(moved_pin(), 0.9) == policy.shortfall(Report(), 0) == ()
    assert "9 of 10 uses" in policy.shortfall(moved_pin(), 0.91)[0]
    assert "0 of 0 uses" in policy.shortfall(Report(), 0.5)[0]
