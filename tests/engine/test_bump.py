import pytest

from tests.support.moves import answer, manifest, pinning, release

OLD, NEW = "def put(a, b): return a, b\ndef tile(): pass\n", "def put(b, a): return a, b\n"
CALLER, PORTED = "from dep import m\nm.put(p, q)\n", "from dep import m\nm.put(q, p)\n"


@pytest.fixture
def commits(upstream):
    return release(upstream, {"m": OLD}), release(upstream, {"m": NEW})


@pytest.fixture
def releases(index):
    for version, text in (("1.0", OLD), ("2.0", NEW), ("3.0rc1", "")):
        index.add_wheel("dep", version, {"dep/__init__.py": "", "dep/m.py": text})


def texts(project, names):
    return {name: (project.root / name).read_bytes().decode() for name in names}


def test_every_copy_moves_in_its_own_spelling(project, upstream, commits, capsys):
    def files(commit, tag, caller):
        address = f"git+{upstream.url}"
        return pinning(upstream, commit) | {
            "requirements.txt": f"dep @ {address}@{commit}\r\n",
            "Dockerfile": f"FROM x\nRUN pip install {address}@{commit[:10]}\n",
            "README.md": f"Run `pip install {address}@{tag}`, or for the latest `{address}@main`.\n",
            "CHANGELOG.md": f"Pinned {address}@{commits[0]}\n",
            "app.py": caller,
        }

    upstream.git("tag", "v1", commits[0])
    upstream.git("tag", "v2", commits[1])
    project.commit(files(commits[0], "v1", CALLER))
    wanted = files(commits[1], "v2", PORTED)
    for _ in range(2):
        assert answer(capsys, "bump", "dep", project.root, "--to", "v2")[0] == 0
        assert texts(project, wanted) == wanted


def test_a_tag_moves_to_the_newest_of_its_series(project, upstream, commits, capsys):
    for tag, commit in (("v1.9", 0), ("v1.10", 1), ("v2.0rc1", 1), ("docs-9.0", 0)):
        upstream.git("tag", tag, commits[commit])
    project.commit(pinning(upstream, "v1.9") | {"app.py": CALLER})
    assert answer(capsys, "bump", "dep", project.root)[0] == 0
    assert texts(project, ["pyproject.toml", "app.py"]) == pinning(upstream, "v1.10") | {"app.py": PORTED}


def test_a_place_that_takes_only_a_tag_gets_no_hash(project, upstream, commits, capsys):
    def sourced(key, revision):
        source = f'[tool.uv.sources]\ndep = {{ git = "{upstream.url}", {key} = "{revision}" }}\n'
        return {"pyproject.toml": manifest("dep")["pyproject.toml"] + source}

    upstream.git("tag", "v1", commits[0])
    project.commit(sourced("tag", "v1") | {"get.sh": f"git clone --branch v1 {upstream.url}\n", "app.py": CALLER})
    status, report = answer(capsys, "bump", "dep", project.root, "--to", commits[1])
    assert status == 2 and "get.sh:1" in report["problems"][0] and not project.git("status", "--porcelain")
    project.commit({"get.sh": None})
    assert answer(capsys, "bump", "dep", project.root, "--to", commits[1])[0] == 0
    assert texts(project, ["pyproject.toml"]) == sourced("rev", commits[1])


def test_a_submodule_is_left_to_git(project, upstream, commits, capsys):
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", upstream.url, "third party")
    project.git("-C", "third party", "checkout", "-q", commits[0])
    project.commit({"app.py": CALLER})
    status, report = answer(capsys, "bump", "upstream", project.root)
    assert (status, texts(project, ["app.py"])) == (0, {"app.py": PORTED})
    assert report["notes"][-1].endswith(f"git -C 'third party' checkout {commits[1]}")


def test_calls_that_git_does_not_hold_are_ported_or_reported(project, upstream, commits, capsys):
    project.commit(pinning(upstream, commits[0]))
    project.write({"app.py": CALLER + "t = p, q\nm.put(*t)\nm.tile()\n"})
    status, report = answer(capsys, "bump", "dep", project.root)
    errors = {(each["line"], each["code"]) for each in report["findings"] if each["severity"] == "error"}
    assert (status, errors) == (1, {(4, "argument-moved"), (5, "name-missing")})
    assert (project.root / "app.py").read_text().startswith(PORTED)


def test_a_version_moves_and_its_lock_is_left_to_its_tool(project, releases, capsys):
    def files(version, caller):
        return manifest(f"dep=={version}") | {
            "README.md": f"pip install Dep[fast]=={version} other-dep==1.0 dep==1.0.1\n",
            "uv.lock": 'version = 1\n[[package]]\nname = "dep"\nversion = "1.0"\nsource = { registry = "x" }\n',
            "app.py": caller,
        }

    project.commit(files("1.0", CALLER))
    status, report = answer(capsys, "bump", "dep", project.root)
    assert (status, texts(project, files("", ""))) == (0, files("2.0", PORTED))
    assert report["notes"][-1].endswith("uv lock --upgrade-package dep==2.0")


@pytest.mark.parametrize(
    ("files", "to", "cause"),
    [
        (manifest("dep==1.0"), "9", "no release 9"),
        (manifest("dep==1.0"), "two; words", "no release"),
        (manifest("dep>=1.0"), "2.0", "is a range"),
        (manifest("dep<2") | {"requirements.txt": "dep==1.0\n"}, "2.0", "does not allow 2.0"),
        (manifest("dep==1.0") | {"requirements.txt": f"dep==1.0 --hash=sha256:{'0' * 64}\n"}, "2.0", "hash"),
        (manifest("dep==1.0") | {"broken.py": "import dep\ndef (:\n"}, "2.0", "syntax error"),
        ({"requirements-a.txt": "dep==1.0\n", "requirements-b.txt": "dep==2.0\n"}, "2.0", "--extra"),
    ],
)
def test_a_move_that_cannot_be_whole_changes_nothing(files, to, cause, project, releases, capsys):
    project.commit(files | {"app.py": CALLER})
    status, report = answer(capsys, "bump", "dep", project.root, "--to", to)
    assert status == 2 and cause in report["problems"][0] and not project.git("status", "--porcelain")
