"""A run that reuses the outcomes for other pins must give what a run with an empty cache gives."""

import random

import pytest

import pincheck
from pincheck.engine import judge

RELEASES = {
    "near": [
        {"near.py": "import far\ndef put(a, b): a, b\ndef send(*args): far.send(*args)"},
        {"near.py": "import far\ndef put(b, a): a, b\ndef send(*args): far.send(*args)"},
        {"near.py": "def put(a): ...", "loose.py": "def run(): ..."},
    ],
    "far": [
        {"far.py": "def send(src, size): src, size\nclass Base:\n    def get(self): ..."},
        {"far.py": "def send(size, src): src, size\nclass Base:\n    def get(self): ..."},
        {"far.py": "def send(src): ...\nclass Base: ..."},
    ],
    "aside": [{"aside.py": f"def stop({parameters}): ..."} for parameters in ("", "now", "")],
}
APP = """\
def one():
    import near
    near.put(1, 2)
def two():
    import near
    near.send(1, 2)
def three():
    import aside
    aside.stop()
def four():
    import loose
    loose.run(1)
def five():
    import far
    from importlib.metadata import version
    if version("aside") == "2.0":
        far.Base().get(1)
"""


@pytest.fixture
def move(project, index):
    """Commits the versions, and gives the report."""
    for package, releases in RELEASES.items():
        for number, files in enumerate(releases, 1):
            index.add_wheel(package, f"{number}.0", files)

    def commit(versions, blank_lines=0):
        text = "\n" * blank_lines + "".join(f"{package}=={number}.0\n" for package, number in versions.items())
        project.commit({"app.py": APP, "requirements.txt": text})
        return pincheck.check(project.root)

    return commit


@pytest.mark.parametrize("seed", range(3))
def test_random_moves(seed, move, project, tmp_path, monkeypatch):
    chance, versions, reports = random.Random(seed), dict.fromkeys(RELEASES, 1), set()
    for number in range(12):
        versions[chance.choice(list(versions))] = chance.randint(1, 3)
        warm = move(versions, chance.randrange(2))
        with monkeypatch.context() as patch:
            patch.setenv("PINCHECK_CACHE_DIR", str(tmp_path / f"cache-{number}"))
            assert warm == pincheck.check(project.root)
        reports.add(tuple(finding.message for finding in warm.findings))
    assert len(reports) > 4


def test_only_what_imports_the_moved_package_is_judged_again(move, monkeypatch):
    move({"near": 1, "far": 1, "aside": 2})
    move({"near": 1, "far": 1, "aside": 1})
    judged, real = [], judge.judge
    monkeypatch.setattr(judge, "judge", lambda *given: judged.append(given[2].name) or real(*given))
    assert move({"near": 1, "far": 1, "aside": 3}).passed
    assert judged == ["three", "five"]
