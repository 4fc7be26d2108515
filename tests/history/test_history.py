"""Each call is judged against the pin that was in force when its arguments were last put in order."""

import shutil

import pytest

import pincheck
from pincheck.cli import main
from pincheck.git import Repository
from pincheck.history import lineage, timeline
from tests.support.repositories import Repo
from tests.support.story import Story, caller, publish

MOVED = ["app.py:4 error argument-moved"]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    upstream = Repo(tmp_path_factory.mktemp("upstream"))
    return upstream, publish(upstream)


@pytest.fixture
def story(project, published):
    return Story(project, *published).commit("old", caller())


def test_an_unported_call_fails_until_the_move_is_reverted(story):
    assert story.found() == []
    assert story.write("new").found() == MOVED
    assert story.commit().found() == MOVED
    story.git("tag", "v1")
    assert story.commit("newer").found() == MOVED
    assert story.commit("old").found() == []


@pytest.mark.parametrize(
    "ported",
    [
        caller("y, x"),
        caller("name=x, score=y"),
        "import dep\n\ndef save(x, y):\n    x, y = y, x\n    dep.put(x, y)\n",
    ],
    ids=["swapped", "named", "fed"],
)
def test_each_way_to_port(story, ported):
    assert story.commit("new").write(code=ported).found() == []


@pytest.mark.parametrize("steps", [["code", "pin"], ["code pin"], ["pin", "code"]], ids=["before", "with", "after"])
def test_a_port_counts_whenever_it_comes(story, steps):
    for step in steps:
        story.commit("new" * ("pin" in step), caller("y, x") * ("code" in step))
    assert story.found() == []


def test_a_port_fails_once_only_the_pin_is_reverted(story):
    assert story.commit("new", caller("y, x")).commit("old").found() == MOVED


NO_PORTS = {
    "reformatted": {"app.py": caller("\n        x,  # first\n        y,\n    ")},
    "function renamed": {"app.py": caller(function="store")},
    "variables renamed": {"app.py": "import dep\n\ndef save(a, b):\n    dep.put(a, b)\n"},
    "through a local": {"app.py": "import dep\ndef save(x, y):\n    first = x\n    dep.put(first, y)\n"},
    "one value edited": {"app.py": caller("x, y + 1")},
    "import respelled": {"app.py": "from dep import put\n\ndef save(x, y):\n    put(x, y)\n"},
    "import aliased": {"app.py": "from dep import put as store\n\ndef save(x, y):\n    store(x, y)\n"},
    "made a method": {"app.py": "import dep\nclass Store:\n    def save(self, x, y):\n        dep.put(x, y)\n"},
    "wrapped": {"app.py": "import dep\ndef save(x, y):\n    if x:\n        return [dep.put(x, y)]\n"},
    "imported in the function": {"app.py": "\ndef save(x, y):\n    from dep import put as store\n    store(x, y)\n"},
    "callee in a variable": {"app.py": "import dep\nstore = dep.put\ndef save(x, y):\n    store(x, y)\n"},
    "moved and renamed": {"app.py": None, "store.py": "import dep\n\ndef store(a, b):\n    dep.put(a, b)\n"},
    "file moved": {"app.py": None, "pkg/store.py": caller()},
    "function moved": {"app.py": "import dep\n", "store.py": caller()},
}


@pytest.mark.parametrize("files", NO_PORTS.values(), ids=NO_PORTS)
def test_what_is_no_port(story, files):
    (finding,) = story.commit("new").commit(files=files).found()
    assert finding.endswith(":4 error argument-moved")


def test_a_commit_that_did_not_parse_is_no_port(story):
    story.commit("new").commit(code="import dep\n<<<<<<< ours\ndef save(x, y:\n    dep.put(x, y)\n")
    assert story.commit(code=caller()).found() == MOVED


def test_calls_are_matched_one_to_one(story):
    def code(*calls):
        return caller(")\n    dep.put(".join(calls))

    story.commit(code=code("x, y", "x + 1, y")).commit("new")
    assert story.commit(code=code("1, 2", "y, x", "x + 1, y")).found() == ["app.py:6 error argument-moved"]


def test_a_call_that_is_written_after_the_move_is_for_the_new_pin(story):
    assert story.commit("new").commit(files={"fresh.py": caller(function="other")}).found() == MOVED


def test_a_rewritten_call_is_a_warning_with_no_fix(story):
    story.commit("new").commit(code=caller("first(), second()"))
    (finding,) = (finding for finding in pincheck.check(story.project.root).findings if finding.symbol)
    assert (finding.severity, finding.code, finding.edits) == ("warning", "argument-moved", ())


def test_names_outweigh_history(story):
    assert story.commit(code=caller("score, name")).commit("new").found() == []


def test_a_call_that_did_not_bind_at_the_earlier_pin_was_not_written_for_it(story):
    assert story.commit(code=caller("x, y, flags=1")).commit("newer").found() == []


def test_a_call_from_a_parallel_branch_fails_once_merged(story):
    story.git("switch", "-qc", "feature")
    story.commit(files={"late.py": caller(function="other")})
    story.git("switch", "-q", "main")
    assert story.commit("new", caller("y, x")).found() == []
    story.git("merge", "-q", "--no-commit", "--no-ff", "feature")
    assert story.found() == ["late.py:4 error argument-moved"]
    assert story.commit().found() == ["late.py:4 error argument-moved"]


def test_a_tag_build_needs_no_branch(story):
    story.commit("new").git("tag", "v1")
    story.git("switch", "-q", "--detach")
    story.git("branch", "-D", "main")
    assert story.found() == MOVED


