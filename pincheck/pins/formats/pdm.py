"""PDM: `[tool.pdm]` and `pdm.lock`."""

from msgspec.structs import replace

from pincheck.pins.address import git_pin
from pincheck.pins.data import Table, first_string, items, load_toml, string, strings, table
from pincheck.pins.formats.requirements import read_lines
from pincheck.pins.located import Document, join
from pincheck.pins.manifest import Draft
from pincheck.pins.tables import locked_release, source_pin
from pincheck.settings.names import normalised


def read_settings(settings: Table, draft: Draft) -> None:
    for name, lines in table(settings, "dev-dependencies").items():
        read_lines(strings(lines), draft, (name,))
    for name, revision in table(settings, "resolution", "overrides").items():
        if isinstance(revision, str):
            between = "==" if revision[:1].isdigit() else " @ " if "://" in revision else ""
            draft.require(join([name, between, revision]), into=draft.manifest.overrides)
    draft.manifest.omitted += map(normalised, strings(table(settings, "resolution").get("excludes")))
    places = [
        (string(source, "type") == "find_links", string(source, "url")) for source in items(settings.get("source"))
    ]
    draft.look_also_in([url for flat, url in places if not flat], [url for flat, url in places if flat])


def parse(document: Document, draft: Draft) -> None:
    draft.manifest.is_lock = True
    for package in map(table, items(load_toml(document).get("package"))):
        with draft.reading(first_string(package)):
            name = string(package, "name")
            pin = source_pin(name, package, draft) or locked_release(package)
            if pin.kind == "git":
                locked = git_pin(name, pin.url, string(package, "revision", "ref"), pin.subdirectory)
                pin = replace(locked, requested=pin.revision)
            # A lock may list only one platform's files, and then its digests would refuse the others.
            groups = strings(package.get("groups"))
            draft.add(replace(pin, marker=str(string(package, "marker"))), () if "default" in groups else tuple(groups))
