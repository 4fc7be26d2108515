"""Connections that share one TLS context and one look-up of each host, since both cost more than a request."""

import socket
import ssl
from typing import Any

import urllib3
from requests.adapters import HTTPAdapter
from urllib3 import connection, exceptions
from urllib3.util.connection import allowed_gai_family, create_connection

from pincheck.model.memo import Memo

_CONNECTIONS = 32
_addresses = Memo()
"""Resolvers drop part of a burst of equal questions, and each loss costs seconds."""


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


_POOLS = {"http": _PlainPool, "https": _SecurePool}


class Adapter(HTTPAdapter):
    def __init__(self, context: ssl.SSLContext | None) -> None:
        self._tls = {"ssl_context": context, "cert_reqs": context.verify_mode} if context else {}
        super().__init__(pool_maxsize=_CONNECTIONS)
        self.poolmanager.pool_classes_by_scheme = _POOLS

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        manager = super().proxy_manager_for(proxy, **options)
        if isinstance(manager, urllib3.ProxyManager):
            manager.pool_classes_by_scheme = _POOLS
        return manager

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        return super().build_connection_pool_key_attributes(*arguments, **options)[0], self._tls

    def cert_verify(self, *arguments: Any, **options: Any) -> None:
        """The context has the certificates, which this would load again for each connection."""


def _look_up(host: str) -> list[str]:
    rows = socket.getaddrinfo(host.strip("[]"), None, allowed_gai_family(), socket.SOCK_STREAM)
    return [str(row[4][0]) for row in rows]
