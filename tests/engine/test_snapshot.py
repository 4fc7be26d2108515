import shutil
import sys

import pytest

import pincheck
from pincheck.cli import main
from pincheck.engine import workers
from pincheck.rules.book import SNAPSHOT
from tests.support.rules import manifest, rule_file, seen

OLD = """
def put(src, dst): ...
def gone(): ...
def unused(): ...
def get(url, **options): return _send(url, **options)
def _send(url, proxy=None, verify=True): ...
class Client:
    def post(self, url, retries=1): ...
def connect(): return Client()
"""
NEW = OLD.replace("src, dst", "dst, src").replace("def gone(): ...", "LIMITED = 1").replace("proxy=None, ", "")
NEW = NEW.replace("retries=1", "retries=2")
APP = """import dep
dep.put(1, 2)
dep.gone()
dep.get("a", proxy=1)
dep.get("a", verify=False)
dep.connect().post("a")
dep.connect().post("a", 9)
"""
RULES = rule_file('calls = "dep.Client.post"\nrequire = "retries < 5"\napplies = { files = "*.py", has = "LIMITED" }')
CODES = ["argument-moved", "name-missing", "call-rejected", "default-changed:warning", "value-refused"]


def faults(project, **options):
    return [(f.span, f.code, f.severity, f.message) for f in pincheck.check(project.root, **options).findings]


@pytest.fixture
def moved(project, index):
    for version, source in (("1", OLD), ("2", NEW), ("3", OLD)):
        index.add_wheel("dep", version, {"dep.py": source})
    project.commit(manifest("dep==1") | {"app.py": APP, "rules.toml": RULES})
    project.commit(manifest("dep==2"))
    return project


@pytest.fixture
def snapshot(cache_dir):
    """Writes it, and empties the cache."""

    def take(project):
        assert main(["snapshot", str(project.root)]) == 0
        shutil.rmtree(cache_dir)
        return (project.root / SNAPSHOT).read_text()

    return take


def test_it_gives_the_findings_of_the_source(moved, snapshot, index):
    assert [code for _, code in seen(moved)] == CODES
    wanted, text = faults(moved), snapshot(moved)
    index.requests.clear()
    assert faults(moved, offline=True) == wanted and not index.requests
    assert '"dep.put" = "function(dst, src)"\n' in text and "unused" not in text
    assert snapshot(moved) == text


def test_recorded_verdicts_follow_their_lines_and_new_calls_are_checked(moved, snapshot):
    snapshot(moved)
    moved.write({"app.py": "\n" + APP + "dep.put(1)\n"})
    assert seen(moved, offline=True) == [*zip((3, 4, 5, 7, 8), CODES, strict=True), (9, "call-rejected")]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (manifest("dep==3"), "written for another pin"),
        ({"app.py": APP + "dep.unused()\n"}, "does not hold dep.unused"),
        ({"app.py": APP + "dep.get('a', other=1)\n"}, r"does not hold dep.get\(other=\)"),
        ({"app.py": APP.replace("proxy=1", "proxy=2")}, "that code has changed"),
    ],
)
def test_what_it_was_not_asked_is_no_pass(moved, snapshot, change, says):
    snapshot(moved)
    moved.write(change)
    with pytest.raises(pincheck.NoVerdictError, match=says):
        faults(moved, offline=True)


def test_the_source_comes_first(moved, snapshot):
    snapshot(moved)
    moved.write({"app.py": "import dep\ndep.unused()\n"})
    assert pincheck.check(moved.root).pins[0].origin == "wheel"


def test_a_break_between_packages_is_recorded(project, index, snapshot):
    for version, source in (("1", OLD), ("2", NEW)):
        index.add_wheel("dep", version, {"dep.py": source})
    index.add_wheel("top", "1", {"top.py": "from dep import gone\n"}, requires=["dep"])
    project.commit({"requirements.txt": "top==1\ndep==1\n", "app.py": "import top\n"})
    project.write({"requirements.txt": "top==1\ndep==2\n"})
    wanted = faults(project)
    snapshot(project)
    assert "dependency-broken" in [code for _, code, _, _ in wanted] and faults(project, offline=True) == wanted
    with pytest.raises(pincheck.NoVerdictError, match="--deep needs the sources"):
        faults(project, offline=True, deep=True)
    project.write({"requirements.txt": "top==1\ndep==3\n"})
    with pytest.raises(pincheck.NoVerdictError, match="dep moved to 3"):
        faults(project, offline=True)


def test_a_damaged_snapshot_is_named_and_can_be_written_again(moved, snapshot):
    moved.write({SNAPSHOT: "<<<<<<< HEAD\n"})
    with pytest.raises(pincheck.NoVerdictError, match=f"{SNAPSHOT}: not valid TOML"):
        faults(moved)
    assert "format = 1" in snapshot(moved)


def test_with_no_verdict_the_old_file_stays(moved, snapshot):
    text = snapshot(moved)
    moved.write(manifest("dep==9"))
    assert main(["snapshot", str(moved.root)]) == 2 and (moved.root / SNAPSHOT).read_text() == text


def test_both_ends_of_a_range_are_kept(project, index, snapshot):
    for version, source in (("1", OLD), ("2", NEW)):
        index.add_wheel("dep", version, {"dep.py": source})
    project.write(manifest("dep>=1", ()) | {"app.py": "import dep\ndep.gone()\ndep.LIMITED\n"})
    wanted = faults(project)
    snapshot(project)
    assert len(wanted) == 2 and faults(project, offline=True) == wanted


def test_a_branch_is_taken_from_it_only_offline_and_no_address_is_written(project, upstream, snapshot):
    upstream.commit({"dep/__init__.py": OLD})
    project.write(manifest(f"dep @ git+{upstream.url}@main", ()) | {"app.py": "import dep\ndep.put(1)\n"})
    assert upstream.root.name not in snapshot(project)
    upstream.root.rename(upstream.root.with_name("elsewhere"))
    assert seen(project, offline=True) == [(2, "call-rejected")]
    with pytest.raises(pincheck.NoVerdictError, match="cannot fetch"):
        faults(project)


def test_headers_are_kept_with_their_enums(project, upstream, snapshot):
    header = "typedef enum { A = 1, B = 3 } hipKind;\nint hipCopy(void* dst, hipKind kind);\n"
    commit = upstream.commit({"include/hip/hip_runtime_api.h": header})
    pin = f'[[tool.pincheck.pin]]\npackage = "hip"\nurl = "{upstream.url}"\nfile = "pin.txt"\n'
    app = 'import ctypes\nhip = ctypes.CDLL("libamdhip64.so")\nhip.hipCopy(0, 3)\nhip.other()\n'
    project.write({"pyproject.toml": pin, "pin.txt": commit, "app.py": app})
    snapshot(project)
    project.write({"app.py": app + "hip.hipCopy(0, 2)\n"})
    assert seen(project, offline=True) == [(5, "enum-mismatch")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
def test_workers_record_the_same_as_one_process(moved, snapshot, monkeypatch):
    moved.commit({"other.py": "import dep\ndep.unused()\ndep.Client().post('a', timeout=1)\n"})
    alone = snapshot(moved)
    monkeypatch.setattr(workers, "workers_for", lambda _: 2)
    assert snapshot(moved) == alone and "unused" in alone
