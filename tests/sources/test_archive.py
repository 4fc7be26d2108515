import hashlib
import multiprocessing
import random
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from tests.support import archives
from tests.support.repositories import write

BIG = Pin("big", "version", "1.0")
MODULES = {f"big/m{n}.py": f"# {random.Random(n).randbytes(8000).hex()}".encode() for n in range(100)}
FILES = {**MODULES, "big/core.so": random.Random(0).randbytes(8 * limits.MIB)}
NAME, WHEEL = archives.wheel("big", "1.0", FILES)
RECORD = "big-1.0.dist-info/RECORD"


@pytest.fixture
def open_file(make_store, tmp_path):
    def open_file(name, data, **fields):
        write(tmp_path, {name: data})
        return make_store().open(Pin("a", "path", url=name, **fields)).tree

    return open_file


def link(target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


@pytest.mark.parametrize("as_json", [True, False])
def test_a_large_wheel_is_read_in_parts(index, make_store, as_json):
    index.json = as_json
    index.add("big", NAME, WHEEL)
    tree = make_store().open(BIG).tree
    assert tree.read("big/m7.py") == MODULES["big/m7.py"]
    assert index.sent < len(WHEEL) / 12
    before = len(index.requests)
    tree.prefetch(MODULES)
    assert {path: tree.read(path) for path in MODULES} == MODULES
    assert len(index.requests) == before + 1
    assert make_store(offline=True).open(BIG).tree.read("big/m99.py") == MODULES["big/m99.py"]


def test_a_wheel_in_wide_use_is_read_ahead_without_its_tests(index, make_store):
    files = {}
    for number in range(12):
        files |= {f"big/m{number}.py": "x", f"big/tests/t{number}.py": random.Random(number).randbytes(300_000)}
    index.add_wheel("big", "1.0", files)
    tree = make_store().open(BIG).tree
    assert {tree.read(f"big/m{number}.py") for number in range(3)} == {b"x"}
    assert make_store(offline=True).open(BIG).tree.read("big/m9.py") == b"x"
    assert index.sent < 300_000


@pytest.mark.parametrize("refusal", [None, (416, {}, b""), (206, {"Content-Range": "bytes 0-2/*"}, b"PK\3")])
def test_a_server_without_ranges_sends_the_file_once(index, make_store, refusal):
    index.ranges = False
    index.add("big", NAME, WHEEL)
    index.replies[f"/files/{NAME}"] = [refusal] if refusal else []
    tree = make_store().open(BIG).tree
    assert {path: tree.read(path) for path in MODULES} == MODULES
    assert index.sent < 1.1 * len(WHEEL)


@pytest.mark.parametrize("record", [archives.record(FILES), ""], ids=["listed", "unlisted"])
def test_a_forged_member_is_refused(index, make_store, record):
    index.add("big", *archives.wheel("big", "1.0", {**FILES, "big/m7.py": "forged", RECORD: record}))
    index.projects["big"][0]["hashes"]["sha256"] = hashlib.sha256(WHEEL).hexdigest()
    with pytest.raises(NoVerdictError, match="hash"):
        make_store().open(BIG).tree.read("big/m7.py")


def test_the_whole_files_hash_outweighs_a_stale_record(index, make_store):
    index.add_wheel("big", "1.0", {"big/a.py": "patched", RECORD: archives.record({"big/a.py": "old"})})
    for store in (make_store(), make_store(offline=True)):
        assert store.open(BIG).tree.read("big/a.py") == b"patched"


def test_a_damaged_or_unwritable_cache_changes_nothing(index, make_store, cache_dir, monkeypatch):
    index.add("big", NAME, WHEEL)
    make_store().open(BIG).tree.read("big/m7.py")
    for path in filter(lambda path: path.is_file(), cache_dir.rglob("*")):
        path.write_bytes(path.read_bytes()[:-1])
    assert make_store().open(BIG).tree.read("big/m7.py") == MODULES["big/m7.py"]
    monkeypatch.setenv("PINCHECK_CACHE_DIR", str(path))
    assert make_store().open(BIG).tree.read("big/m7.py") == MODULES["big/m7.py"]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_workers_share_open_trees(index, upstream, make_store):
    index.add("big", NAME, WHEEL)
    index.add_sdist("big", "2.0", MODULES, suffix=".tar")
    pins = [BIG, Pin("big", "version", "2.0"), Pin("big", "git", upstream.commit(MODULES), upstream.url)]
    store = make_store()
    with ThreadPoolExecutor(6) as pool:
        trees = [source.tree for source in pool.map(store.open, pins * 2)]

    def read_all():
        assert all(tree.read(path) == data for tree in trees for path, data in MODULES.items())

    workers = [multiprocessing.get_context("fork").Process(target=read_all) for _ in range(2)]
    for worker in workers:
        worker.start()
    read_all()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0]


