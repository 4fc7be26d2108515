"""Poetry: `[tool.poetry]` and `poetry.lock`."""

import re
from typing import Any

from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.pins.address import PinError, address_pin, git_pin, shown
from pincheck.pins.data import Table, first_string, items, load_toml, string, strings, table
from pincheck.pins.located import Document, span_of, strip
from pincheck.pins.manifest import Draft
from pincheck.pins.requirement import release_pin
from pincheck.pins.tables import locked_release, source_pin
from pincheck.settings.names import normalised


def read_settings(settings: Table, draft: Draft) -> None:
    if not settings:
        return
    manifest = draft.manifest
    draft.name(settings.get("name"))
    indexes = {string(source, "name"): str(string(source, "url")) for source in items(settings.get("source"))}
    manifest.indexes += indexes.values()
    extras: dict[str, list[str]] = {}
    for extra, names in table(settings, "extras").items():
        for name in strings(names):
            extras.setdefault(normalised(name.partition("[")[0]), []).append(extra)
    # Beside `[project]`'s own list, Poetry's table only says where those packages come from.
    standard = {pin.package for pin in manifest.pins if not pin.extras or pin.package not in extras}
    groups = [("", table(settings, "dependencies")), ("dev", table(settings, "dev-dependencies"))]
    for name, entry in table(settings, "group").items():
        groups.append((name, table(entry, "dependencies")))
        manifest.implied += [(normalised(name), normalised(g)) for g in strings(table(entry).get("include-groups"))]
    for group, dependencies in groups:
        for name, entries in dependencies.items():
            for entry in items(entries) if name.lower() != "python" else ():
                with draft.reading(first_string(entry)):
                    pin = replace(_pin(name, entry, draft), index=indexes.get(string(entry, "source") or "-", ""))
                    if group:
                        draft.add(pin, (group,))
                    elif pin.package in standard and (pin.url or pin.index):
                        draft.add(pin, into=manifest.sources)
                    else:
                        draft.add(pin, tuple(extras.get(pin.package, ())) if table(entry).get("optional") else ())
    draft.look_also_in(string(s, "url") for s in items(settings.get("source")) if string(s, "priority") != "explicit")


def parse(document: Document, draft: Draft) -> None:
    draft.manifest.is_lock = True
    data = load_toml(document)
    old_files = table(data, "metadata", "files")
    for package in items(data.get("package")):
        with draft.reading(first_string(package)):
            name, source = string(package, "name"), table(package, "source")
            files = items(table(package).get("files", old_files.get(name)))
            hashes = tuple(str(string(file, "hash")) for file in files)
            hashes = hashes if all(digest.startswith("sha") for digest in hashes) else ()
            kind = string(source, "type").lower()
            if kind == "git":
                commit = string(source, "resolved_reference", "reference")
                pin = git_pin(name, string(source, "url"), commit, string(source, "subdirectory"))
                pin = replace(pin, requested=str(string(source, "reference")))
            elif kind in ("url", "file", "directory"):
                pin = replace(address_pin(name, string(source, "url"), draft.folder), hashes=hashes)
            elif kind not in ("", "legacy", "pypi"):
                raise PinError(f"{name} has a source of the unknown type {shown(kind)}; write the lock again")
            else:
                pin = replace(locked_release(table(package)), hashes=hashes, index=str(string(source, "url")))
            draft.add(replace(pin, marker=str(string(package, "markers"))))


def _pin(name: str, entry: Any, draft: Draft) -> Pin:
    if not isinstance(entry, dict):
        return _release(name, entry)
    pin = source_pin(name, entry, draft) or _release(name, entry.get("version", "*"))
    markers = [string(entry, "markers")]
    if python := string(entry, "python"):
        markers += [re.sub(r"([=!<>~]+)(.*)", r'python_version \1 "\2"', part) for part in _clauses(python)]
    if platform := string(entry, "platform"):
        markers.append(f'sys_platform == "{platform}"')
    return replace(pin, marker=str(" and ".join(filter(None, markers))))


def _release(name: str, constraint: object) -> Pin:
    if not isinstance(constraint, str):
        raise PinError(f"{name} must be a string or a table; put its version in quotes")
    pin = release_pin(name, ",".join(_clauses(constraint)), whole=f"{name} {constraint}")
    return replace(pin, span=span_of(strip(constraint, "= ") if pin.kind == "version" else constraint))


def _clauses(constraint: str) -> list[str]:
    """Poetry's constraint as PEP 440 clauses. Of `A || B` that is the range from A's floor to B's ceiling."""
    choices = [_choice(choice) for choice in re.split(r"\|\|?", constraint)]
    if len(choices) == 1:
        return choices[0]
    from packaging.version import Version

    try:
        floors = [[Version(c.lstrip("<>=~").removesuffix(".*")) for c in each if c[0] in ">=~"] for each in choices]
        ceilings = [[_ceiling(c) for c in each if c[0] in "<=~"] for each in choices]
        floor = [f">={min(map(max, floors))}"] if all(floors) else []
        if not all(ceilings):
            return floor
        return [*floor, max((each[0] for each in ceilings), key=lambda clause: Version(clause.lstrip("<=")))]
    except ValueError:
        raise PinError(f"{shown(constraint)} is not a version constraint; correct it") from None


def _choice(text: str) -> list[str]:
    clauses = []
    for word in re.sub(r"(?<=[=<>~^])\s+", "", text).replace(",", " ").split():
        version = word.lstrip("^~")
        numbers = _numbers(version)
        if word[0] == "^" and numbers:
            kept = next((index for index, number in enumerate(numbers) if number), len(numbers) - 1) + 1
            clauses += [f">={version.removesuffix('.*')}", _below_next(numbers[:kept])]
        elif word[0] == "~" and numbers:
            clauses += [f">={version.removesuffix('.*')}", _below_next(numbers[:2])]
        elif word != "*":
            clauses.append(re.sub(r"^=?(?=v?\d)", "==", re.sub(r"(?:\.[xX*])+$", ".*", word)))
    return clauses


def _ceiling(clause: str) -> str:
    numbers = _numbers(clause.lstrip("<=~"))
    if clause[0] == "~" and len(numbers) > 1:
        return _below_next(numbers[:-1])
    return _below_next(numbers) if clause.endswith(".*") and numbers else clause.replace("==", "<=")


def _numbers(version: str) -> list[int]:
    release = re.match(r"v?([0-9]{1,18}(?:\.[0-9]{1,18})*)", version)
    return [int(number) for number in release[1].split(".")] if release else []


def _below_next(numbers: list[int]) -> str:
    return "<" + ".".join(map(str, [*numbers[:-1], numbers[-1] + 1]))
