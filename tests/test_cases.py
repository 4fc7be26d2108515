import pytest

from tests.support.cases import PATHS, case_name, differences, expected, read_case, run_case


@pytest.mark.parametrize("path", PATHS, ids=case_name)
def test_case(path, tmp_path):
    files = read_case(path)
    assert expected(files), "a case in which nothing is found may not have been read at all"
    assert differences(files, run_case(tmp_path, files)) == []
