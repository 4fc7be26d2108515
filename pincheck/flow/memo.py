"""Remembers answers together with what they read of the project, so that a cached verdict knows when it is stale."""

import builtins
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from hashlib import blake2s
from typing import Any, TypeVar

T = TypeVar("T")
Memo = dict[Any, Any]

SKIPS_MODULE = b"allow_module_level"
"""In a file that holds this, one statement may decide whether all later ones run."""
SEARCHED = "?"
"""Stands for a path in the ledger, where what was read is whether any file holds a word."""
CALLED = "("
"""Stands for a path in the ledger, where what was read is who calls a name."""

_DEEPEST = 120
_MANY_CYCLES = 16
_BUSY = object()
_IMPORT_BITS = 1 << 9
_NAME_BITS = 7 << 10
_COMMON, _RARE = 4, 8
"""The bits for one entry. More fill a mask sooner, but a chance match is less likely."""


class Ledger:
    def __init__(self) -> None:
        self.mask = 0
        """A Bloom filter of what was read, so that passing on what a remembered answer read is one `or`."""
        self.cycles = 0
        self.provisional: list[tuple[Memo, Hashable]] = []
        """Answers from inside a tangle of cycles, kept until the outermost question ends, lest each path be walked."""
        self.nesting = 0
        self.waiting = 0
        self.specialised = 0
        """How many calls are being evaluated for their own arguments, which nothing remembers."""

    def note(self, path: str, name: str) -> None:
        self.mask |= name_bits(path, name)


LEDGER = Ledger()


@cache
def import_bits(name: str) -> int:
    """For asking who provides a top-level name. These bits are low, which keeps the masks of dependencies small."""
    return _bits(name, 0, _IMPORT_BITS, _COMMON)


@lru_cache(maxsize=1 << 10)
def global_bits(path: str, name: str, is_bound: bool) -> int:
    """For reading a global, or finding none. File and name count apart, so that an imported name adds little."""
    if is_bound:
        return _word_bits(path) | _word_bits(name)
    return _word_bits(path) | name_bits("", "builtins" if hasattr(builtins, name) else name)


@lru_cache(maxsize=1 << 14)
def _word_bits(word: str) -> int:
    return _bits(word, _IMPORT_BITS, _NAME_BITS, _COMMON)


@lru_cache(maxsize=1 << 12)
def name_bits(path: str, name: str) -> int:
    """For searching one of the project's files for a pattern. No name stands for the whole file."""
    return _bits(f"{path}:{name}", _IMPORT_BITS, _NAME_BITS, _RARE)


def _bits(text: str, first: int, count: int, hashes: int) -> int:
    places = memoryview(blake2s(text.encode(errors="replace"), digest_size=2 * hashes).digest()).cast("H")
    return sum({1 << first + place % count for place in places})


def remember(memo: Memo, key: Hashable, compute: Callable[[], T], busy: T, *, unless_cyclic: bool = False) -> T:
    """`busy` answers a question that is asked while it is being worked out."""
    entry, ledger = memo.get(key), LEDGER
    if entry is not None and entry is not _BUSY:
        if entry[1]:
            ledger.mask |= entry[1]
        if len(entry) > 2:
            ledger.cycles += 1
        answer: T = entry[0]
        return answer
    if entry is _BUSY or ledger.nesting > _DEEPEST:
        ledger.cycles += 1
        return busy
    outer, specialised, cycles = ledger.mask, ledger.specialised, ledger.cycles
    memo[key], ledger.mask, ledger.specialised = _BUSY, 0, 0
    ledger.nesting += 1
    try:
        answer = compute()
    finally:
        del memo[key]
        mask, ledger.specialised = ledger.mask, specialised
        if outer:
            ledger.mask = outer | mask if mask else outer
        ledger.nesting -= 1
        while ledger.provisional and not ledger.nesting:
            holder, held = ledger.provisional.pop()
            del holder[held]
    if not (unless_cyclic and ledger.cycles != cycles):
        memo[key] = answer, mask
    elif ledger.nesting and ledger.cycles - cycles > _MANY_CYCLES:
        memo[key] = answer, mask, "provisional"
        ledger.provisional.append((memo, key))
    return answer