def test_history_ends_at_the_base(story):
    story.commit("new").commit("newer")
    assert story.found(base="HEAD~2") == MOVED
    assert story.found(base="HEAD~1") == []
    with pytest.raises(pincheck.NoVerdictError, match="nowhere"):
        story.found(base="nowhere")


def test_history_ends_at_the_accepted_revision_and_later_moves_still_count(story):
    assert main(["accept", "dep", str(story.commit("new").project.root)]) == 0
    assert story.found() == []
    assert story.commit().commit("newer").found() == []
    assert story.commit(files={"fresh.py": caller(function="other")}).commit("old").found() != []


def test_history_ends_after_the_last_moves_and_the_report_says_how_far_it_looked(story, monkeypatch):
    story.commit("new").commit("newer")
    monkeypatch.setattr(timeline, "MOST_MOVES", 1)
    report = pincheck.check(story.project.root)
    assert report.passed and report.pins[0].earlier == (story.revisions["new"],)


def test_warnings_end_with_the_next_tag(project, upstream):
    defaults = {n: upstream.commit({"dep.py": f"def put(a, b, size={n}):\n    return size\n"}) for n in "12"}
    story = Story(project, upstream, defaults).commit("1", caller()).commit("2")
    story.git("tag", "v1")
    assert story.found() == ["app.py:4 warning default-changed"]
    assert story.commit().found() == []


def test_a_version_pin_is_judged_by_the_moves_of_its_branch_and_by_its_latest(project, index, monkeypatch):
    for version, parameters in enumerate(("name, score", "score, name", "score, name, flags=0"), 1):
        index.add_wheel("dep", f"{version}.0", {"dep.py": f"def put({parameters}): ...\n"})
    monkeypatch.setattr(timeline, "MOST_MOVES", 1)  # That limit is for commit pins.
    story = Story(project, project, {}).commit(code=caller(), files={"requirements.txt": "dep==1.0"})
    story.git("switch", "-qc", "upgrade")
    assert story.commit(files={"requirements.txt": "dep==2.0"}).found() == MOVED
    assert story.commit(files={"requirements.txt": "dep==3.0"}).found() == MOVED
    story.git("switch", "-qC", "main")
    assert story.found() == []


def test_a_pin_is_followed_into_another_file(story):
    pin = f"dep @ git+{story.upstream.url}@{story.revisions['new']}"
    manifest = f"[project]\nname = 'app'\ndependencies = ['{pin}']\n"
    assert story.commit(files={"requirements.txt": None, "pyproject.toml": manifest}).found() == MOVED


def test_a_shallow_clone_is_deepened_in_the_cache_only(story, tmp_path):
    clone = story.commit("new").commit().project.clone(tmp_path / "clone", "--depth=1")
    assert story.found(clone.root) == MOVED
    assert clone.git("rev-list", "--count", "--all") == "1"


def test_a_shallow_clone_with_no_remote_gives_no_verdict(story, tmp_path):
    clone = story.commit("new").commit().project.clone(tmp_path / "clone", "--depth=1")
    clone.git("remote", "remove", "origin")
    with pytest.raises(pincheck.NoVerdictError, match="shallow"):
        story.found(clone.root)


def test_an_earlier_pin_that_has_vanished_gives_no_verdict_until_accepted(story):
    story.commit("f" * 40).commit("new")
    with pytest.raises(pincheck.NoVerdictError, match="pincheck accept dep"):
        story.found()
    assert main(["accept", "dep", str(story.project.root)]) == 0
    assert story.found() == []


def test_outside_git_the_report_says_that_there_is_no_history(story, tmp_path):
    shutil.copytree(story.commit("new").project.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    report = pincheck.check(tmp_path / "copy")
    assert report.passed and "not a git repository" in report.notes[0]
    with pytest.raises(pincheck.NoVerdictError, match="--base"):
        pincheck.check(tmp_path / "copy", base="main")


def test_a_repository_with_no_commit_is_checked(project, published):
    assert Story(project, *published).write("new", caller("x")).found() == ["app.py:4 error call-rejected"]


def test_a_long_past_takes_few_questions_and_is_traced_once(story, monkeypatch):
    story.commit("new")
    for number in range(12):
        story.commit(code=f"{caller()}NOTE = {number}\n")
    asked, real = [], Repository.log
    monkeypatch.setattr(Repository, "log", lambda *given, **more: asked.append(given[2]) or real(*given, **more))
    assert story.found() == MOVED and asked.count(["app.py"]) == 3
    asked.clear()
    assert story.found() == MOVED and asked == []
    assert story.write(code=caller("y, x")).found() == []


def test_the_past_of_a_new_pin_is_not_searched_to_its_start(story, monkeypatch):
    monkeypatch.setattr(timeline, "_LONGEST_ABSENCE", 2)
    commits = [story.project.commit({"requirements.txt": f"# {number}\n"}) for number in range(4)]
    read, real = [], timeline.Timeline.pins_at
    monkeypatch.setattr(timeline.Timeline, "pins_at", lambda own, commit: read.append(commit) or real(own, commit))
    assert story.commit("new").found() == []
    assert commits[2] in read and commits[0] not in read


def test_a_call_is_followed_through_changes_that_are_read_ahead(story, monkeypatch):
    monkeypatch.setattr(lineage, "_LONGEST_STRIDE", 2)
    story.commit("new")
    for number in range(7):
        story.commit(code=f"{caller()}\nNOTE = {number}\n")
    assert story.found() == MOVED
