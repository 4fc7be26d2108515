"""Fixtures for all tests. Each test has its own cache, and sees none of the user's git, pip or uv settings."""

import os

import pytest

from tests.support.index import Index
from tests.support.repositories import Repo


@pytest.fixture(autouse=True)
def cache_dir(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "GIT_", "PINCHECK_", "XDG_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    settings = {
        "PINCHECK_CACHE_DIR": home / "cache",
        "GIT_CONFIG_GLOBAL": home / "gitconfig",
        "GIT_CONFIG_NOSYSTEM": 1,
        "GIT_ALLOW_PROTOCOL": "file",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": (home / "no-index").as_uri(),
        "XDG_CONFIG_HOME": home / "config",
        "APPDATA": home / "config",
        "XDG_CONFIG_DIRS": home / "system",
        "NETRC": home / "netrc",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    return home / "cache"


@pytest.fixture
def make_repo(tmp_path):
    return lambda name: Repo(tmp_path / name)


@pytest.fixture
def project(make_repo):
    return make_repo("project")


@pytest.fixture
def upstream(make_repo):
    return make_repo("upstream")


@pytest.fixture
def make_index():
    indexes = []

    def make(tls=None):
        indexes.append(Index(tls))
        return indexes[-1]

    yield make
    for each in indexes:
        each.close()


@pytest.fixture
def index(make_index, monkeypatch):
    """An empty index, set as the default one."""
    served = make_index()
    monkeypatch.setenv("PIP_INDEX_URL", served.url)
    return served


@pytest.fixture
def make_store(tmp_path):
    """Each store is a new run on the same cache. Keywords are those of `Access`."""
    from pincheck.model.options import Access
    from pincheck.sources.store import Store

    return lambda root=tmp_path, **access: Store(Access(**access), "3.11", root)


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, which take no time."""
    waits = []
    monkeypatch.setattr("pincheck.net.client.sleep", waits.append)
    monkeypatch.setattr("pincheck.git.remote.sleep", waits.append)
    return waits
