"""`pdm.lock`."""

from msgspec.structs import replace

from pincheck.pins.address import git_pin
from pincheck.pins.data import first_string, items, load_toml, string, strings, table
from pincheck.pins.located import Document
from pincheck.pins.manifest import Draft
from pincheck.pins.tables import locked_release, source_pin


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
