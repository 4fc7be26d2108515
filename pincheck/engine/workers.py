"""Spreads work over the cores, where there is enough of it and the system can fork."""

import gc
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from pincheck.model.limits import MIB, RARE_COLLECTIONS

T = TypeVar("T")

_BYTES_PER_WORKER = 150_000
"""Below this, another process costs more than it saves."""
_MOST_WORKERS = 8
_BATCHES_PER_WORKER = 32
_MEMORY = 416 * MIB
"""The evaluator remembers all that it has met, so a worker that has used its share of this gives way to a fresh one."""
_LEAST_SHARE = 80 * MIB
_FRAMES = 6_000
_WIDE_FRAME = 1 << 16


@contextmanager
def room() -> Iterator[None]:
    """The evaluator recurses deeply, and makes millions of objects that nearly all die young or never."""
    frames, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(frames, _FRAMES))
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        sys.setrecursionlimit(frames)
        gc.set_threshold(*thresholds)


def _on_wide_stack(work: Callable[[Sequence[str]], T], paths: Sequence[str]) -> T:
    """Python maps and unmaps memory each time that recursion crosses the end of a small block of its stack.

    A frame that claims more than a block gets one of twice the size, whose other half then serves the calls below it.
    """
    return work(paths)


_on_wide_stack.__code__ = _on_wide_stack.__code__.replace(co_stacksize=_WIDE_FRAME)


def workers_for(sizes: Mapping[str, int]) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    return min(cores, _MOST_WORKERS, sum(sizes.values()) // _BYTES_PER_WORKER, len(sizes))


def aside(work: Callable[[], T], chores: Iterator[None]) -> T:
    """Do the work in another process, and here as many steps of the chores as fit in that time."""
    from pincheck.engine.fork import Fork

    fork = Fork(work)
    try:
        fork.ask()
        with room():
            for _ in chores:
                if fork.pipe.poll():
                    break
        return fork.answer()
    finally:
        fork.end()


def in_parallel(work: Callable[[Sequence[str]], T], sizes: Mapping[str, int]) -> list[T]:
    """Call `work` on batches of the paths. The results come in the order of the paths."""
    work = partial(_on_wide_stack, work)
    with room():
        if (workers := workers_for(sizes)) < 2:
            return [work(list(sizes))]
        return _spread(work, _batches(sizes, workers * _BATCHES_PER_WORKER), workers)


def _spread(work: Callable[[Sequence[str]], T], batches: list[list[str]], workers: int) -> list[T]:
    """Each worker has its own stretch of batches, because neighbours read the same modules. Then it helps another."""
    from pincheck.engine.fork import Fork, answering, peak_memory

    stretches = [deque(range(len(batches) * n // workers, len(batches) * (n + 1) // workers)) for n in range(workers)]
    busy: dict[Fork[T], tuple[deque[int], int]] = {}
    results: dict[int, T] = {}
    # Workers end up with copies of most of this process's pages.
    share = max((_MEMORY - 2 * peak_memory()) // workers, _LEAST_SHARE)

    def employ(fork: Fork[T], own: deque[int]) -> None:
        busy[fork] = own, own.popleft() if own else max(stretches, key=len).pop()
        fork.ask(batches[busy[fork][1]])

    try:
        for stretch in filter(None, stretches):
            employ(Fork(work), stretch)
        while busy:
            for fork in answering(busy):
                stretch, number = busy[fork]
                results[number] = fork.answer()
                if any(stretches) and fork.grown < share:
                    employ(fork, stretch)
                    continue
                del busy[fork]
                fork.end()
                if any(stretches):
                    employ(Fork(work), stretch)
    finally:
        for fork in busy:
            fork.end()
    return [results[number] for number in range(len(batches))]


def _batches(sizes: Mapping[str, int], count: int) -> list[list[str]]:
    share, filled = min(sum(sizes.values()) / count, _BYTES_PER_WORKER), 0
    batches: list[list[str]] = [[]]
    for path, size in sizes.items():
        if filled >= share:
            batches.append([])
            filled = 0
        batches[-1].append(path)
        filled += size
    return batches
