import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincheck import cache


def entries(cache_dir):
    files = [path for path in cache_dir.rglob("*") if path.is_file()]
    return [path for path in files if path.name != ".gitignore" and path.parent.name != "code"]


def test_entries_are_kept_apart_by_kind_key_and_shelf():
    cache.store("a", "key", b"one")
    cache.store("a", "key", b"", derived=False)
    assert cache.load("a", "key") == b"one"
    assert cache.load("a", "key", derived=False) == b""
    assert cache.load("b", "key") is None
    assert cache.load("a", "../\udcff") is None


def test_new_code_drops_derived_entries_and_keeps_downloads(monkeypatch):
    cache.store("a", "key", b"fact")
    cache.store("a", "key", b"download", derived=False)
    monkeypatch.setattr(cache, "_code_key", lambda: "other")
    assert cache.load("a", "key") is None
    assert cache.load("a", "key", derived=False) == b"download"


@pytest.mark.parametrize("damage", [lambda d: b"", lambda d: d[:-1], lambda d: d[:6] + b"?" + d[7:], lambda d: d + d])
def test_damage_is_a_miss_and_heals(cache_dir, damage):
    cache.store("a", "key", b"content")
    [entry] = entries(cache_dir)
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.load("a", "key") is None
    cache.store("a", "key", b"content")
    assert cache.load("a", "key") == b"content"


def test_an_entry_under_another_name_is_a_miss(cache_dir):
    cache.store("a", "one", b"1")
    cache.store("a", "two", b"2")
    first, second = entries(cache_dir)
    first.write_bytes(second.read_bytes())
    assert {cache.load("a", "one"), cache.load("a", "two")} in ({b"1", None}, {b"2", None})


def test_a_cache_that_cannot_be_written_is_empty(cache_dir):
    cache_dir.write_text("a file in the folder's place")
    cache.store("a", "key", b"content")
    assert cache.load("a", "key") is None
    assert cache.scratch().is_dir()


def test_a_full_disk_keeps_the_old_entry_and_leaves_no_draft(cache_dir, monkeypatch):
    cache.store("a", "key", b"old")
    write = cache._write

    def half(path, *parts):
        write(path, parts[0])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(cache, "_write", half)
    cache.store("a", "key", b"new")
    assert cache.load("a", "key") == b"old"
    assert len(entries(cache_dir)) == 1


def test_readers_see_only_whole_entries_while_others_write():
    def work(number):
        cache.store("a", "key", bytes([number]) * 100_000)
        return cache.load("a", "key")

    with ThreadPoolExecutor(8) as pool:
        assert all(len(data) == 100_000 and len(set(data)) == 1 for data in pool.map(work, range(64)))


@pytest.mark.parametrize(("shift", "expected"), [(5, b"listing"), (700, None), (-700, None)])
def test_dated_entries_age_whichever_way_the_clock_moves(monkeypatch, shift, expected):
    cache.store_dated("a", "key", b"listing")
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + shift)
    assert cache.load_recent("a", "key", 600) == expected


def test_clearing_spares_other_files_in_the_folder(cache_dir):
    cache.store("a", "key", b"content")
    (cache_dir / "notes.txt").write_text("mine")
    assert cache.size() > 0
    cache.clear()
    assert [path.name for path in cache_dir.iterdir()] == ["notes.txt"]


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_folder_is_private_and_ignored_by_git(project, monkeypatch):
    monkeypatch.setenv("PINCHECK_CACHE_DIR", str(project.root / "cache"))
    cache.store("a", "key", b"content")
    assert stat.S_IMODE(cache.area("").stat().st_mode) == 0o700
    assert project.git("status", "--porcelain") == ""


def test_pinchecks_own_code_is_read_again_only_when_a_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("pincheck.model.stamp._COARSEST_CLOCK_NS", -(10**12))
    module = tmp_path / "package" / "inner" / "a.py"
    module.parent.mkdir(parents=True)
    module.write_text("1")
    package = str(tmp_path / "package")
    first = cache._content_of(package)
    assert cache.holds("code", package, derived=False) == (os.name == "posix")
    assert cache._content_of(package) == first
    module.write_text("22")
    assert cache._content_of(package) != first
    module.write_text("1")
    assert cache._content_of(package) == first
