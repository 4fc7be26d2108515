"""Replacing files that the user keeps."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from pincheck.model.errors import NoVerdictError


def save(path: Path, data: bytes) -> None:
    save_all({path: data})


def save_all(files: Mapping[Path, bytes]) -> None:
    """Replace all of the files or none, in their order. Even a killed process leaves each one whole."""
    drafts: list[Path] = []
    olds: dict[Path, bytes] = {}
    path = Path()
    with _uninterrupted():
        try:
            ready = {}
            for path, data in files.items():
                ready[path] = _draft(path.resolve(), data, drafts)
            for path, draft in ready.items():
                old = path.read_bytes() if path.exists() else None
                draft.replace(path.resolve())
                olds = olds if old is None else {path: old} | olds
        except OSError as error:
            for done, old in olds.items():
                _draft(done.resolve(), old, drafts).replace(done.resolve())
            raise NoVerdictError(f"{path}: cannot be written: {error.strerror}. Nothing was changed.") from error
        finally:
            for draft in drafts:
                with suppress(OSError):
                    draft.unlink()


def _draft(target: Path, data: bytes, drafts: list[Path]) -> Path:
    drafts.append(target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp"))
    with drafts[-1].open("xb") as file:
        if target.exists():
            drafts[-1].chmod(target.stat().st_mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return drafts[-1]


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A request to stop waits until the files are in step."""
    import signal

    caught: list[int] = []
    handlers = {}
    with suppress(ValueError):  # Only the main thread gets signals.
        for number in (signal.SIGINT, signal.SIGTERM):
            handlers[number] = signal.signal(number, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
