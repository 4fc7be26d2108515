"""`pylock.toml` and `pylock.NAME.toml` (PEP 751)."""

from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.pins.address import PinError, address_pin, git_pin, path_pin
from pincheck.pins.data import Table, first_string, items, load_toml, string, table
from pincheck.pins.located import Document
from pincheck.pins.manifest import Draft
from pincheck.pins.tables import locked_release


def parse(document: Document, draft: Draft) -> None:
    draft.manifest.is_lock = True
    data = load_toml(document)
    with draft.reading(data.get("lock-version")):
        if string(data, "lock-version").partition(".")[0] != "1":
            raise PinError("only `lock-version` 1 is understood; write the lock again, or update pincheck")
        for package in map(table, items(data.get("packages"))):
            with draft.reading(first_string(package)):
                draft.add(replace(_locked(package, draft), marker=str(string(package, "marker"))))


def _locked(package: Table, draft: Draft) -> Pin:
    name = string(package, "name")
    if vcs := table(package, "vcs"):
        if vcs.get("type") != "git" or not string(vcs, "commit-id"):
            raise PinError(f"{name} is not locked to a git commit; lock a commit, a release or an archive")
        pin = git_pin(name, string(vcs, "url", "path"), string(vcs, "commit-id"), string(vcs, "subdirectory"))
        return replace(pin, requested=str(string(vcs, "requested-revision")))
    if directory := table(package, "directory"):
        return path_pin(name, string(directory, "path"), draft.folder)
    if archive := table(package, "archive"):
        pin = address_pin(name, string(archive, "url", "path"), draft.folder)
        digest = string(table(archive, "hashes"), "sha256")
        return replace(
            pin, hashes=(f"sha256:{digest}",) if digest else (), subdirectory=str(string(archive, "subdirectory"))
        )
    files = filter(None, [*items(package.get("wheels")), package.get("sdist")])
    digests = [string(table(file, "hashes"), "sha256") for file in files]
    hashes = tuple(f"sha256:{digest}" for digest in digests) if all(digests) else ()
    return replace(locked_release(package), hashes=hashes, index=str(string(package, "index")))
