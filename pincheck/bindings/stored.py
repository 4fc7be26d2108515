"""Facts kept in the cache."""

from collections.abc import Callable
from typing import TypeVar

import msgspec

from pincheck import cache

T = TypeVar("T")


def remember(kind: str, key: str | None, shape: type[T], compute: Callable[[], T]) -> T:
    """The stored value, or else the computed one. Nothing is kept under a key of None."""
    stored = None if key is None else cache.load(kind, key)
    if stored is not None:
        try:
            return msgspec.msgpack.decode(stored, type=shape)
        except msgspec.DecodeError:
            pass
    value = compute()
    if key is not None:
        cache.store(kind, key, msgspec.msgpack.encode(value))
    return value
