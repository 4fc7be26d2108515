"""Git objects by id, through one long-lived `git cat-file`."""

import os
import subprocess
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

from pincheck.git import command
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo

Entries = dict[str, tuple[str, str]]
"""A folder: the mode and object id of each name."""
Nearby = Callable[[], Iterable[str]]

FOLDER, LINK, SUBMODULE = "40000", "120000", "160000"


def blob_id(data: bytes) -> str:
    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Objects:
    """Where commits, folders and files come from: a repository on disk, or a remote."""

    def __init__(self) -> None:
        self._entries: dict[str, Entries] = {}
        self._headers: dict[str, str] = {}
        self.listings: dict[tuple[str, str], tuple[list[str], list[str]]] = {}
        """Kept for `CommitTree`, because most folders are the same from one commit to the next."""

    def read(self, object_id: str, name: str = "", nearby: Nearby = tuple) -> bytes:
        """`name` is for messages. If the object has to be downloaded, those `nearby` come with it."""
        raise NotImplementedError

    def prefetch(self, object_ids: Iterable[str]) -> None:
        raise NotImplementedError

    def header(self, sha: str) -> str:
        """What precedes the message of a commit or a tag."""
        if sha not in self._headers:
            self._headers[sha] = command.to_text(self.read(sha).partition(b"\n\n")[0])
        return self._headers[sha]

    def root_folder(self, sha: str) -> str:
        """The hash may be an annotated tag's."""
        kind, _, target = self.header(sha).partition("\n")[0].partition(" ")
        if kind not in ("tree", "object") or not command.is_full_hash(target):
            raise NoVerdictError(f"{sha} is not a commit. Give a commit hash, a tag or a branch.")
        return target if kind == "tree" else self.root_folder(target)

    def entries(self, folder_id: str) -> Entries:
        if (entries := self._entries.get(folder_id)) is None:
            data, width, at, entries = self.read(folder_id), len(folder_id) // 2, 0, {}
            while (end := data.find(b"\0", at)) > 0:
                mode, _, name = command.to_text(data[at:end]).partition(" ")
                at = end + 1 + width
                if name not in ("", ".", "..") and "/" not in name:
                    entries[name] = mode.lstrip("0"), data[end + 1 : at].hex()
            self._entries[folder_id] = entries
        return entries


class Pipe:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._memo = Memo()
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        weakref.finalize(self, _stop, self._processes)

    def read(self, object_id: str, name: str = "") -> bytes | None:
        with self._memo.lock():
            if (process := self._processes.get(os.getpid())) is None:
                process = self._processes[os.getpid()] = command.start(self._folder, "cat-file", "--batch", quiet=True)
            assert process.stdin and process.stdout
            in_step = False
            try:
                process.stdin.write(command.to_bytes(command.checked(object_id)) + b"\n")
                process.stdin.flush()
                header = process.stdout.readline().split()
                if not header or not header[-1].isdigit():
                    in_step = bool(header)
                    return None
                size = int(header[-1])
                limits.check_size(name or f"git object {object_id}", size, limits.FILE_SIZE)
                data = process.stdout.read(size)
                in_step = process.stdout.read(1) == b"\n"
                return data if in_step else None
            except OSError:
                return None
            finally:
                if not in_step:
                    _stop(self._processes)


def _stop(processes: "dict[int, subprocess.Popen[bytes]]") -> None:
    """A forked worker holds the pipe open too, so closing it would not end git."""
    if process := processes.pop(os.getpid(), None):
        process.kill()
        with suppress(OSError), process:
            pass
