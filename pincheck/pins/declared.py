"""`[[tool.pincheck.pin]]`: a revision that a file holds in no known form."""

import posixpath
import re

from msgspec.structs import replace

from pincheck.model.options import DeclaredPin, Settings
from pincheck.pins.address import PinError, address_pin, git_pin
from pincheck.pins.gather import Source
from pincheck.pins.located import Document, group, strip
from pincheck.pins.manifest import Draft
from pincheck.pins.reader import Reader


def declared_sources(reader: Reader, settings: Settings, root: str) -> list[Source]:
    """The settings are the whole tree's, so every project gets these pins, and the root their problems."""
    sources = []
    for declared in settings.pin:
        draft = Draft(posixpath.normpath(declared.file.replace("\\", "/")), reader.document)
        with draft.reading(None):
            document = draft.read(draft.path)
            if not document:
                raise PinError(f"the file for {declared.package} does not exist; correct [[tool.pincheck.pin]]")
            revision = _revision(document, declared)
            with draft.reading(revision):
                url, _, fragment = declared.url.removeprefix("git+").partition("#")
                subdirectory = address_pin("", f"git+{url}#{fragment}").subdirectory
                draft.add(git_pin(declared.package, url, revision, subdirectory))
        sources.append(Source(draft.path, replace(draft.manifest, problems=[]) if root else draft.manifest))
    return sources


def _revision(document: Document, declared: DeclaredPin) -> str:
    text = document.slice()
    if declared.pattern:
        try:
            pattern = re.compile(declared.pattern, re.MULTILINE)
        except re.error as error:
            raise PinError(f"the `pattern` for {declared.package} is not a regular expression ({error})") from None
        # `$` does not match before a carriage return.
        lines = [text, *document.lines()] if "\r" in text else [text]
        matches = next(filter(None, (list(pattern.finditer(line)) for line in lines)), [])
        which = "revision" if "revision" in pattern.groupindex else min(pattern.groups, 1)
        found = [strip(group(match, which)) for match in matches]
    else:
        words = [word for line in document.lines() for word in _words(line)]
        hashes = [group(match) for word in words for match in re.finditer(r"\b[0-9a-fA-F]{40}\b", word)]
        found = words if len(words) == 1 else hashes
    if len(set(found)) != 1 or not found[0]:
        count = "several revisions" if len(set(found)) > 1 else "no revision"
        raise PinError(f"it holds {count} for {declared.package}; give [[tool.pincheck.pin]] a `pattern` for it")
    return found[0]


def _words(line: str) -> list[str]:
    return [group(match, 1) for match in re.finditer(r"#.*|(\S+)", line) if match[1]]
