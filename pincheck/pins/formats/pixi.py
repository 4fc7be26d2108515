"""pixi's Python packages: `pixi.toml`, `[tool.pixi]` and `pixi.lock`. Conda's own packages are not pins."""

import re

from msgspec.structs import replace

from pincheck.pins.address import address_pin, git_pin
from pincheck.pins.data import Table, first_string, items, load_toml, load_yaml, string, strings, table
from pincheck.pins.located import Document, group
from pincheck.pins.manifest import Draft
from pincheck.pins.tables import locked_release, table_pin
from pincheck.settings.names import normalised

# Most of a lock, which YAML is slow to read.
_UNUSED = r"(?m)^environments:.*\n(?: .*\n)*|^  (?!name|version|purls|url|path|kind|pypi|conda)\w+:.*\n(?:  [ -].*\n)*"


def parse(document: Document, draft: Draft) -> None:
    read_settings(load_toml(document), draft)


def read_settings(settings: Table, draft: Draft) -> None:
    draft.manifest.is_project |= bool(settings)
    features = [((name,), table(feature)) for name, feature in table(settings, "feature").items()]
    for extras, feature in [((), settings), *features]:
        for platform, target in [("", feature), *table(feature, "target").items()]:
            for name, entry in table(target, "pypi-dependencies").items():
                with draft.reading(first_string(entry)):
                    pin = replace(table_pin(name, entry, draft), index=str(string(entry, "index")))
                    draft.add(pin, extras or ((platform,) if platform else ()))
    options = table(settings, "pypi-options")
    links = [string(link, "url", "path") for link in items(options.get("find-links"))]
    draft.look_also_in([string(options, "index-url"), *strings(options.get("extra-index-urls"))], links)


def parse_lock(document: Document, draft: Draft) -> None:
    draft.manifest.is_lock = True
    text = re.sub(_UNUSED, lambda part: "\n" * part[0].count("\n"), document.text)
    for package in items(load_yaml(Document(document.path, text)).get("packages")):
        old_form = table(package).get("kind") == "pypi"
        address, name = string(package, *(("url", "path") if old_form else ("pypi",))), string(package, "name")
        if not address:
            # A conda package may stand in for a requirement. Its file is NAME-VERSION-BUILD.
            built = re.split(r"[\[ ]", string(package, "conda_source"))[0]
            conda = name or built or string(package, "conda").rpartition("/")[2].rsplit("-", 2)[0]
            provided = re.findall(r"pkg:pypi/([\w.-]+)", " ".join(strings(table(package).get("purls"))))
            draft.manifest.omitted += map(normalised, [conda, *provided])
            continue
        with draft.reading(address):
            if locked := re.fullmatch(r"git\+([^?#]*)(?:\?([^#]*))?#([0-9a-f]{40,64})", address):
                options = dict(re.findall(r"(\w+)=([^&]*)", locked[2] or ""))
                url = re.sub(r"(://[^/]*/[^@]*)@.*", r"\1", locked[1])
                pin = git_pin(name, url, group(locked, 3), options.get("subdirectory", ""))
                draft.add(replace(pin, requested=string(options, "rev", "tag", "branch").replace("%2F", "/")))
            elif address.startswith("http"):
                draft.add(locked_release(package))
            else:
                draft.add(address_pin(name, address.removeprefix("direct+"), draft.folder))
