"""A forked process that answers calls of one function, with all that its parent had loaded."""

import gc
import os
import resource
import signal
import traceback
from collections.abc import Callable, Iterable
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, Pipe, wait
from threading import Thread
from typing import Any, Generic, TypeVar

from pincheck.model import process
from pincheck.model.errors import NoVerdictError

T = TypeVar("T")


class Fork(Generic[T]):
    def __init__(self, work: Callable[..., T]) -> None:
        self.grown = 0
        """The bytes of memory that it has taken since the fork."""
        self.pipe, theirs = Pipe()
        self._process = get_context("fork").Process(target=_serve, args=(work, theirs))
        self._process.start()
        theirs.close()

    def ask(self, *arguments: object) -> None:
        try:
            self.pipe.send(arguments)
        except OSError:
            raise _killed() from None

    def answer(self) -> T:
        try:
            reply: tuple[T, Exception | None, int] = self.pipe.recv()
        except (EOFError, OSError):
            raise _killed() from None
        result, error, self.grown = reply
        if error:
            raise error
        return result

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def answering(forks: Iterable[Fork[T]]) -> list[Fork[T]]:
    """Waits until there is at least one."""
    by_pipe: dict[Any, Fork[T]] = {fork.pipe: fork for fork in forks}
    return [by_pipe[pipe] for pipe in wait(list(by_pipe))]


def _killed() -> NoVerdictError:
    return NoVerdictError("a worker was killed, perhaps at the memory limit. Give the run more, or use --only.")


def _serve(work: Callable[..., object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    process.is_ours = True
    gc.disable()  # It is ended before it grows large, which is cheaper than searching it for cycles.
    Thread(target=_end_with_parent, daemon=True).start()
    at_first = peak_memory()
    while True:
        arguments = pipe.recv()
        try:
            pipe.send((work(*arguments), None, peak_memory() - at_first))
        except Exception as error:
            if os.environ.get("PINCHECK_DEBUG") and not isinstance(error, NoVerdictError):
                traceback.print_exc()
            pipe.send((None, error, 0))


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
