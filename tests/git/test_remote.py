import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pincheck.git import Remote, Upstream, command
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.sources.commit import CommitTree
from tests.support.repositories import Repo


@pytest.fixture(params=[True, False], ids=["filters", "no filters"])
def served(request, upstream):
    upstream.git("config", "uploadpack.allowFilter", str(request.param))
    return upstream


@pytest.fixture
def started(monkeypatch):
    """The name of each git command that runs."""
    names, start = [], command.start
    monkeypatch.setattr(command, "start", lambda *a, **k: names.append(a[1]) or start(*a, **k))
    return names


@pytest.fixture
def private_url(upstream, monkeypatch):
    """Git's own HTTP server, behind the login me:hush."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = b'401 No\r\nWWW-Authenticate: Basic realm="x"\r\n\r\n'
            if self.headers["Authorization"] == "Basic bWU6aHVzaA==":
                path, _, query = self.path.partition("?")
                variables = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
                variables |= {"GIT_PROJECT_ROOT": str(upstream.root.parent), "GIT_HTTP_EXPORT_ALL": "1"}
                variables |= {"CONTENT_TYPE": self.headers["Content-Type"] or ""}
                variables |= {"GIT_PROTOCOL": self.headers["Git-Protocol"] or ""}
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                backend = subprocess.run(
                    ["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True
                )
                reply = b"200 OK\r\n" + backend.stdout
            self.wfile.write(b"HTTP/1.0 " + reply)

        do_POST = do_GET

    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file:http")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/upstream"
        server.shutdown()


def test_revisions_resolve(served):
    first = served.commit({"a.py": "1"})
    served.git("tag", "-a", "-m", "Release", "v1")
    served.git("update-ref", "refs/pull/7/head", first)
    second = served.commit({"a.py": "2"})
    remote = Remote(served.url)
    assert {remote.resolve(name) for name in (first.upper(), first[:8])} == {first}
    assert {remote.resolve(name) for name in ("v1", "refs/tags/v1", "refs/pull/7/head")} == {first}
    assert {remote.resolve(name) for name in ("", "main", "HEAD")} == {second}
    assert CommitTree(remote, served.git("rev-parse", "v1")).read("a.py") == b"1"


def test_a_branch_head_ages_except_offline(upstream, monkeypatch):
    first = upstream.commit()
    Remote(upstream.url).resolve("main")
    second = upstream.commit()
    monkeypatch.setattr(limits, "LISTING_SECONDS", -1)
    assert Remote(upstream.url, offline=True).resolve("main") == first
    assert Remote(upstream.url).resolve("main") == second


@pytest.mark.parametrize("revision", ["absent", "abcdef0", "0123456789" * 4, "HEAD^{tree}", "--upload-pack=x", "a\nb"])
def test_a_revision_that_is_no_commit_is_no_verdict(upstream, make_store, revision):
    upstream.commit({"a.py": ""})
    revision = upstream.git("rev-parse", revision) if "^" in revision else revision
    with pytest.raises(NoVerdictError, match=r"has no|not a commit|not a git revision"):
        make_store().open(Pin("a", "git", revision, upstream.url))


@pytest.mark.parametrize(
    "url", ["ext::true", "fd::0", "helper://example.org/a", "-x", "ssh://-x/a", "git@-x:a", "a\nb", ""]
)
def test_addresses_that_could_run_something_never_reach_git(url):
    with pytest.raises(NoVerdictError, match="not a git address"):
        Remote(url)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://example.org/org/a.git", "https://example.org/org/b.git"),
        ("git@example.org:org/a.git/", "git@example.org:org/b.git"),
        ("/srv/a", "/srv/b.git"),
    ],
)
def test_a_relative_submodule_address(url, expected):
    assert Remote(url).beside("../b.git").name == expected


@pytest.mark.parametrize("is_writable", [True, False])
def test_many_files_take_few_processes(served, started, cache_dir, is_writable):
    if not is_writable:
        cache_dir.write_text("")
    files = {f"p{n % 7}/m{n}.py": str(n).encode() for n in range(60)}
    tree = CommitTree(Remote(served.url), served.commit(files))
    assert {path: tree.read(path) for path in tree.paths()} == files
    assert started.count("fetch") <= 2
    assert len(started) <= 6


def test_a_server_that_gives_commits_only_by_ref(upstream):
    first = upstream.commit({"a.py": "1"})
    upstream.commit({"a.py": "2"})
    assert CommitTree(Remote(upstream.url, settings={"protocol.version": "0"}), first).read("a.py") == b"1"


def test_sha256_repositories(tmp_path):
    repo = Repo(tmp_path / "long", "--object-format=sha256")
    sha = repo.commit({"a/b.py": "1"})
    remote = Remote(repo.url)
    assert remote.resolve("main") == remote.resolve(sha[:9]) == sha
    assert CommitTree(remote, sha).read("a/b.py") == b"1"


def test_upstream_history_survives_damage_and_serves_offline(served, cache_dir):
    first, second, third = served.commit({"a": "1"}), served.commit({"b": "2"}), served.commit({"a": "3"})
    Upstream(Remote(served.url))
    for pack in cache_dir.rglob("*.pack"):
        pack.chmod(0o600)
        pack.write_bytes(b"damaged")
    for offline in (False, True):
        history = Upstream(Remote(served.url, offline=offline))
        assert [commit.sha for commit in history.log([f"{first}..main"])] == [third, second]
        assert [commit.sha for commit in history.log([], ["a"])] == [third, first]
        assert (history.changed(first, second), history.default_branch()) == (["b"], "main")
        assert history.is_ancestor(first, third) and not history.is_ancestor(third, first)


def test_a_commit_on_no_branch(upstream, make_store):
    first, dropped = upstream.commit(), upstream.commit({"a": ""})
    upstream.git("reset", "-q", "--hard", first)
    history = make_store().upstream(Pin("a", "git", dropped, upstream.url))
    assert (history.is_on_a_ref(first), history.is_on_a_ref(dropped)) == (True, False)
    assert history.merge_base(first, dropped) == first


def test_a_password_reaches_neither_the_cache_nor_a_message(served, private_url, cache_dir):
    sha = served.commit({"a.py": "1"})
    for login in ("", "me:hush-wrong@"):
        with pytest.raises(NoVerdictError, match="credentials") as raised:
            Remote(private_url.replace("//", f"//{login}")).resolve("main")
        assert "hush" not in str(raised.value)
    remote = Remote(private_url.replace("//", "//me:hush@"))
    assert CommitTree(remote, remote.resolve(sha[:8])).read("a.py") == b"1"
    assert not any(b"hush" in path.read_bytes() for path in cache_dir.rglob("*") if path.is_file())


def test_the_users_credential_helper_is_used(upstream, private_url):
    sha = upstream.commit()
    upstream.git("config", "--global", "credential.helper", "!printf 'username=me\\npassword=hush\\n' #")
    assert Remote(private_url).resolve("main") == sha


def test_a_remote_submodule_cannot_name_a_path_on_this_machine(upstream, project, private_url, make_store):
    upstream.commit({"a/__init__.py": "", ".gitmodules": f'[submodule "s"]\npath = a/s\nurl = {project.url}\n'})
    upstream.git("update-index", "--add", "--cacheinfo", f"160000,{project.commit()},a/s")
    upstream.git("commit", "-q", "-m", "Add")
    with pytest.raises(NoVerdictError, match="path on this machine"):
        make_store().open(Pin("a", "git", "main", private_url.replace("//", "//me:hush@")))


@pytest.mark.parametrize(("status", "requests"), [(503, 1 + limits.GIT_RETRIES), (404, 1)])
def test_only_a_busy_server_is_asked_again(index, monkeypatch, pauses, status, requests):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "http")
    index.replies["/a/info/refs?service=git-upload-pack"] = [(status, {}, b"")] * 9
    with pytest.raises(NoVerdictError, match="cannot fetch"):
        Remote(f"{index.address}/a").resolve("main")
    assert len(index.requests) == requests


def test_git_has_a_time_limit(upstream, monkeypatch):
    monkeypatch.setattr(limits, "GIT_SECONDS", 0)
    with pytest.raises(NoVerdictError, match="time limit"):
        Remote(upstream.url).resolve("main")


def test_git_that_is_not_installed(upstream, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert shutil.which("git") is None
    with pytest.raises(NoVerdictError, match="Install git"):
        Remote(upstream.url).resolve("main")
