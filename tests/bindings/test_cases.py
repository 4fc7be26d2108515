import pytest

from pincheck.sources.memory import MemoryTree
from tests.support.bindings import CASES, module_listing, read_case

PATHS = sorted(CASES.glob("*/*.txt"))


def listings(path, save=str.encode):
    files, expected = read_case(path)
    tree = MemoryTree({name: save(text) for name, text in files.items()})
    assert expected
    return {module: module_listing(tree, module, path.parent.name) for module in expected}, expected


@pytest.mark.parametrize("path", PATHS, ids=lambda path: f"{path.parent.name}-{path.stem}")
class TestCase:
    def test_fresh_and_then_cached(self, path):
        for _ in range(2):
            found, expected = listings(path)
            assert found == expected

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
    def test_as_windows_saves_it(self, path, encoding):
        found, expected = listings(path, lambda text: text.replace("\n", "\r\n").encode(encoding))
        assert found == expected
