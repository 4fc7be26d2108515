"""Questions about the history of a repository on disk. Nothing here writes to it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from pincheck.git import bare, command
from pincheck.git.command import GitError, checked
from pincheck.git.objects import Nearby, Objects, Pipe
from pincheck.git.remote import Remote
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo

# Each of these would change what `git log` prints, or run a program, if the user had set it.
_PLAIN_LOG = ("--no-show-signature", "--no-follow", "--no-notes", "--no-patch", "--no-color", "--encoding=UTF-8")
_TRUNKS = (*(f"refs/remotes/origin/{n}" for n in ("HEAD", "main", "master")), "refs/heads/main", "refs/heads/master")


class Commit(Struct, frozen=True, array_like=True):
    sha: str
    parents: tuple[str, ...]
    subject: str
    time: int
    """When it was committed, in seconds since the epoch."""


def is_inside_repository(folder: Path) -> bool:
    return any(os.path.lexists(each / ".git") for each in (folder, *folder.parents))


class Repository(Objects):
    def __init__(self, root: Path, prefix: str = "", *, remote: Remote | None = None, offline: bool = False) -> None:
        super().__init__()
        self.root = root
        self.prefix = prefix
        """The path in the repository of the folder that was asked for, with no `/` at either end."""
        self._remote = remote
        self._offline = offline
        self._pipe = Pipe(root)
        self._memo = Memo()

    @staticmethod
    def find(folder: Path, *, offline: bool = False) -> "Repository | None":
        """The repository that holds this folder. None outside git."""
        folder = folder.resolve()
        if not is_inside_repository(folder):
            return None
        try:
            answer = command.run(folder, "rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-prefix")
        except GitError as error:
            if error.reason.startswith("not a git repository (or any"):
                return None
            raise NoVerdictError(
                f"git refuses the repository at {folder}: {error.reason}. Mend that, because the history is needed."
            ) from None
        shallow, root, prefix = answer.split("\n", 2)
        repository = Repository(Path(root), prefix.removesuffix("\n").rstrip("/"), offline=offline)
        repository._memo.get("shallow", lambda: shallow == "true")
        return repository

    def head(self) -> str | None:
        """None before the first commit."""
        return self._landmarks().get("HEAD") or self.lookup("HEAD")

    def lookup(self, ref: str) -> str | None:
        if ref in _TRUNKS:
            return self._landmarks().get(ref)
        return self._once("rev-parse", "--verify", "--quiet", f"{checked(ref)}^{{commit}}").strip() or None

    def resolve(self, ref: str) -> str:
        try:
            sha = self.lookup(ref)
        except GitError:
            sha = None
        if not sha:
            raise NoVerdictError(f"the repository has no commit {ref}. Check the name, or fetch it.")
        return sha

    def log(
        self, revisions: Sequence[str], paths: Sequence[str] = (), *, limit: int = 0, first_parent: bool = False
    ) -> list[Commit]:
        """Newest first, and no parent before its children. Paths are from the repository's root."""
        options = [f"--max-count={limit}"] * bool(limit) + ["--first-parent"] * first_parent
        lines = [checked(revision) for revision in revisions or ["HEAD"]]
        # Sorting by ancestry reads all history first, which a limit is there to avoid.
        options += [] if limit or first_parent else ["--date-order"]
        output = self._run("log", *_PLAIN_LOG, "-z", "--format=%H,%P,%ct,%s", *options, *lines, "--", *paths)
        rows = [row.split(",", 3) for row in output.split("\0") if row]
        # With paths, git prints only the parents that it followed.
        return [
            Commit(sha, self.parents(sha) if paths else tuple(parents.split()), subject, int(time or 0))
            for sha, parents, time, subject in rows
        ]

    def parents(self, sha: str) -> tuple[str, ...]:
        """As the commit records them, even where a shallow clone lacks them."""
        return tuple(line[7:] for line in self.header(sha).split("\n") if line.startswith("parent "))

    def changed(self, old: str, new: str) -> list[str]:
        """The paths that differ, from the repository's root. A renamed file gives both of its names."""
        options = ("-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
        return self._run("diff-tree", *options, checked(old), checked(new), "--").split("\0")[:-1]

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return not self._run("rev-list", "--max-count=1", checked(ancestor), f"^{checked(descendant)}", "--")

    def merge_base(self, one: str, other: str) -> str | None:
        return self._once("merge-base", checked(one), checked(other)).strip() or None

    def is_on_a_ref(self, sha: str) -> bool:
        """Whether any branch or tag contains the commit."""
        if self.lookup(sha) is None:
            return False
        return not self._run("rev-list", "--max-count=1", checked(sha), "--not", "--branches", "--tags", "--")

    def last_tag_before_head(self) -> str | None:
        """The nearest tagged commit among the ancestors of HEAD. A tag on HEAD is the release being checked."""
        tagged = set(self.tags().values())
        head = self.head() if tagged else None
        if head is None or tagged == {head}:
            return None
        for limit in ("--max-count=1000", "--date-order"):
            if found := next((sha for sha in self._once("rev-list", limit, head).split()[1:] if sha in tagged), None):
                return found
        return None

    def tags(self) -> dict[str, str]:
        """The commit of each tag."""
        return {name[10:]: sha for name, sha in self._landmarks().items() if name.startswith("refs/tags/")}

    def default_branch(self) -> str | None:
        """A name that `resolve` takes."""
        return next(filter(self._landmarks().__contains__, _TRUNKS), None)

    def _landmarks(self) -> dict[str, str]:
        """The tags, the branches and HEAD, unless that is detached, from one process."""

        def ask() -> dict[str, str]:
            form = "--format=%(HEAD) %(refname) %(objectname) %(*objectname)"
            rows = self._run("for-each-ref", form, "refs/tags", "refs/heads", *_TRUNKS).split("\n")[:-1]
            refs = [(row[0] == "*", row[2:].rstrip(" ").split(" ")) for row in rows]
            return {name: ref[-1] for is_head, ref in refs for name in (ref[0], *["HEAD"] * is_head)}

        return self._memo.get("landmarks", ask)

    def is_shallow(self) -> bool:
        return self._memo.get("shallow", lambda: self._run("rev-parse", "--is-shallow-repository").strip() == "true")

    def with_history(self) -> "Repository":
        """This repository or, for a shallow clone, a stand-in that has the remote's history too."""
        return self._memo.get("history", self._deepened) if self.is_shallow() else self

    def read(self, object_id: str, name: str = "", nearby: Nearby = tuple) -> bytes:
        data = self._pipe.read(object_id, name)
        if data is not None:
            return data
        if remote := self.origin():  # A partial clone leaves objects there.
            return remote.read(object_id, name, lambda: self._absent(nearby()))
        raise NoVerdictError(f"the repository at {self.root} lacks {name or object_id}. Fetch it, or run git fsck.")

    def prefetch(self, object_ids: Iterable[str]) -> None:
        if self._remote:
            self._remote.prefetch(self._absent(object_ids))

    def _absent(self, object_ids: Iterable[str]) -> list[str]:
        feed = "".join(f"{each}\n" for each in object_ids)
        try:
            answer = self._run("cat-file", "--batch-check", feed=feed) if feed else ""
        except GitError:
            return feed.split()
        return [line.split()[0] for line in answer.splitlines() if line.endswith(" missing")]

    def _run(self, *arguments: str, feed: str = "") -> str:
        return command.run(self.root, *arguments, feed=feed)

    def _once(self, *arguments: str) -> str:
        """Refs are taken to stand still during a command, which may check the project many times."""
        return self._memo.get(arguments, lambda: self._run(*arguments))

    def origin(self) -> Remote | None:
        return self._remote or self._memo.get("origin", self._configured_remote)

    def _configured_remote(self) -> Remote | None:
        """Of the repository's settings, only the address and CI's access header are taken: neither runs anything."""
        rows = self._run("config", "-z", "--get-regexp", r"^remote\..*\.url$|^http\..*extraheader$").split("\0")
        settings = dict(row.partition("\n")[::2] for row in rows if row)
        urls = [value for key, value in settings.items() if key.startswith("remote.")]
        if not urls:
            return None
        url = settings.get("remote.origin.url", urls[0])
        headers = {key: value for key, value in settings.items() if key.startswith("http.")}
        if headers:  # After a redirect, git sends them to the new host too.
            headers["http.followRedirects"] = "false"
        return Remote(str(self.root / url) if ":" not in url else url, offline=self._offline, settings=headers)

    def _deepened(self) -> "Repository":
        places = self._run("rev-parse", "--git-path", "objects", "--git-path", "shallow").split("\n")
        try:
            cut = [sha for edge in (self.root / places[1]).read_text().split() for sha in self.parents(edge)]
            if not cut:
                return self
            if (remote := self.origin()) is None:
                raise NoVerdictError("it has no remote.")
            mirror = remote.mirror("blob:limit=1m", cut)
            refs = {n.replace("refs/heads/", "refs/remotes/origin/", 1): sha for n, sha in _refs(mirror).items()}
            head = self.resolve("HEAD")
            borrow = [self.root / places[0], mirror / "objects"]
            folder = bare.create(head, borrow=borrow, refs=refs | _refs(self.root), head=head)
            command.run(folder, "rev-list", "--count", head)
        except (NoVerdictError, OSError) as error:
            raise NoVerdictError(
                f"this is a shallow clone, and its history cannot be fetched: {error} "
                "Deepen it (git fetch --unshallow, or fetch-depth: 0), or run `pincheck accept PACKAGE`."
            ) from None
        return Repository(folder, self.prefix, remote=remote)


class Upstream(Repository):
    """A remote's commits. Folders and files are fetched when a question needs them."""

    def __init__(self, remote: Remote, also: Sequence[str] = ()) -> None:
        super().__init__(remote.mirror("tree:0", also), remote=remote)
        self.remote = remote
        self._also = also

    def head(self) -> str:
        return self.remote.resolve("")

    def lookup(self, ref: str) -> str | None:
        return self.head() if ref == "HEAD" else super().lookup(ref)

    def default_branch(self) -> str:
        head = self.head()
        tips = [name[11:] for name, sha in self.remote.refs().items() if sha == head and name.startswith("refs/heads/")]
        return min(tips, key=lambda name: name not in ("main", "master"), default=head)

    def log(
        self, revisions: Sequence[str], paths: Sequence[str] = (), *, limit: int = 0, first_parent: bool = False
    ) -> list[Commit]:
        revisions = [self.head() if revision == "HEAD" else revision for revision in revisions or ["HEAD"]]
        return Repository.log(
            self._with_folders() if paths else self, revisions, paths, limit=limit, first_parent=first_parent
        )

    def changed(self, old: str, new: str) -> list[str]:
        return self._with_folders().changed(old, new)

    def _with_folders(self) -> Repository:
        remote = self.remote
        return self._memo.get("folders", lambda: Repository(remote.mirror("blob:none", self._also), remote=remote))


def _refs(folder: Path) -> dict[str, str]:
    rows = command.run(folder, "for-each-ref", "--format=%(refname) %(objectname)").split("\n")
    return dict(row.rpartition(" ")[::2] for row in rows if row)
