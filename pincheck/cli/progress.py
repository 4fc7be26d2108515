"""What a long run is doing, on standard error. A short run says nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from pincheck.cli.terminal import understands_escapes, view_of, write
from pincheck.model.address import redact
from pincheck.reports.view import printable

_ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress(quiet_seconds: float = 0.5) -> Iterator[Callable[[str], None]]:
    """Gives a function that names the current step."""
    steps = ["checking"]
    done = Event()
    started = time.monotonic()

    def report() -> None:
        if done.wait(quiet_seconds):
            return
        width = view_of(sys.stderr).width if understands_escapes() else 0
        shown = ""
        while True:
            step = printable(redact(steps[-1]))
            if width:
                write(sys.stderr, _ERASE_LINE + f"{time.monotonic() - started:.1f}s {step}"[: width - 1])
            elif step != shown:
                write(sys.stderr, f"... {step}\n")
            shown = step
            # A log keeps every line, so it gets fewer.
            if done.wait(0.1 if width else 2):
                break
        if width:
            write(sys.stderr, _ERASE_LINE)

    thread = Thread(target=report, daemon=True)
    thread.start()
    try:
        yield steps.append
    finally:
        done.set()
        thread.join()
