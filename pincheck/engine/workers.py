"""Spreads work over the cores, where there is enough of it and the system can fork."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from pincheck.model.errors import NoVerdictError
from pincheck.model.limits import RARE_COLLECTIONS

T = TypeVar("T")

_BYTES_PER_WORKER = 150_000
"""Below this, another process costs more than it saves."""
_MOST_WORKERS = 8
_BATCHES_PER_WORKER = 12
_FRAMES = 6_000
_inherited: list[Callable[[Sequence[str]], Any]] = []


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


def in_parallel(work: Callable[[Sequence[str]], T], sizes: Mapping[str, int]) -> list[T]:
    """Call `work` on batches of the paths. Neighbours stay together, because they read the same modules."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    workers = min(cores, _MOST_WORKERS, sum(sizes.values()) // _BYTES_PER_WORKER, len(sizes))
    with room():
        if workers < 2:
            return [work(list(sizes))]
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        _inherited.append(work)
        try:
            with ProcessPoolExecutor(workers, get_context("fork"), _end_with_parent) as pool:
                return list(pool.map(_work, _batches(sizes, workers * _BATCHES_PER_WORKER)))
        except BrokenExecutor:
            raise NoVerdictError(
                "a worker was killed, perhaps at the memory limit. Give the run more, or use --only."
            ) from None
        finally:
            _inherited.pop()


def _work(paths: Sequence[str]) -> Any:
    return _inherited[-1](paths)


def _end_with_parent() -> None:
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=watch, daemon=True).start()


def _batches(sizes: Mapping[str, int], count: int) -> list[list[str]]:
    """The largest first, so that no worker ends long after the others."""
    share, filled = sum(sizes.values()) / count, 0
    batches: list[list[str]] = [[]]
    for path, size in sizes.items():
        if filled >= share:
            batches.append([])
            filled = 0
        batches[-1].append(path)
        filled += size
    return sorted(batches, key=lambda batch: -sum(map(sizes.__getitem__, batch)))
