"""Connections that look each host up once. Resolvers drop a burst of equal questions, and each loss costs seconds."""

import socket
from typing import Any

import urllib3
from urllib3 import connection, exceptions
from urllib3.util.connection import allowed_gai_family, create_connection

from pincheck.model.memo import Memo

_addresses = Memo()


class _Plain(connection.HTTPConnection):
    def _new_conn(self) -> socket.socket:
        """The hook that urllib3 offers subclasses for opening the socket."""
        failure: Exception = OSError("the host has no address")
        try:
            for address in _addresses.get(self.host, lambda: _look_up(self.host)):
                try:
                    return create_connection((address, self.port), self.timeout, socket_options=self.socket_options)
                except OSError as error:
                    failure = error
        except (OSError, UnicodeError) as error:
            failure = error
        if isinstance(failure, TimeoutError):
            raise exceptions.ConnectTimeoutError(f"{self.host} is silent")
        raise exceptions.NewConnectionError(self, f"cannot connect to {self.host} ({failure})")


class _Secure(_Plain, connection.HTTPSConnection):
    pass


class _PlainPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Plain


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _Secure


def manager(proxy: str, proxy_headers: dict[str, str], **options: Any) -> urllib3.PoolManager:
    pools = (
        urllib3.ProxyManager(proxy, proxy_headers=proxy_headers, **options) if proxy else urllib3.PoolManager(**options)
    )
    pools.pool_classes_by_scheme = {"http": _PlainPool, "https": _SecurePool}
    return pools


def _look_up(host: str) -> list[str]:
    rows = socket.getaddrinfo(host.strip("[]"), None, allowed_gai_family(), socket.SOCK_STREAM)
    return [str(row[4][0]) for row in rows]
