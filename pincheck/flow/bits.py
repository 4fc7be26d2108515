"""The bits that stand in the ledger for each thing that an answer can have read."""

import builtins
from functools import cache, lru_cache
from hashlib import blake2s

SKIPS_MODULE = b"allow_module_level"
"""In a file that holds this, one statement may decide whether all later ones run."""
SEARCHED = "?"
"""Stands for a path in the ledger, where what was read is whether any file holds a word."""
CALLED = "("
"""Stands for a path in the ledger, where what was read is who calls a name."""
ANY_PIN = "*"
"""Stands for an import in the ledger, where what was read may change with any pin."""

_STEP_BITS = 1 << 8
_IMPORT_BITS = 1 << 9
_NAME_BITS = 7 << 10
_COMMON, _RARE = 4, 8
"""The bits for one entry. More fill a mask sooner, but a chance match is less likely."""


def step_bits(first: int, last: int) -> int:
    """For reading what differs at these steps back through the earlier pins."""
    return sum({1 << step % _STEP_BITS for step in range(first, last + 1)})


@cache
def import_bits(name: str) -> int:
    """For asking who provides a top-level name. These bits are low, which keeps the masks of dependencies small."""
    return _bits(name, _STEP_BITS, _IMPORT_BITS, _COMMON)


@lru_cache(maxsize=1 << 10)
def global_bits(path: str, name: str, is_bound: bool) -> int:
    """For reading a global, or finding none. File and name count apart, so that an imported name adds little."""
    if is_bound:
        return _word_bits(path) | _word_bits(name)
    return _word_bits(path) | name_bits("", "builtins" if hasattr(builtins, name) else name)


@lru_cache(maxsize=1 << 14)
def _word_bits(word: str) -> int:
    return _bits(word, _STEP_BITS + _IMPORT_BITS, _NAME_BITS, _COMMON)


@lru_cache(maxsize=1 << 12)
def name_bits(path: str, name: str) -> int:
    """For searching one of the project's files for a pattern. No name stands for the whole file."""
    return _bits(f"{path}:{name}", _STEP_BITS + _IMPORT_BITS, _NAME_BITS, _RARE)


def _bits(text: str, first: int, count: int, hashes: int) -> int:
    places = memoryview(blake2s(text.encode(errors="replace"), digest_size=2 * hashes).digest()).cast("H")
    return sum({1 << first + place % count for place in places})
