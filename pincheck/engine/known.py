"""What rules add to a revision: its known signatures when the source is out of reach, and its C libraries."""

import re

from pincheck import cache
from pincheck.api.provider import Provider
from pincheck.model.definition import Declarations
from pincheck.model.pin import Pin
from pincheck.rules.book import Rulebook
from pincheck.rules.schema import each
from pincheck.rules.symbols import Listed
from pincheck.settings.names import normalised
from pincheck.sources.memory import MemoryTree


def known_provider(book: Rulebook, pin: Pin) -> tuple[Provider, str] | None:
    """With the revision, in as many digits as are known."""
    for name, file in book.files_of(pin.package).items():
        for known in file.known:
            revision = next((revision for revision in each(known.revisions) if _names(pin, revision)), "")
            if revision and normalised(known.package or pin.package) == pin.package:
                key = cache.digest(book.texts[name] + revision.encode())
                version = revision if pin.kind == "version" else ""
                provider = declared_provider(pin.package, Listed(known.symbols), key, version)
                return provider, max(revision, pin.revision, key=len)
    return None


def _names(pin: Pin, revision: str) -> bool:
    if pin.patches or pin.subdirectory:
        return False
    short, long = sorted((pin.revision.lower(), revision.lower()), key=len)
    if pin.kind == "git":
        return bool(re.fullmatch(r"[0-9a-f]{7,64}", short)) and long.startswith(short)
    # A download that does not match its hash must stay an error.
    return pin.kind == "version" and short == long and not pin.hashes


def declared_provider(package: str, declarations: Declarations, key: str, version: str = "") -> Provider:
    """`key` is equal only for equal declarations."""

    def module(name: str) -> Declarations | None:
        found = declarations.find(name)
        return declarations if found and found.kind == "module" else None

    roots = dict.fromkeys(declarations.members(""), ())
    return Provider(package, MemoryTree({"key": key}), roots, version=version, is_built=False, compiled=module)
