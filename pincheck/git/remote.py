"""A repository somewhere else. Objects are fetched into a scratch repository, and kept in the cache by id."""

import math
import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import sleep

from pincheck import cache
from pincheck.git import bare, command
from pincheck.git.command import GitError, is_full_hash
from pincheck.git.objects import Nearby, Objects, Pipe
from pincheck.model import limits
from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo

_ALL_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_REFUSED_BY_ID = ("not our ref", "unadvertised object", "does not support", "couldn't find remote ref")
_PASSING = r"(?:returned error:|HTTP) (?:429|5\d\d)|early EOF|Connection reset|Empty reply|unexpected disconnect"


class Remote(Objects):
    def __init__(self, url: str, *, offline: bool = False, settings: Mapping[str, str] = {}) -> None:
        super().__init__()
        self.name = redact(url)
        scheme = re.match(r"([\w+.-]*)(://|::)", url)
        runs_helper = scheme and (scheme[2] == "::" or scheme[1].lower() not in command.PROTOCOLS)
        if runs_helper or not url or not url.isprintable() or re.match(r"(\w+://)?([^/]*@)?-", url):
            raise NoVerdictError(
                f"{self.name!r} is not a git address that pincheck reads. Use {', '.join(command.PROTOCOLS)} or a path."
            )
        self.offline = offline
        self._settings = {**settings, "remote.pinned.url": url}
        self._brought: set[str] = set()
        self._memo = Memo()

    def beside(self, url: str) -> "Remote":
        """The remote of a submodule. An address that starts with `./` or `../` is relative to this one."""
        if not url.startswith(("./", "../")):
            return Remote(url, offline=self.offline)
        found = re.fullmatch(r"(\w+://[^/]*/|[^/\\]{2,}:|)(.*)", self._settings["remote.pinned.url"])
        assert found
        path = posixpath.normpath(posixpath.join(found[2].replace("\\", "/"), url))
        return Remote(found[1] + path, offline=self.offline, settings=self._settings)

    def resolve(self, revision: str) -> str:
        """The full hash that a hash, tag, branch or other ref stands for. Nothing means the default branch."""
        if is_full_hash(revision.lower()):
            return revision.lower()
        command.checked(revision or "HEAD")
        key = f"{self.name} {revision}"
        if known := cache.load("short-hashes", key, derived=False):
            return known.decode()
        is_hex = re.fullmatch(r"[0-9a-fA-F]{4,63}", revision)
        names = [f"refs/tags/{revision}", f"refs/heads/{revision}", f"refs/{revision}", revision or "HEAD"]
        for pattern in ([""] if revision else []) + ([] if is_hex else [revision or "HEAD"]):
            refs = self.refs(pattern)
            if sha := next((refs[name] for name in names if name in refs), None):
                return sha
        if not is_hex:
            raise self._lacks(f"branch or tag {revision or 'HEAD'}")
        sha = self._lengthen(revision.lower())
        cache.store("short-hashes", key, sha.encode(), derived=False)
        return sha

    def refs(self, pattern: str = "") -> dict[str, str]:
        """The commit of each branch and tag, or of each ref that ends in the pattern."""
        return self._memo.get(("refs", pattern), lambda: self._list_refs(pattern))

    def mirror(self, keep: str, also: Sequence[str] = ()) -> Path:
        """A repository with all branches and tags, and `also` these commits. `keep` is an object filter."""
        return self._memo.get((keep, *also), lambda: self._mirror(keep, also))

    def read(self, object_id: str, name: str = "", nearby: Nearby = tuple) -> bytes:
        data = cache.load("objects", object_id, derived=False)
        if data is None:
            with self._memo.lock():
                # Where the cache cannot be written, what came along once is not brought again for each file.
                others = () if object_id in self._brought else self._uncached(nearby())
                self._bring([object_id, *others], name or f"commit {object_id}")
                data = self._scratch(object_id)[1].read(object_id, name)
        if data is None:
            raise self._lacks(name or f"commit {object_id}")
        return data

    def prefetch(self, object_ids: Iterable[str]) -> None:
        if not self.offline and (wanted := self._uncached(object_ids)):
            with self._memo.lock():
                self._bring(wanted, "files")

    def _uncached(self, object_ids: Iterable[str]) -> list[str]:
        return [each for each in dict.fromkeys(object_ids) if not cache.holds("objects", each, derived=False)]

    def _scratch(self, sample_id: str) -> tuple[Path, Pipe]:
        def create() -> tuple[Path, Pipe]:
            folder = bare.create(sample_id)
            return folder, Pipe(folder)

        return self._memo.get(("scratch", os.getpid()), create)

    def _bring(self, object_ids: list[str], what: str) -> None:
        self._require_network(what)
        folder, pipe = self._scratch(object_ids[0])
        self._brought.update(object_ids)
        if missing := [each for each in object_ids if not self._keep(pipe, each)]:
            try:
                self._fetch(folder, missing, "blob:none", "--depth=1")
            except GitError as error:
                if not any(sign in error.reason for sign in _REFUSED_BY_ID):
                    raise self._unreachable(error, what) from None
                if "not our ref" not in error.reason:  # An old server gives objects only by ref.
                    self._memo.get(("all", os.getpid()), lambda: self._fetch_all(folder, ""))
            for each in missing:
                self._keep(pipe, each)

    def _keep(self, pipe: Pipe, object_id: str) -> bool:
        with suppress(NoVerdictError):  # A file past the limit is an error only when it is read.
            if (data := pipe.read(object_id)) is None:
                return False
            cache.store("objects", object_id, data, derived=False)
        return True

    def _fetch(self, folder: Path, wanted: Iterable[str], keep: str, *options: str) -> None:
        settings = self._settings | {"fetch.unpackLimit": "1", "fetch.writeCommitGraph": "false"}
        if keep:
            settings |= {"remote.pinned.promisor": "true", "remote.pinned.partialclonefilter": keep}
            options += (f"--filter={keep}",)
        if "--depth=1" in options:  # Having a commit must not be taken for having its files.
            settings["fetch.negotiationAlgorithm"] = "noop"
        options += ("--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin")
        _ask(folder, "fetch", *options, "pinned", feed="".join(f"{w}\n" for w in wanted), remote=settings)

    def _fetch_all(self, folder: Path, keep: str, also: Sequence[str] = ()) -> None:
        try:
            self._fetch(folder, _ALL_REFS, keep, "--prune")
        except GitError as error:
            raise self._unreachable(error, "the history") from None
        for sha in also:
            with suppress(GitError):  # Whoever needs the commit says that it is missing.
                self._fetch(folder, [f"+{sha}:refs/pinned/{sha}"], keep)

    def _list_refs(self, pattern: str) -> dict[str, str]:
        key = f"{self.name} {pattern}"
        listing = cache.load_recent("refs", key, math.inf if self.offline else limits.LISTING_SECONDS)
        if listing is None:
            self._require_network("the list of branches and tags")
            arguments = ("--", "pinned", pattern) if pattern else ("--heads", "--tags", "--", "pinned")
            try:
                listing = command.to_bytes(
                    _ask(self._memo.get("empty", _empty), "ls-remote", *arguments, remote=self._settings)
                )
            except GitError as error:
                raise self._unreachable(error, "the branches and tags") from None
            cache.store_dated("refs", key, listing)
        rows = (line.partition("\t") for line in command.to_text(listing).split("\n") if line)
        return {name.removesuffix("^{}"): sha for sha, _, name in rows}

    def _mirror(self, keep: str, also: Sequence[str]) -> Path:
        key, refs = f"{self.name} {keep}", self.refs()
        state = cache.digest(command.to_bytes(repr(sorted(refs.items()))))
        earlier = bare.kept(key)
        if earlier and self.offline:
            return earlier
        if earlier and (earlier / "state").read_text() == state and all(map(Pipe(earlier).read, also)):
            return earlier
        self._require_network("the history")
        folder = bare.create(next(iter(refs.values()), ""))
        if earlier:
            bare.copy(earlier, folder)
        self._fetch_all(folder, keep)
        if missing := [sha for sha in also if Pipe(folder).read(sha) is None]:
            self._fetch_all(folder, keep, missing)
        with suppress(OSError):
            (folder / "state").write_text(state)
            return bare.keep(folder, key)
        return folder

    def _lengthen(self, short: str) -> str:
        folder = self.mirror("tree:0")
        found = command.run(folder, "rev-parse", f"--disambiguate={short}").split()
        kinds = command.run(folder, "cat-file", "--batch-check", feed="".join(f"{sha}\n" for sha in found))
        commits = [line.split()[0] for line in kinds.splitlines() if " commit " in line]
        if len(commits) > 1:
            raise NoVerdictError(f"{short} starts several commits of {self.name}. Write the full hash.")
        if not commits:
            raise self._lacks(f"commit {short} on any branch or tag")
        return commits[0]

    def _require_network(self, what: str) -> None:
        if self.offline:
            raise NoVerdictError(f"{what} of {self.name} is not in the cache. Run once without --offline.")

    def _lacks(self, what: str) -> NoVerdictError:
        return NoVerdictError(f"{self.name} has no {what}. Check the revision, and that it was pushed.")

    def _unreachable(self, error: GitError, what: str) -> NoVerdictError:
        return NoVerdictError(
            f"cannot fetch {what} of {self.name}: {error.reason}. Check the address, the network and git's credentials."
        )


def is_local(url: str) -> bool:
    """As git tells a path from `host:path`."""
    return url.lower().startswith("file:") or not re.match(r"[^/\\]{2,}:", url)


def _ask(folder: Path, *arguments: str, feed: str = "", remote: Mapping[str, str]) -> str:
    """A busy server or a broken connection is tried again."""
    for attempt in range(limits.GIT_RETRIES):
        try:
            return command.run(folder, *arguments, feed=feed, remote=remote)
        except GitError as error:
            if not re.search(_PASSING, error.reason):
                raise
            sleep(0.5 * 2**attempt)
    return command.run(folder, *arguments, feed=feed, remote=remote)


def _empty() -> Path:
    return bare.create("")
