"""Bare repositories of pincheck's own."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from pincheck import cache
from pincheck.git.command import to_bytes
from pincheck.model.errors import NoVerdictError


def create(sample_id: str, *, borrow: Iterable[Path] = (), refs: Mapping[str, str] = {}, head: str = "") -> Path:
    """A repository that lasts for this run. It is written directly, which saves a process and takes no templates."""
    settings = "[core]\nbare = true\nrepositoryformatversion = 1\n"
    if len(sample_id) == 64:
        settings += "[extensions]\nobjectformat = sha256\n"
    files = {
        "config": settings,
        "HEAD": f"{head or 'ref: refs/heads/none'}\n",
        "packed-refs": "".join(f"{sha} {name}\n" for name, sha in sorted(refs.items())),
        "objects/info/alternates": "".join(f"{objects}\n" for objects in borrow),
    }
    try:
        folder = cache.scratch() / "pincheck.git"
        for name in ("refs", "objects/info", "objects/pack"):
            (folder / name).mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_bytes(to_bytes(text))
    except OSError as error:
        raise _no_room(error) from None
    return folder


def copy(earlier: Path, folder: Path) -> None:
    """Start from what an earlier fetch brought, so that only the rest is downloaded."""
    import shutil

    try:
        shutil.copytree(earlier, folder, dirs_exist_ok=True)
    except OSError as error:
        raise _no_room(error) from None


def keep(folder: Path, key: str) -> Path:
    """Move a finished repository into the cache. Nothing writes to it again, so runs can share it without locks."""
    home = cache.area("git") / cache.digest(to_bytes(key))
    kept = home / folder.parent.name / folder.name
    try:
        kept.parent.mkdir(parents=True)
        folder.rename(kept)
        cache.store("repositories", key, to_bytes(f"{kept.parent.name}\n{_seal(kept)}"), derived=False)
    except OSError:
        return folder if folder.exists() else kept
    cache.sweep(home, 3600)
    return kept


def kept(key: str) -> Path | None:
    """The repository last kept under this key, unless it has been damaged since."""
    name, _, seal = (cache.load("repositories", key, derived=False) or b"").decode().partition("\n")
    folder = cache.area("git") / cache.digest(to_bytes(key)) / name / "pincheck.git"
    try:
        if not name or _seal(folder) != seal:
            return None
    except OSError:
        return None
    with suppress(OSError):
        folder.parent.touch()  # A run that replaces it sweeps only what has not been used of late.
    return folder


def _seal(folder: Path) -> str:
    seal = 0
    for path in sorted(folder.rglob("*")):
        seal = crc32(to_bytes(path.relative_to(folder).as_posix()), seal)
        if path.is_file():
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    seal = crc32(block, seal)
    return str(seal)


def _no_room(error: OSError) -> NoVerdictError:
    return NoVerdictError(f"git needs room to fetch into ({error}). Free some, or set PINCHECK_CACHE_DIR.")
