"""A survey is reused at an earlier pin only if nothing that decides a verdict differs there."""

import pytest

from pincheck.engine import surveys
from pincheck.uses.survey import Surveyor
from tests.support.cases import run_case

QUIET = {"both/dep/__init__.py": "", "before/dep/other.py": "A = 1", "after/dep/other.py": "A = 2"}
# The module that the caller imports, what another one held and now holds, the caller's line, and the finding.
ELSEWHERE = {
    "a forwarded call": (
        "from . import far\ndef f(*args): far.g(*args)",
        ("def g(a, b): a, b", "def g(b, a): a, b"),
        "near.f(1, 2)",
        "argument-moved",
    ),
    "a base class": (
        "from .far import Base\nclass C(Base): ...",
        ("class Base:\n    def m(self, a, b): a, b", "class Base:\n    def m(self, b, a): a, b"),
        "near.C().m(1, 2)",
        "argument-moved",
    ),
    "a default's constant": (
        "from .far import LIMIT\ndef f(limit=LIMIT): limit",
        ("LIMIT = 1", "LIMIT = 2"),
        "near.f()",
        "default-changed",
    ),
    "a returned tuple": (
        "from . import far\ndef f():\n    return far.g()",
        ("def g():\n    return low, high", "def g():\n    return high, low"),
        "one, two = near.f()",
        "result-mismatch",
    ),
    "a star import": (
        "from .far import *\nfrom .last import *",
        ("def f(a, b): a, b", "def f(b, a): a, b"),
        "near.f(1, 2)",
        "argument-moved",
    ),
    "a reader of keywords that go out of sight": (
        "def f(job, **options): job.start(options)",
        ("def start(options): options['speed']", ""),
        "near.f(input(), speed=1)",
        "argument-ignored",
    ),
    "a caller of an override": (
        "class Base:\n    def hook(self, a=1): ...",
        ("def run(it): it.hook()", "def run(it): it.hook(2)"),
        "class C(near.Base):\n    def hook(self): ...",
        "override-mismatch",
    ),
}


@pytest.mark.parametrize(("near", "far", "line", "code"), ELSEWHERE.values(), ids=ELSEWHERE)
def test_a_change_in_another_module_is_found(near, far, line, code, tmp_path):
    files = {"both/dep/near.py": near, "both/dep/last.py": "", "app.py": f"import dep.near as near\n{line}"}
    report = run_case(tmp_path, QUIET | files | dict(zip(("before/dep/far.py", "after/dep/far.py"), far, strict=True)))
    assert [finding.code for finding in report.findings if finding.severity != "note"] == [code]


def test_a_module_that_takes_the_place_of_a_fallback_is_found(tmp_path):
    near = "try:\n    from .far import f\nexcept ImportError:\n    def f(a, b): a, b"
    files = {"both/dep/near.py": near, "after/dep/far.py": "def f(b, a): a, b"}
    report = run_case(tmp_path, QUIET | files | {"app.py": "import dep.near as near\nnear.f(1, 2)"})
    assert [finding.code for finding in report.findings if finding.severity == "error"] == ["argument-moved"]


def test_only_what_reads_a_changed_module_is_surveyed_again(tmp_path, monkeypatch):
    surveyed, real = [], surveys.survey
    monkeypatch.setattr(surveys, "survey", lambda *given: surveyed.append(given[1].name) or real(*given))
    app = "def same():\n    from dep.near import f\n    f(1)\ndef changed():\n    from dep.other import A\n"
    assert run_case(tmp_path, QUIET | {"both/dep/near.py": "def f(a): ...", "app.py": app}).passed
    assert surveyed == ["same", "changed", "changed"]


def test_at_an_earlier_pin_only_the_methods_with_a_use_are_entered(tmp_path, monkeypatch):
    entered, real = [], Surveyor.enter
    monkeypatch.setattr(Surveyor, "enter", lambda *given: entered.append(given[1].name) or real(*given))
    files = {"before/dep/far.py": "def f(a, b): a, b", "after/dep/far.py": "def f(b, a): a, b"}
    app = "import dep.far\nclass C:\n    def idle(self): len(self)\n"
    app += "    def busy(self):\n        def inner(): dep.far.f(1, 2)\n"
    report = run_case(tmp_path, QUIET | files | {"app.py": app})
    assert [finding.code for finding in report.findings if finding.severity == "error"] == ["argument-moved"]
    assert sorted(entered) == ["busy", "busy", "idle", "inner", "inner"]
