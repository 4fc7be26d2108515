import pytest

from pincheck.git import Remote, Repository
from pincheck.model.errors import NoVerdictError
from pincheck.sources.commit import CommitTree
from pincheck.sources.folder import FolderTree


def snapshot(repo):
    return {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}


def test_finding_a_repository(project, tmp_path):
    project.write({"sub/a": ""})
    found = Repository.find(project.root / "sub")
    assert (found.root, found.prefix, found.head()) == (project.root.resolve(), "sub", None)
    assert Repository.find(tmp_path) is None


def test_log_changes_and_tags(project):
    first = project.commit({"a": "1", "[a]": "1"}, "First, with a comma")
    project.git("tag", "-a", "-m", "Release", "v1")
    second, third = project.commit({"a": None, "b": "1"}), project.commit({"[a]": "2"})
    project.git("tag", "v2")
    repository = Repository.find(project.root)
    assert [(c.sha, c.parents) for c in repository.log([], ["[a]"])] == [(third, (second,)), (first, ())]
    assert repository.log([first])[0].subject == "First, with a comma"
    assert repository.changed(first, second) == ["a", "b"]
    assert (repository.tags(), repository.last_tag_before_head()) == ({"v1": first, "v2": third}, first)
    for ref in ("absent", "--all"):
        with pytest.raises(NoVerdictError, match=ref):
            repository.resolve(ref)


def test_a_shallow_clone_gets_its_history_and_stays_untouched(project, tmp_path):
    first, second = project.commit({"a": "1"}), project.commit({"a": "2"})
    clone = project.clone(tmp_path / "clone", "--depth=1")
    third = clone.commit({"a": "3"})
    before = snapshot(clone)
    for offline in (False, True):
        repository = Repository.find(clone.root, offline=offline).with_history()
        assert [commit.sha for commit in repository.log([])] == [third, second, first]
        assert CommitTree(repository, first).read("a") == b"1"
    assert snapshot(clone) == before


def test_a_shallow_clone_without_its_remote_names_the_way_out(project, tmp_path):
    project.commit(), project.commit()
    clone = project.clone(tmp_path / "clone", "--depth=1")
    clone.git("remote", "set-url", "origin", tmp_path / "gone")
    with pytest.raises(NoVerdictError, match=r"shallow.*--unshallow.*pincheck accept"):
        Repository.find(clone.root).with_history()


def test_the_access_header_of_ci_goes_only_to_its_remote(project, index, make_index, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "http")
    other, path = make_index(), "/a/info/refs?service=git-upload-pack"
    index.replies[path] = [(302, {"Location": other.address + path}, b"")]
    project.git("remote", "add", "origin", f"{index.address}/a")
    project.git("config", f"http.{index.address}/.extraheader", "Authorization: hush")
    with pytest.raises(NoVerdictError, match="302"):
        Repository.find(project.root).origin().resolve("main")
    assert (index.requests[0][1]["Authorization"], other.requests) == ("hush", [])


def test_a_partial_clone_stays_untouched(project, tmp_path):
    project.git("config", "uploadpack.allowFilter", "true")
    first = project.commit({"a.py": "1"})
    project.commit({"a.py": "2"})
    clone = project.clone(tmp_path / "clone", "--filter=blob:none")
    before = snapshot(clone)
    assert CommitTree(Repository.find(clone.root), first).read("a.py") == b"1"
    assert snapshot(clone) == before


def test_a_hooks_variables_do_not_steer_git(project, upstream, monkeypatch):
    project.commit()
    sha = upstream.commit({"a.py": "1"})
    before = snapshot(project)
    for name, path in {"GIT_DIR": "", "GIT_INDEX_FILE": "index", "GIT_OBJECT_DIRECTORY": "objects"}.items():
        monkeypatch.setenv(name, str(project.root / ".git" / path))
    assert CommitTree(Remote(upstream.url), sha).read("a.py") == b"1"
    assert Repository.find(upstream.root).head() == sha
    assert snapshot(project) == before


def test_a_repositorys_settings_run_nothing(project, tmp_path):
    first, second = project.commit({"a.py": "1", ".gitattributes": "* diff=x filter=x"}), project.commit({"a.py": "2"})
    clone = project.clone(tmp_path / "clone", "--depth=1")
    canary = tmp_path / "canary"
    programs = "core.fsmonitor core.pager diff.external diff.x.textconv filter.x.clean remote.origin.uploadpack"
    for key in programs.split():
        clone.git("config", key, f"touch {canary.as_posix()} #")
    assert FolderTree(clone.root).read("a.py") == b"2" and "a.py" in FolderTree(clone.root).paths()
    repository = Repository.find(clone.root).with_history()
    assert (len(repository.log([], ["a.py"])), repository.changed(first, second)) == (2, ["a.py"])
    assert not canary.exists()
