"""Which password goes with which address. None ever goes to another scheme, host or port."""

import os
import posixpath
from base64 import b64encode
from contextlib import suppress
from functools import cached_property
from urllib.parse import SplitResult, unquote

Login = tuple[str, str]


class Logins:
    def __init__(self) -> None:
        self._known: dict[tuple[str, str], dict[str, Login]] = {}

    def add(self, parts: SplitResult, login: Login) -> None:
        self._known.setdefault(origin(parts), {})[parts.path] = login

    def header(self, parts: SplitResult) -> dict[str, str]:
        """One host may hold several indexes, each with its own token, so the nearest path decides."""
        if parts.username or parts.password:
            self.add(parts, _login_in(parts))
        known = self._known.get(origin(parts), {}).copy()
        nearest = max(known, key=lambda path: len(posixpath.commonpath([f"/{path}", f"/{parts.path}"])), default="")
        login = known.get(parts.path) or known.get(nearest)
        if not (login and login[1]) and (stored := self._netrc.get(parts.hostname or "")):
            login = stored if login is None or login[0] == stored[0] else login
        return {"Authorization": _basic(login)} if login else {}

    @cached_property
    def _netrc(self) -> dict[str, Login]:
        """Logins by host. The `default` entry is left out: any host that a pin names would get it."""
        paths = [os.environ["NETRC"]] if os.environ.get("NETRC") else ["~/.netrc", "~/_netrc"]
        for path in filter(os.path.isfile, map(os.path.expanduser, paths)):
            import netrc

            with suppress(OSError, ValueError, netrc.NetrcParseError):
                hosts = netrc.netrc(path).hosts.items()
                return {
                    host.lower(): (row[0] or row[1] or "", row[2] or "") for host, row in hosts if host != "default"
                }
        return {}


def host(parts: SplitResult) -> str:
    return parts.netloc.rpartition("@")[2].lower()


def origin(parts: SplitResult) -> tuple[str, str]:
    return parts.scheme, host(parts).removesuffix(":443" if parts.scheme == "https" else ":80")


def _login_in(parts: SplitResult) -> Login:
    return unquote(parts.username or ""), unquote(parts.password or "")


def _basic(login: Login) -> str:
    return f"Basic {b64encode(':'.join(login).encode('utf-8', 'replace')).decode()}"
