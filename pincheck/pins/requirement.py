"""One requirement, as PEP 508 and pip write it."""

import re

from msgspec.structs import replace

from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.pins.address import PinError, address_pin, is_address, shown
from pincheck.pins.located import UNKNOWN, cut, group, span_of, strip
from pincheck.settings.names import normalised

_HEAD = r"([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:\[([\w\s,.-]*)\])?\s*"
_LONGEST_CLAUSE = 200
_PLAIN_CLAUSE = r"(?:[=!<>]=|[<>])\d+(?:\.\d+)*"


def parse_requirement(text: str) -> Pin:
    """The pin that a command line names."""
    try:
        return read_requirement(str(text))
    except PinError as error:
        raise NoVerdictError(str(error)) from None


def read_requirement(text: str, folder: str = "") -> Pin:
    """Raises `PinError`. A relative path starts at `folder`."""
    text = strip(text)
    head = re.match(_HEAD, text, re.ASCII)
    rest = cut(text, head.end()) if head else text
    if is_address(text):
        name, address = "", text
    elif head and rest.startswith("@"):
        name, address = head[1], strip(cut(rest, 1))
    elif head:
        specifier, _, marker = rest.partition(";")
        pin = release_pin(head[1], strip(cut(rest, 0, len(specifier))), whole=text)
        return replace(pin, marker=_marker(marker))
    else:
        raise PinError(_not_a_requirement(text))
    # A semicolon may be part of an address, so it starts a marker only beside a space or before a comparison.
    end = re.search(r"\s;|;\s|;(?=\(*\w+\s*[=!<>~])", address)
    marker = address[end.end() :] if end else ""
    address = strip(cut(address, 0, end.start() if end else None))
    if not address or (name and not is_address(address)):
        raise PinError(_not_a_requirement(text))
    return replace(address_pin(name, address, folder), marker=_marker(marker))


def release_pin(package: str, specifier: str, whole: str = "") -> Pin:
    """A version or a range. `whole` gives the span if no specifier is written."""
    if specifier.startswith("(") and specifier.endswith(")"):
        specifier = strip(cut(specifier, 1, -1))
    clauses = [_clause(part, whole or specifier) for part in specifier.split(",") if part.strip()]
    exact = re.search(r"(?<![^\s,])===?\s*([^\s,*=]+)\s*(?:,|$)", specifier)
    if exact:
        return Pin(normalised(package), "version", exact[1], span=span_of(group(exact, 1)))
    return Pin(normalised(package), "range", ",".join(clauses), span=span_of(specifier or whole))


def extras_asked(text: str) -> list[str]:
    """The names in `package[a, b]`."""
    head = re.match(_HEAD, text.strip())
    return [normalised(name.strip()) for name in (head[2] or "").split(",") if name.strip()] if head else []


def _clause(text: str, whole: str) -> str:
    # Older pips took `>=1.2.*`, so it is all over projects' histories.
    clause = re.sub(r"^(>=|<|>)([\d.]+)\.\*$", r"\1\2", re.sub(r"(?<=[=<>])\s+", "", text.strip()))
    if len(clause) > _LONGEST_CLAUSE:
        raise PinError(f"{shown(clause)} is past the limit of {_LONGEST_CLAUSE} characters for a version; correct it")
    if not re.fullmatch(_PLAIN_CLAUSE, clause, re.ASCII):
        from packaging.specifiers import InvalidSpecifier, Specifier

        try:
            Specifier(clause)
        except InvalidSpecifier:
            raise PinError(_not_a_requirement(whole)) from None
    return clause


def _marker(text: str) -> str:
    text = " ".join(text.split())
    if not text or UNKNOWN in text:
        return ""
    from packaging.markers import InvalidMarker, Marker

    try:
        return str(Marker(text))
    except (InvalidMarker, SyntaxError, ValueError):
        raise PinError(f"{shown(text)} is not an environment marker; write one such as os_name == 'nt'") from None


def _not_a_requirement(text: str) -> str:
    if UNKNOWN in text:
        return f"{shown(text)} depends on a value that the file does not give; write it out"
    return f"{shown(text)} is not a requirement; write NAME==VERSION, a range, or NAME @ git+URL@REVISION"
