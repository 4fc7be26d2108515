"""What one file says about pins, and the draft that a format's parser fills in."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from msgspec import Struct, field
from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.model.span import Span
from pincheck.pins.address import PinError
from pincheck.pins.located import Document, span_of
from pincheck.pins.requirement import extras_asked, read_requirement
from pincheck.settings.names import normalised


class Include(Struct, frozen=True):
    """A requirements file that another file names."""

    path: str
    span: Span
    extras: tuple[str, ...] = ()
    constrains: bool = False


class Manifest(Struct, omit_defaults=True):
    name: str = ""
    is_project: bool = False
    """Whether the file describes a package or an environment, and not only some tool's settings."""
    is_lock: bool = False
    pins: list[Pin] = field(default_factory=list)
    constraints: list[Pin] = field(default_factory=list)
    overrides: list[Pin] = field(default_factory=list)
    sources: list[Pin] = field(default_factory=list)
    """Where packages come from, if they are required. A range only names an index."""
    includes: list[Include] = field(default_factory=list)
    implied: list[tuple[str, str]] = field(default_factory=list)
    """An extra or group, and another that it brings in."""
    unlocked: list[str] = field(default_factory=list)
    """Groups that share the file but are no part of its lock."""
    omitted: list[str] = field(default_factory=list)
    """Packages that the lock leaves out on purpose."""
    members: list[str] = field(default_factory=list)
    """Patterns for a workspace's folders. One that starts with `!` leaves folders out."""
    indexes: list[str] = field(default_factory=list)
    """Those that the file declares, which single packages may name."""
    index: str = ""
    """This and the next two hold for the whole installation, whichever of its files gives them."""
    extra_indexes: list[str] = field(default_factory=list)
    find_links: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Draft:
    """Collects one file's manifest. `read` gives another file of the tree, or None if there is none."""

    def __init__(self, path: str, read: Callable[[str], Document | None]) -> None:
        self.path = path
        self.folder = posixpath.dirname(path)
        self.read = read
        self.manifest = Manifest()

    def beside(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, path.replace("\\", "/")))

    def place(self, text: object) -> Span:
        return (span_of(text) if isinstance(text, str) else None) or Span(self.path)

    def name(self, name: object) -> None:
        self.manifest.is_project = True
        if isinstance(name, str) and name:
            self.manifest.name = normalised(str(name))

    @contextmanager
    def reading(self, text: object) -> Iterator[None]:
        """Turn a `PinError` into a problem at this text, and carry on with the next pin."""
        try:
            yield
        except PinError as error:
            self.manifest.problems.append(f"{self.place(text)}: {error}")

    def add(self, pin: Pin, extras: tuple[str, ...] = (), into: list[Pin] | None = None) -> None:
        pin = replace(pin, extras=tuple(map(normalised, extras)), span=pin.span or Span(self.path))
        (self.manifest.pins if into is None else into).append(pin)

    def require(self, text: object, extras: tuple[str, ...] = (), into: list[Pin] | None = None) -> None:
        with self.reading(text):
            if not isinstance(text, str):
                raise PinError(f"a requirement must be a string, not {type(text).__name__}; put it in quotes")
            self.add_required(read_requirement(text, self.folder), text, extras, into)

    def add_required(self, pin: Pin, text: str, extras: tuple[str, ...], into: list[Pin] | None = None) -> None:
        """A project that requires itself only joins its extras."""
        if pin.package == self.manifest.name:
            self.manifest.implied += [(normalised(own), other) for own in extras for other in extras_asked(text)]
        else:
            self.add(pin, extras, into)

    def look_also_in(self, indexes: Iterable[str], links: Iterable[str] = ()) -> None:
        """Further places for releases. One that rests on a variable is left to the user's own settings."""
        self.manifest.extra_indexes += [str(url) for url in indexes if url and "${" not in url]
        self.manifest.find_links += [
            str(url) if "://" in url else self.beside(url) for url in links if url and "${" not in url
        ]

    def include(self, path: str, extras: tuple[str, ...] = (), constrains: bool = False) -> None:
        self.manifest.includes.append(
            Include(self.beside(path), self.place(path), tuple(map(normalised, extras)), constrains)
        )
