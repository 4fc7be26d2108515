"""Digests of working files, remembered by what the file system says of each file."""

from pathlib import Path

import msgspec

from pincheck import cache


def load(root: Path) -> dict[str, str]:
    return msgspec.msgpack.decode(cache.load("stamps", str(root), derived=False) or b"\x80", type=dict[str, str])


def store(root: Path, digests: dict[str, str]) -> None:
    cache.store("stamps", str(root), msgspec.msgpack.encode(digests), derived=False)
