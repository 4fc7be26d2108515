"""Evaluation ends, whatever shape the code has."""

import pytest

from tests.support.cases import run_case
from tests.support.shapes import SHAPES


@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_shape_ends_and_hides_no_other_fault(shape, tmp_path):
    report = run_case(tmp_path, SHAPES[shape](200))
    assert [finding.excerpt for finding in report.findings] == [("dep.put()  # error: call-rejected",)]
