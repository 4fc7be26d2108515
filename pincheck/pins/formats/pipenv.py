"""Pipenv: `Pipfile` and `Pipfile.lock`."""

from msgspec.structs import replace

from pincheck.pins.data import Table, first_string, items, load_json, load_toml, string, strings, table
from pincheck.pins.located import Document
from pincheck.pins.manifest import Draft
from pincheck.pins.tables import table_pin

_GROUPS = {"packages": (), "default": (), "dev-packages": ("dev",), "develop": ("dev",)}
_SETTINGS = ("source", "requires", "scripts", "pipenv", "_meta")


def parse(document: Document, draft: Draft) -> None:
    draft.manifest.is_project = True
    data = load_toml(document)
    _read(data, items(data.get("source")), draft)


def parse_lock(document: Document, draft: Draft) -> None:
    draft.manifest.is_lock = True
    data = load_json(document)
    _read(data, items(table(data, "_meta").get("sources")), draft)


def _read(data: Table, sources: list[Table], draft: Draft) -> None:
    # Pipenv writes the default index into every file under this name, which would pass over the user's mirror.
    indexes = {string(s, "name"): str(string(s, "url")) for s in sources if string(s, "name") != "pypi"}
    indexes = {name: url for name, url in indexes.items() if "$" not in url}
    draft.manifest.indexes += indexes.values()
    for category in (name for name in data if name not in _SETTINGS):
        for name, entry in table(data, category).items():
            with draft.reading(first_string(entry)):
                pin = table_pin(name, entry, draft)
                hashes = tuple(map(str, strings(table(entry).get("hashes"))))
                index = indexes.get(string(entry, "index"), "")
                marker = " and ".join(filter(None, [pin.marker, *_marker_keys(entry)]))
                draft.add(replace(pin, hashes=hashes, index=index, marker=marker), _GROUPS.get(category, (category,)))
    # Pipenv looks for a package that names no index in the first one.
    draft.look_also_in(indexes.get(string(source, "name"), "") for source in sources[:1])


def _marker_keys(entry: object) -> list[str]:
    """Keys such as `sys_platform = "== 'win32'"`."""
    keys = [key for key in table(entry) if key.startswith(("os_", "sys_", "platform_", "python_", "implementation_"))]
    return [f"{key} {string(entry, key)}" for key in keys]
