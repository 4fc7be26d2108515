import hashlib
import json
import random
import subprocess
import sys

import pytest

from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.sources import pages
from pincheck.sources.filenames import version_of
from pincheck.sources.metadata import requirements
from tests.support import archives
from tests.support.repositories import write

TINY = Pin("tiny", "version", "1.0")
INIT = "tiny/__init__.py"


def sha256(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


@pytest.mark.parametrize("as_json", [True, False])
def test_a_small_wheel_takes_two_requests_and_then_none(index, make_store, as_json):
    index.json = as_json
    index.add_wheel("tiny", "1.0.0", {INIT: "a = 1", "tiny/b.py": "b = 2"}, requires=["other>=2"])
    index.add_wheel("tiny", "1.0.1", {INIT: "a = 2"})
    source = make_store().open(TINY)
    assert (source.version, source.origin, source.roots) == ("1.0.0", "wheel", {"tiny": ("tiny",)})
    assert requirements(source.tree) == ("other>=2",)
    for store in (make_store(), make_store(offline=True)):
        assert store.open(TINY).tree.read("tiny/b.py") == b"b = 2"
    assert len(index.requests) == 2


def test_a_warm_open_loads_no_heavy_library(index, make_store, tmp_path):
    index.add_wheel("tiny", "1.0", {INIT: ""})
    make_store().open(TINY)
    script = f"""
import sys, pathlib
from pincheck.model.options import Access
from pincheck.model.pin import Pin
from pincheck.sources.metadata import requirements
from pincheck.sources.store import Store
Store(Access(), "3.11", pathlib.Path()).open(Pin("tiny", "version", "1.0")).tree.read("{INIT}")
print({{"requests", "urllib3", "packaging", "distlib", "tarfile", "ssl"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "set()"


def test_offline_asks_nobody(index, make_store):
    for ask in (lambda store: store.open(TINY), lambda store: store.releases("tiny")):
        with pytest.raises(NoVerdictError, match="without --offline"):
            ask(make_store(offline=True))
    assert not index.requests


def test_the_wheel_for_the_projects_python_is_preferred_and_the_sdist_is_at_hand(index, make_store):
    for tag in ("py2-none-any", "cp312-cp312-manylinux2014_x86_64", "cp311-cp311-manylinux2014_x86_64"):
        index.add_wheel("tiny", "1.0", {INIT: tag}, tag=tag)
    index.add_sdist("tiny", "1.0", {INIT: "sdist"})
    source = make_store().open(TINY)
    assert source.tree.read(INIT).startswith(b"cp311")
    assert source.sdist().read(INIT) == make_store(no_binary=True).open(TINY).tree.read(INIT) == b"sdist"


def test_a_missing_release_names_the_pin_and_the_index(index, make_store):
    index.add_wheel("tiny", "1.1", {INIT: ""})
    with pytest.raises(NoVerdictError, match=rf"tiny 1\.0.*{index.url}"):
        make_store().open(TINY)


def test_a_download_must_match_the_indexes_hash(index, make_store):
    index.add_wheel("tiny", "1.0", {INIT: "true"})
    name, forged = archives.wheel("tiny", "1.0", {INIT: "fake"})
    index.replies[f"/files/{name}"] = [(200, {}, forged)]
    with pytest.raises(NoVerdictError, match="hash"):
        make_store().open(TINY)
    assert make_store().open(TINY).tree.read(INIT) == b"true"


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_download_must_match_the_pins_hash_even_when_cached(index, make_store, is_listed):
    name, data = archives.wheel("tiny", "1.0", {INIT: ""})
    index.add("tiny", name, data)
    if not is_listed:
        index.projects["tiny"][0]["hashes"] = {}
    assert make_store().open(Pin("tiny", "version", "1.0", hashes=(sha256(b"other"), sha256(data).upper()))).roots
    with pytest.raises(NoVerdictError, match="hash"):
        make_store().open(Pin("tiny", "version", "1.0", hashes=(sha256(b"other"),)))


def test_a_private_index_leaves_no_password_in_the_cache(index, make_store, cache_dir):
    index.authorization = "Basic bWU6aHVzaA=="
    index.add_wheel("tiny", "1.0", {INIT: ""})
    with pytest.raises(NoVerdictError, match=r"401.*credentials"):
        make_store().open(TINY)
    store = make_store(index_url=index.url.replace("//", "//me:hush@"))
    assert store.open(TINY).roots and store.releases("tiny")
    assert not any(b"hush" in path.read_bytes() for path in cache_dir.rglob("*") if path.is_file())


@pytest.mark.parametrize("field", ["index", "extra_indexes", "find_links"])
def test_a_pin_names_its_own_places(index, make_index, make_store, tmp_path, field):
    index.add_wheel("tiny", "1.0", {INIT: "public"})
    own = make_index()
    own.add_wheel("tiny", "1.0", {INIT: "own"})
    own.add_wheel("tiny", "2.0", {INIT: "own"})
    write(tmp_path / "wheels", own.files)
    place = {field: {"index": own.url, "extra_indexes": (own.url,), "find_links": ("wheels",)}[field]}
    store = make_store()
    assert store.open(TINY).tree.read(INIT) == b"public"
    assert store.open(Pin("tiny", "version", "1.0", **place)).tree.read(INIT) == b"own"
    assert [release.version for release in store.releases("tiny", **place)] == ["1.0", "2.0"]


def test_an_extra_index_may_lack_a_package_but_may_not_be_down(index, make_index, make_store, monkeypatch, pauses):
    index.add_wheel("tiny", "1.0", {INIT: ""})
    extra = make_index()
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", extra.url)
    extra.replies["/simple/tiny/"] = [(503, {}, b"")] * (limits.RETRIES + 1)
    with pytest.raises(NoVerdictError, match="503"):
        make_store().open(TINY)
    assert make_store().open(TINY).roots


def test_a_wheel_that_is_added_to_a_folder_or_rebuilt_is_seen(index, make_store, tmp_path):
    index.add_wheel("tiny", "1.0", {INIT: "public"})
    pin = Pin("tiny", "version", "1.0", find_links=("wheels",))
    assert make_store().open(pin).tree.read(INIT) == b"public"
    for text in ("built", "built again"):
        write(tmp_path / "wheels", dict([archives.wheel("tiny", "1.0", {INIT: text})]))
        assert make_store().open(pin).tree.read(INIT) == text.encode()


def test_an_index_on_a_server_cannot_link_to_this_machine(index, make_store, tmp_path):
    name, data = archives.wheel("tiny", "1.0", {INIT: ""})
    write(tmp_path, {name: data})
    index.add("tiny", name, data)
    index.projects["tiny"][0]["url"] = (tmp_path / name).as_uri()
    with pytest.raises(NoVerdictError, match="not HTTP"):
        make_store().open(TINY)


@pytest.mark.parametrize("as_json", [True, False])
def test_releases_ascend_with_their_facts(index, make_store, as_json):
    index.json = as_json
    index.add_wheel("my.pkg", "1.10", {}, requires_python=">=3.9")
    index.add_wheel("my.pkg", "1.9", {}, yanked="broken")
    found = make_store().releases("My_Pkg")
    assert [(r.version, r.yanked, r.requires_python) for r in found] == [("1.9", True, ""), ("1.10", False, ">=3.9")]


def test_a_listing_ages_except_offline(index, make_store, monkeypatch):
    index.add_wheel("tiny", "1.0", {})
    make_store().releases("tiny")
    index.add_wheel("tiny", "2.0", {})
    assert len(make_store().releases("tiny")) == 1
    monkeypatch.setattr(limits, "LISTING_SECONDS", -1)
    assert len(make_store(offline=True).releases("tiny")) == 1
    assert len(make_store().releases("tiny")) == 2


@pytest.mark.parametrize(("moment", "count"), [("2021-06-01", 2), ("2021-05-31", 1), ("2021-06-01T13:00:00+02:00", 1)])
def test_exclude_newer(index, make_store, moment, count):
    index.add_wheel("tiny", "1.0", {})
    index.add_wheel("tiny", "2.0", {}, uploaded="2021-06-01T12:00:00.5Z")
    assert len(make_store(exclude_newer=moment).releases("tiny")) == count


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "no wheel or sdist"),
        (b'{"files": [', "no file list"),
        (b'{"files": [], "meta": {"api-version": "2.0"}}', "version '2.0'"),
        (b'<meta name="pypi:repository-version" content="2.0">', "version '2.0'"),
    ],
)
def test_pages_that_cannot_be_used(index, make_store, body, cause):
    index.replies["/simple/tiny/"] = [(200, {}, body)]
    with pytest.raises(NoVerdictError, match=cause):
        make_store().open(TINY)


HTML = b"""<BASE href="/x/"><!-- <a href="old.whl"> --><A data-requires-python="&gt;=3.9"
 HREF='a-1%2Bcpu.zip?x=1&amp;y=2#sha256=AB' data-yanked>a</A><a href=b.zip>b</a>"""


def test_html_as_servers_write_it():
    page = pages.parse(HTML, "https://example.org/simple/a/", "index")
    first, second = page.files("")
    assert (first.filename, first.digests, first.requires_python) == ("a-1+cpu.zip", ["sha256:ab"], ">=3.9")
    assert (first.yanked, second.yanked) == (True, False)
    assert page.address(first) == "https://example.org/x/a-1%2Bcpu.zip?x=1&y=2"


@pytest.mark.parametrize("page", [HTML, json.dumps({"files": [{"filename": "a-1.zip", "url": "//[a"}]}).encode()])
def test_mangled_pages_give_files_or_a_message(page):
    rng, outcomes = random.Random(1), set()
    for _ in range(300):
        at = rng.randrange(len(page))
        try:
            parsed = pages.parse(
                page[:at] + rng.randbytes(1) + page[at + rng.randrange(9) :], "https://example.org", ""
            )
            outcomes.add(len([parsed.address(file) for file in parsed.files("")]))
        except NoVerdictError:
            outcomes.add(None)
    assert len(outcomes) > 1


@pytest.mark.parametrize(
    ("filename", "version"),
    [
        ("My_Pkg-1.0-2-py3-none-any.whl", "1.0"),
        ("my.pkg-1.0+cpu.tar.gz", "1.0+cpu"),
        ("my-pkg-1.0-rc1.zip", "1.0rc1"),
        ("my-pkg-extra-1.0.tar.gz", None),
        ("my_pkg_2-1.0-py3-none-any.whl", None),
        ("my-pkg-1.0.linux-x86_64.tar.gz", None),
        ("my_pkg-1.0-py2.7.egg", None),
    ],
)
def test_file_names(filename, version):
    assert str(version_of(filename, "my-pkg")) == str(version)
