import shutil

import pytest
from msgspec.structs import replace

from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.sources.memory import MemoryTree

INIT = "lib/__init__.py"


def pin(repo, revision, **fields):
    return Pin("lib", "git", revision, repo.url, **fields)


def stage(repo, entries):
    """Commit links and submodules, which need not exist on disk."""
    for path, (mode, target) in entries.items():
        if mode == "120000":
            repo.write({".git/target": target})
            target = repo.git("hash-object", "-w", ".git/target")
        repo.git("update-index", "--add", "--cacheinfo", f"{mode},{target},{path}")
    repo.git("commit", "-q", "-m", "Stage")
    return repo.git("rev-parse", "HEAD")


def gitmodules(path, url):
    return {".gitmodules": f'[submodule "x.y"]\n\tpath = {path}\n\turl = {url}\n'}


def test_a_subdirectory_is_the_root_and_is_kept_for_offline_runs(upstream, make_store):
    sha = upstream.commit({f"py/{INIT}": "x", "py/lib/b.py": "y", "other.py": ""})
    source = make_store().open(pin(upstream, sha, subdirectory="py"))
    assert (source.revision, source.roots, source.tree.read(INIT)) == (sha, {"lib": ("lib",)}, b"x")
    upstream.root.rename(upstream.root.with_name("gone"))
    assert make_store(offline=True).open(source.pin).tree.read("lib/b.py") == b"y"


@pytest.mark.parametrize(("subdirectory", "cause"), [("../x", "leaves the source"), ("absent", "no files")])
def test_a_wrong_subdirectory(upstream, make_store, subdirectory, cause):
    with pytest.raises(NoVerdictError, match=cause):
        make_store().open(pin(upstream, upstream.commit({INIT: ""}), subdirectory=subdirectory))


def test_links_count_as_what_they_lead_to_inside_the_commit(upstream, make_store):
    upstream.commit({INIT: "x", "shared/a.py": "y"})
    links = {
        "lib/b.py": "__init__.py",
        "lib/s": "../shared",
        "lib/up": "..",
        "lib/c.py": "c.py",
        "lib/d.py": "../../d.py",
    }
    sha = stage(upstream, {path: ("120000", target) for path, target in links.items()})
    tree = make_store().open(pin(upstream, sha)).tree
    found = {path: tree.read(path) for path in tree.paths()}
    assert found == {INIT: b"x", "lib/b.py": b"x", "shared/a.py": b"y", "lib/s/a.py": b"y"}
    assert not any(path in tree.paths() for path in ("lib/s/absent.py", "lib/c.py", "lib/d.py", f"{INIT}/x"))


def test_a_file_past_the_limit_fails_only_when_read(upstream, make_store, monkeypatch):
    sha = upstream.commit({INIT: "x", "lib/large.py": "\n" * 2000})
    monkeypatch.setattr(limits, "FILE_SIZE", 1000)
    tree = make_store().open(pin(upstream, sha)).tree
    with pytest.raises(NoVerdictError, match=r"large\.py.*limit"):
        tree.read("lib/large.py")
    assert tree.read(INIT) == b"x"


def test_only_submodules_inside_a_package_are_fetched(upstream, make_repo, make_store):
    inner = make_repo("inner").commit({"a.py": "inner"})
    upstream.commit({INIT: "x", **gitmodules("lib/vendored", "../inner")})
    sha = stage(upstream, {"lib/vendored": ("160000", inner), "extern/tests": ("160000", "1" * 40)})
    for store in (make_store(), make_store(offline=True)):
        tree = store.open(pin(upstream, sha)).tree
        assert (tree.read("lib/vendored/a.py"), tree.read(INIT)) == (b"inner", b"x")
        assert "lib/vendored/a.py" in list(tree.paths())
        assert list(tree.submodules()) == ["extern/tests"]


def test_a_projects_submodule_is_relative_to_its_remote(upstream, project, make_store, tmp_path):
    sha = upstream.commit({INIT: "x"})
    project.commit()
    clone = project.clone(tmp_path / "far/away")
    submodule = Pin("lib", "git", sha, "../upstream", files=(".gitmodules", "extern/lib"))
    assert make_store(clone.root).open(submodule).tree.read(INIT) == b"x"


def test_a_checked_out_submodule_needs_no_remote(upstream, project, make_store):
    sha = upstream.commit({INIT: "x"})
    upstream.clone(project.root / "extern/lib").write({INIT: "uncommitted"})
    submodule = pin(upstream, sha, files=(".gitmodules", "extern/lib"))
    assert make_store(project.root, offline=True).open(submodule).tree.read(INIT) == b"x"


def test_a_path_pin_is_read_afresh(make_store, upstream):
    for text in ("one", "two"):
        upstream.write({INIT: text})
        assert make_store().open(Pin("lib", "path", url="upstream")).tree.read(INIT) == text.encode()
    shutil.rmtree(upstream.root)
    with pytest.raises(NoVerdictError, match="no file or folder"):
        make_store().open(Pin("lib", "path", url="upstream"))


def test_patches_apply_in_order_below_a_subdirectory(upstream, make_store):
    moved = "unchanged\n" * 9
    base = upstream.commit({f"py/{INIT}": "a\n", "py/lib/old.py": moved, "py/lib/gone.py": "g\n", "top.py": "t\n"})
    changes = {f"py/{INIT}": "b\n", "py/lib/old.py": None, "py/lib/[é].py": moved, "py/lib/gone.py": None, "top.py": ""}
    first, second = upstream.commit(changes), upstream.commit({f"py/{INIT}": "c\n"})
    patches = {
        "1.patch": upstream.git("diff", base, first) + "\n",
        "2.patch": upstream.git("diff", first, second) + "\n",
    }
    patched = pin(upstream, base, subdirectory="py", patches=tuple(patches))
    for store in (make_store(), make_store(offline=True)):
        tree = store.open(patched, MemoryTree(patches)).tree
        assert {path: tree.read(path) for path in tree.paths()} == {INIT: b"c\n", "lib/[é].py": moved.encode()}
        plain = store.open(replace(patched, patches=())).tree
        assert (plain.read(INIT), plain.key == tree.key) == (b"a\n", False)


PATCH = f"--- a/{INIT}\n+++ b/{INIT}\n@@ -1 +1 @@\n-old\n+new\n"


@pytest.mark.parametrize(
    "patch",
    [
        PATCH.replace("\n", "\r\n").encode("utf-8-sig"),
        PATCH.encode("utf-16"),
        PATCH.replace("a/", "").replace(" b/", " ").encode(),
    ],
)
def test_patches_as_people_save_them(upstream, make_store, tmp_path, patch):
    (tmp_path / "a.patch").write_bytes(patch)
    source = make_store().open(pin(upstream, upstream.commit({INIT: "old\n"}), patches=("a.patch",)))
    assert source.tree.read(INIT) == b"new\n"


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"a.patch": "prose"},
        {"a.patch": PATCH.replace("old", "other")},
        {"a.patch": "--- /dev/null\n+++ b/../out.py\n@@ -0,0 +1 @@\n+x\n"},
    ],
)
def test_a_patch_that_cannot_be_applied_is_no_verdict(upstream, make_store, files):
    with pytest.raises(NoVerdictError, match=r"patch a\.patch"):
        make_store().open(pin(upstream, upstream.commit({INIT: "old\n"}), patches=("a.patch",)), MemoryTree(files))
