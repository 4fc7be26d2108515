"""Which indexes to ask and how to reach them, from pip's and uv's settings."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from msgspec import Struct

from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.text import decode

DEFAULT = "default"
"""Stands for the public index, so that naming it costs no import."""


class Place(Struct, frozen=True):
    """An index or, if flat, one page or folder of files."""

    url: str
    flat: bool = False

    @property
    def name(self) -> str:
        return "the default index" if self.url == DEFAULT else redact(self.url).rstrip("/")


class Configuration(Struct, frozen=True):
    index: str = DEFAULT
    """Empty if `no-index` is set."""
    extras: tuple[Place, ...] = ()
    """Asked before the main index, as uv does."""
    logins: tuple[tuple[str, str, str], ...] = ()
    """An address, with the user and password for its host."""
    proxy: str = ""
    certificates: str = ""
    client_certificate: str = ""
    insecure_hosts: tuple[str, ...] = ()


def default_index() -> str:
    """From distlib's constant. That is read as text where it can be, since the import holds up every download."""
    from importlib import import_module, util
    from urllib.parse import urljoin

    spec = util.find_spec("distlib.index")
    written = re.search(r"(?m)^DEFAULT_INDEX = ['\"](\S+)['\"]$", _read(spec.origin or "") if spec else "")
    return urljoin(written[1] if written else import_module("distlib.index").DEFAULT_INDEX, "/simple")


def load(root: Path) -> Configuration:
    """Variables come before files, and uv's before pip's."""
    variables = os.environ
    pip, uv = _pip_settings(), _uv_settings(root)
    named = [table for table in uv.get("index", []) if isinstance(table, dict) and isinstance(table.get("url"), str)]
    for entry in reversed(variables.get("UV_INDEX", "").split()):
        named.insert(0, _named_index(entry))
    if default := variables.get("UV_DEFAULT_INDEX"):
        named.insert(0, _named_index(default) | {"default": True})
    usable = [table for table in named if not table.get("explicit")]

    def listed(name: str) -> list[str]:
        from_uv = [each for each in uv.get(name, []) if isinstance(each, str)]
        return [*variables.get(f"UV_{name.upper().replace('-', '_')}", "").replace(",", " ").split(), *from_uv]

    index = (
        (_named_index(default)["url"] if default else "")
        or variables.get("UV_INDEX_URL")
        or next((table["url"] for table in usable if table.get("default")), "")
        or str(uv.get("index-url", ""))
        or pip.get("index-url")
        or DEFAULT
    )
    extras = [Place(url, flat=True) for url in listed("find-links") + pip.get("find-links", "").split()]
    if uv.get("no-index") is True or pip.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        index = ""
    else:
        extras += [Place(t["url"], flat=t.get("format") == "flat") for t in usable if not t.get("default")]
        extras += map(Place, listed("extra-index-url") + pip.get("extra-index-url", "").split())
    bundles = (variables.get(name) for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"))
    return Configuration(
        index=index,
        extras=tuple(dict.fromkeys(extras)),
        logins=tuple(filter(None, map(_login, named))),
        proxy=pip.get("proxy", ""),
        certificates=pip.get("cert") or next(filter(None, bundles), ""),
        client_certificate=pip.get("client-cert") or variables.get("SSL_CLIENT_CERT", ""),
        insecure_hosts=(
            *pip.get("trusted-host", "").split(),
            *listed("allow-insecure-host"),
            *listed("insecure-host"),
        ),
    )


def _named_index(entry: str) -> dict[str, Any]:
    named = re.fullmatch(r"([\w.-]+)=(.+)", entry)
    return {"name": named[1], "url": named[2]} if named else {"url": entry}


def _login(table: dict[str, Any]) -> tuple[str, str, str] | None:
    stem = "UV_INDEX_" + re.sub(r"\W", "_", str(table.get("name", ""))).upper()
    user, password = os.environ.get(f"{stem}_USERNAME", ""), os.environ.get(f"{stem}_PASSWORD", "")
    return (table["url"], user, password) if user or password else None


def _config_folders() -> tuple[list[str], str]:
    """The system's, weakest first, and the user's. Found by hand: platformdirs takes longer to import than a run."""
    if sys.platform == "win32":
        return [os.environ.get("PROGRAMDATA", "C:\\ProgramData")], os.environ.get("APPDATA", "")
    system = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
    return [*reversed(system), "/etc"], os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")


def _pip_files() -> list[str]:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    name = "pip.ini" if sys.platform == "win32" else "pip.conf"
    system, user = _config_folders()
    system_folders = [f"{folder}/pip" for folder in system] + ["/etc", "/Library/Application Support/pip"]
    user_folders = [os.path.expanduser(f) for f in ("~/.pip", "~/pip", "~/Library/Application Support/pip")]
    folders = system_folders + ([] if os.path.isfile(chosen) else [*user_folders, f"{user}/pip"])
    return [f"{folder}/{name}" for folder in (*folders, os.environ.get("VIRTUAL_ENV", sys.prefix))] + [chosen]


def _pip_settings() -> dict[str, str]:
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for path in _pip_files():
        if text := _read(path):
            import configparser

            parser = configparser.RawConfigParser(strict=False)
            try:
                parser.read_string(text)
            except configparser.Error:  # Its message quotes the line, which may hold a password.
                raise NoVerdictError(f"{path} is not a valid pip configuration file. Mend or remove it.") from None
            for section in sections.keys() & parser.sections():
                sections[section] |= {key.replace("_", "-"): value for key, value in parser.items(section)}
    variables = {k[4:].lower().replace("_", "-"): v for k, v in os.environ.items() if k.startswith("PIP_") and v}
    return sections["global"] | sections["install"] | variables


def _uv_settings(root: Path) -> dict[str, Any]:
    """Lists are joined, the nearest file's first."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        tables = [_uv_table(Path(chosen))]
    elif os.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        tables = []
    else:
        system, user = _config_folders()
        nearest = (_uv_table(f / name) for f in (root, *root.parents) for name in ("uv.toml", "pyproject.toml"))
        project = next(filter(None, nearest), {})
        # The checked project may say where its packages are, but may not switch off certificate checks.
        tables = [{key: value for key, value in project.items() if "insecure" not in key}]
        tables += [_uv_table(Path(folder, "uv", "uv.toml")) for folder in (user, *reversed(system))]
    settings: dict[str, Any] = {key: [] for key in ("index", "extra-index-url", "find-links", "allow-insecure-host")}
    for table in tables:
        for key, value in table.items():
            if not isinstance(settings.get(key), list):
                settings.setdefault(key, value)
            elif isinstance(value, list):
                settings[key] += value
    return settings


def _uv_table(path: Path) -> dict[str, Any]:
    text = _read(str(path))
    is_manifest = path.name == "pyproject.toml"
    if not ("index" in text or "find-links" in text or "insecure" in text) or (is_manifest and "uv" not in text):
        return {}
    import tomli

    try:
        table = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise NoVerdictError(f"{path} is not valid TOML: {error}. Mend it.") from None
    for key in ("tool", "uv") if is_manifest else ():
        table = inner if isinstance(inner := table.get(key), dict) else {}
    return table | (table["pip"] if isinstance(table.get("pip"), dict) else {})


def _read(path: str) -> str:
    try:
        return decode(Path(path).read_bytes()) if os.path.isfile(path) else ""
    except OSError:
        return ""
