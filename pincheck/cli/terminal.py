"""Standard output and standard error."""

import io
import os
import sys
from typing import TextIO

from pincheck.model.address import redact
from pincheck.reports.view import View, page


def view_of(stream: TextIO | None, *, verbose: bool = False) -> View:
    is_terminal = stream is not None and stream.isatty()
    draws = is_terminal and understands_escapes()
    colour = not os.environ.get("NO_COLOR") and (draws or os.environ.get("FORCE_COLOR", "0") not in ("", "0"))
    return View(verbose, colour, width_of(stream.fileno()) if stream and is_terminal else 0)


def understands_escapes() -> bool:
    if os.name == "nt":
        # The old Windows console prints them as text.
        return any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
    return os.environ.get("TERM") != "dumb"


def width_of(descriptor: int) -> int:
    try:
        return os.get_terminal_size(descriptor).columns
    except OSError:
        return 0


def show(text: str) -> None:
    write(sys.stdout, text)


def complain(message: str) -> None:
    write(sys.stderr, page(view_of(sys.stderr).hang("pincheck: ", redact(message), "error", indent=2)))


def write(stream: TextIO | None, text: str) -> None:
    """A reader that has left, as `head` does, changes neither the verdict nor the files written."""
    if stream is None:
        return
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Python flushes again on exit, and would report the same failure with a status of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError) and stream is not sys.stderr:
            raise
