"""uv: `[tool.uv]` and `uv.lock`."""

import re
from urllib.parse import parse_qs

from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.pins.address import address_pin, git_pin, path_pin
from pincheck.pins.data import Table, first_string, items, load_toml, string, strings, table
from pincheck.pins.located import Document, cut
from pincheck.pins.manifest import Draft
from pincheck.pins.tables import locked_release, source_pin
from pincheck.settings.names import normalised

_WHEELS = r"\nwheels = \[\r?\n(?: +\{ url = [^\n]*\n)+\]"


def read_settings(settings: Table, draft: Draft) -> None:
    manifest = draft.manifest
    for requirement in items(settings.get("dev-dependencies")):
        draft.require(requirement, ("dev",))
    for requirement in items(settings.get("constraint-dependencies")):
        draft.require(requirement, into=manifest.constraints)
    for requirement in strings(settings.get("override-dependencies")):
        draft.require(requirement, into=manifest.overrides)
    manifest.omitted += map(normalised, strings(settings.get("exclude-dependencies")))
    workspace = table(settings, "workspace")
    manifest.members += map(str, strings(workspace.get("members")))
    manifest.members += ["!" + pattern for pattern in strings(workspace.get("exclude"))]
    indexes = {string(index, "name"): str(string(index, "url")) for index in items(settings.get("index"))}
    manifest.indexes += indexes.values()
    for name, sources in table(settings, "sources").items():
        for source in items(sources):
            with draft.reading(first_string(source)):
                if table(source).get("workspace"):
                    pin = Pin(normalised(name), "path")
                else:
                    index = indexes.get(string(source, "index") or "-", "")
                    pin = source_pin(name, table(source), draft) or Pin(normalised(name), "range", index=index)
                extras = tuple(filter(None, [string(source, "extra", "group")]))
                draft.add(replace(pin, marker=str(string(source, "marker"))), extras, manifest.sources)


def parse(document: Document, draft: Draft) -> None:
    draft.manifest.is_lock = True
    data = load_toml(Document(document.path, re.sub(_WHEELS, _shortened, document.text)))
    for package in items(data.get("package", data.get("distribution"))):
        with draft.reading(first_string(package)):
            markers = strings(table(package).get("resolution-markers"))
            marker = " or ".join(f"({marker})" if len(markers) > 1 else marker for marker in markers)
            draft.add(replace(_locked(table(package), draft), marker=str(marker)))


def _shortened(wheels: re.Match[str]) -> str:
    """Lists of wheels are most of a lock, and only their digests matter. The lines after one keep their numbers."""
    digests, lines = re.findall(r' hash = "(sha\d+:\w+)"', wheels[0]), wheels[0].count("\n")
    return (
        f'\nwheels = [{{hash = "{" ".join(digests)}"}}]' + "\n" * (lines - 1)
        if len(digests) == lines - 2
        else wheels[0]
    )


def _locked(package: Table, draft: Draft) -> Pin:
    name, source = string(package, "name"), table(package, "source")
    if address := string(source, "git"):
        url, _, query = address.partition("#")[0].partition("?")
        options = {key: values[0] for key, values in parse_qs(query).items()}
        commit = cut(address, len(address.partition("#")[0]) + 1)
        pin = git_pin(name, url, commit, options.get("subdirectory", ""))
        return replace(pin, requested=str(string(options, "rev", "tag", "branch")))
    if path := string(source, "editable", "directory", "virtual", "path"):
        return path_pin(name, path, draft.folder)
    files = [package.get("sdist"), *items(package.get("wheels"))]
    listed = [digests for file in files if re.match(r"sha\d+:", digests := string(file, "hash"))]
    hashes = tuple(" ".join(listed).split())
    if address := string(source, "url"):
        return replace(address_pin(name, address), hashes=hashes, subdirectory=str(string(source, "subdirectory")))
    # Where one file has no digest, a list of the others' would refuse it.
    complete = len(listed) == len(list(filter(None, files)))
    return replace(locked_release(package), hashes=hashes if complete else (), index=str(string(source, "registry")))
