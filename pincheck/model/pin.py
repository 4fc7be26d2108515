"""Which revision of a dependency is meant, and where the project says so."""

from typing import Literal

from msgspec import Struct

from pincheck.model.span import Span

PinKind = Literal["version", "range", "git", "archive", "path"]
PinRole = Literal["manifest", "lock", "build", "docs"]


class Pin(Struct, frozen=True):
    package: str
    """The normalised distribution name. Where the pin gives none, the repository's name."""
    kind: PinKind
    revision: str = ""
    """A version; a specifier set (empty allows all); a hash, tag or branch (empty is the default branch)."""
    url: str = ""
    """A repository without `git+`, an archive's address, or a path. It may hold credentials."""
    subdirectory: str = ""
    span: Span | None = None
    """The text of the revision where that is written, else the requirement. None for `--pin`."""
    extras: tuple[str, ...] = ()
    """The project's extras and groups that bring it in. Empty if it is always installed."""
    marker: str = ""
    role: PinRole = "manifest"
    hashes: tuple[str, ...] = ()
    """Digests that the download must match one of, as `sha256:HEX`."""
    patches: tuple[str, ...] = ()
    index: str = ""
    """The index that the project names for this package."""
    extra_indexes: tuple[str, ...] = ()
    """Further indexes that the pin's file names."""
    find_links: tuple[str, ...] = ()
    """Pages or folders of archives that the pin's file names. A folder is relative to the tree's root."""
    requested: str = ""
    """The branch, tag or hash that a lock resolved to `revision`."""
    indirect: bool = False
    """Whether only a lock names it, as a dependency of a dependency."""
    unnamed: bool = False
    """Whether `package` is only a guess from the address."""
    files: tuple[str, ...] = ()
    """For a build pin, every file that it is read from. The first names the repository."""

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for pins that name the same source, wherever they are written."""
        return self.package, self.kind, self.revision, self.url, self.subdirectory

    @property
    def label(self) -> str:
        """The revision as people read it."""
        return short_revision(self.revision) or {"range": "any release", "git": "HEAD"}.get(self.kind, self.kind)


def short_revision(revision: str) -> str:
    return revision[:7] if len(revision) in (40, 64) and not revision.strip("0123456789abcdef") else revision