@pytest.mark.parametrize("suffix", [".tar.gz", ".tar.bz2", ".tar.xz", ".zip"])
def test_an_sdist_loses_its_top_folder(open_file, suffix):
    name, data = archives.sdist("a", "1", {"sub/a.py": "x", "empty.py": ""}, suffix=suffix)
    assert open_file(name, data).read("empty.py") == b""
    assert list(open_file(name, data, subdirectory="./sub/").paths()) == ["a.py"]


def test_a_wheels_data_folder_is_installed_at_the_top(open_file):
    assert "a/b.py" in open_file(*archives.wheel("a", "1", {"a-1.data/purelib/a/b.py": ""})).paths()


def test_names_and_links_stay_inside_the_archive(open_file, tmp_path):
    write(tmp_path, {"outside.py": "secret"})
    files = {"a.py": "x", "./b.py": link("a.py"), "c.py": link("a.py", tarfile.LNKTYPE), "loop.py": link("loop.py")}
    files |= {"../up.py": "", "/root.py": "", "x\\..\\..\\up.py": "", "out.py": link(str(tmp_path / "outside.py"))}
    tree = open_file("a.tar.gz", archives.tar_bytes(files))
    assert {path: tree.read(path) for path in tree.paths()} == dict.fromkeys(["a.py", "b.py", "c.py"], b"x")


@pytest.mark.parametrize(("name", "pack"), [("a.zip", archives.zip_bytes), ("a.tar.gz", archives.tar_bytes)])
def test_limits(open_file, monkeypatch, name, pack):
    monkeypatch.setattr(limits, "MEMBER_SIZE", 1000)
    tree = open_file(name, pack({"large.py": "\n" * 1001, "small.py": "x"}))
    assert tree.read("small.py") == b"x"
    with pytest.raises(NoVerdictError, match=r"large\.py.*limit"):
        tree.read("large.py")
    with pytest.raises(NoVerdictError, match="nesting limit"):
        open_file(f"deep-{name}", pack({"d/" * 201 + "a.py": ""}))
    monkeypatch.setattr(limits, "MEMBER_COUNT", 2)
    with pytest.raises(NoVerdictError, match="limit of 2 files"):
        open_file(f"many-{name}", pack(dict.fromkeys("abc", "")))


@pytest.mark.parametrize("build", [archives.wheel, archives.sdist])
def test_a_mangled_archive_gives_the_true_text_or_a_message(open_file, build):
    name, data = build("a", "1", {"a/__init__.py": "x = 1\n" * 20})
    rng, outcomes = random.Random(2), set()
    for number in range(60):
        at = rng.randrange(len(data))
        mangled = data[:at] + (rng.randbytes(1) + data[at + 1 :] if number % 4 else b"")
        try:
            outcomes.add(open_file(f"{number}{name}", mangled).read("a/__init__.py"))
        except NoVerdictError:
            outcomes.add(None)
    assert outcomes <= {None, b"x = 1\n" * 20} and None in outcomes


def test_a_damaged_header_is_not_the_end_of_a_tar(open_file):
    data = archives.tar_bytes({"a.py": "x", "b.py": "y"}, "")
    with pytest.raises(NoVerdictError, match="damaged"):
        open_file("a.tar", data.replace(b"b.py", b"c.py"))


@pytest.mark.parametrize("build", [archives.wheel, archives.sdist])
def test_an_address_without_a_hash_may_change(index, make_store, monkeypatch, build):
    monkeypatch.setattr(limits, "LISTING_SECONDS", -1)
    for text in ("first", "later"):
        pin = Pin("a", "archive", url=index.add("a", *build("a", "1.0", {"a.py": text})))
        store = make_store()
        assert store.open(pin).tree.read("a.py") == text.encode()
    assert make_store(offline=True).open(pin).tree.read("a.py") == b"later"


def test_an_address_with_a_hash_is_checked_and_then_fixed(index, make_store):
    name, data = archives.sdist("a", "1", {"a.py": ""})
    url = index.add("a", name, data)
    with pytest.raises(NoVerdictError, match="hash"):
        make_store().open(Pin("a", "archive", url=f"{url}#sha256={'0' * 64}"))
    for store in (make_store(), make_store()):
        assert store.open(Pin("a", "archive", url=f"{url}#sha256={hashlib.sha256(data).hexdigest()}")).roots
    assert len(index.requests) == 2


def test_addresses_that_differ_only_in_their_query_are_two_archives(index, make_store):
    for key in ("one", "two"):
        index.replies[f"/get?key={key}"] = [(200, {}, archives.tar_bytes({"a.py": key}))]
        source = make_store().open(Pin("a", "archive", url=f"{index.address}/get?key={key}"))
        assert source.tree.read("a.py") == key.encode()
