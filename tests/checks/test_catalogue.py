from importlib import import_module
from pathlib import Path

import pytest

from pincheck.checks import catalogue
from pincheck.reports.codes import as_markdown


@pytest.mark.parametrize("code", catalogue.codes())
def test_a_check_is_named_after_its_code_and_explains_it(code):
    module = import_module(f"pincheck.checks.{code.replace('-', '_')}")
    assert code == module.CODE and module.__doc__.startswith(f"{code}: ") and catalogue.explain(code).body


def test_the_findings_page_is_current():
    page = Path(__file__).parents[2] / "docs/findings.md"
    assert page.read_text("utf-8") == as_markdown(list(map(catalogue.explain, catalogue.codes()))), "run `make docs`"
