import os

import pytest

from pincheck.git import Repository, blob_id
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.sources import folder, stamps
from pincheck.sources.commit import CommitTree
from pincheck.sources.folder import FolderTree
from tests.support.repositories import Repo, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and change times")


@pytest.mark.parametrize("in_git", [True, False])
def test_ignored_excluded_and_foreign_files_are_not_listed(tmp_path, in_git):
    if in_git:
        Repo(tmp_path)
    names = ["a.py", "sub/é\n.py", "sub/gen_kept.py", "gen_a.py", "skip/a.py", "env/pyvenv.cfg", "env/lib/a.py"]
    names = [name for name in names if os.name == "posix" or "\n" not in name]
    write(tmp_path, dict.fromkeys(names, "") | {".gitignore": "gen_*\r\n", "sub/.gitignore": "!gen_kept.py"})
    listed = {path for path in FolderTree(tmp_path, ["skip/"]).paths() if path.endswith(".py")}
    assert listed == set(names[: names.index("gen_a.py")])


def test_digests_equal_a_commits_and_deleted_files_are_gone(project):
    sha = project.commit({"a.py": "x", "b.py": "y", "c.txt": "", "sparse.txt": ""})
    project.git("update-index", "--skip-worktree", "sparse.txt")
    project.write({"b.py": None, "c.txt": None, "sparse.txt": None})
    tree = FolderTree(project.root)
    assert list(tree.paths()) == ["a.py"]
    assert tree.digest("a.py") == CommitTree(Repository.find(project.root), sha).digest("a.py")


@posix
def test_nothing_outside_the_folder_is_read(tmp_path):
    write(tmp_path, {"outside/a.py": "secret", "root/in/a.py": "x"})
    for name, target in {"out.py": "../outside/a.py", "out": "../outside", "in.py": "in/a.py"}.items():
        (tmp_path / "root" / name).symlink_to(target)
    os.mkfifo(tmp_path / "root/pipe.py")
    tree = FolderTree(tmp_path / "root")
    assert list(tree.paths()) == ["in.py", "in/a.py"]
    for path in (
        "out.py",
        "out/a.py",
        "../outside/a.py",
        "in/../../outside/a.py",
        str(tmp_path / "outside/a.py"),
        "\0",
    ):
        with pytest.raises(NoVerdictError, match="not a file inside"):
            tree.read(path)


def test_a_file_past_the_limit_fails_only_when_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_SIZE", 10)
    write(tmp_path, {"large.py": "x" * 11, "small.py": "x"})
    tree = FolderTree(tmp_path)
    assert tree.digest("small.py") == blob_id(b"x")
    with pytest.raises(NoVerdictError, match=r"large\.py.*limit"):
        tree.digest("large.py")


@pytest.fixture
def remembered(tmp_path, monkeypatch):
    """A file whose digest an earlier run has recorded."""
    write(tmp_path, {"a.py": "old"})
    with monkeypatch.context() as patch:
        patch.setattr("pincheck.model.stamp._COARSEST_CLOCK_NS", -(10**12))
        FolderTree(tmp_path).digest("a.py")
    return tmp_path / "a.py"


def rewrite_keeping_size_and_time(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("new")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@posix
def test_an_unchanged_file_is_not_read_again(remembered, monkeypatch):
    monkeypatch.setattr(folder, "blob_id", None)
    assert FolderTree(remembered.parent).digest("a.py") == blob_id(b"old")


@posix
def test_an_edit_that_keeps_size_and_time_is_seen(remembered):
    rewrite_keeping_size_and_time(remembered)
    assert FolderTree(remembered.parent).digest("a.py") == blob_id(b"new")


@posix
def test_an_edit_during_a_run_never_passes_under_the_old_digest(remembered):
    tree = FolderTree(remembered.parent)
    tree.digest("a.py")
    rewrite_keeping_size_and_time(remembered)
    with pytest.raises(NoVerdictError, match="changed while"):
        tree.read("a.py")


def test_a_file_written_just_now_is_not_remembered(tmp_path):
    write(tmp_path, {"a.py": "x"})
    FolderTree(tmp_path).digest("a.py")
    assert stamps.load(tmp_path.resolve()) == {}
