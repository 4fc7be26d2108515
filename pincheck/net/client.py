"""GET requests: pooled, bounded in time and size, retried, and with each password sent only to its own host."""

import os
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from time import monotonic, sleep
from typing import TypeVar
from urllib.parse import SplitResult, urljoin, urlsplit

import requests
import urllib3
from requests.utils import DEFAULT_CA_BUNDLE_PATH, get_environ_proxies, select_proxy
from urllib3 import BaseHTTPResponse, exceptions

from pincheck.model import limits
from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.net.configuration import Configuration
from pincheck.net.connections import Adapter
from pincheck.net.logins import Logins, host, origin

T = TypeVar("T")

_BUSY = (408, 429, 500, 502, 503, 504, 520, 522, 524, 527)
_REDIRECTS = 10


class StatusError(NoVerdictError):
    status = 0


class Client:
    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._memo = Memo()
        self._logins = Logins()
        self._dead_hosts: dict[str, str] = {}
        for url, user, password in configuration.logins:
            if url.startswith(("http:", "https:")):
                self._logins.add(_split(url), (user, password))

    def get(self, url: str, headers: Mapping[str, str], consume: Callable[[BaseHTTPResponse, str], T]) -> T:
        """`consume` gets the reply and the address that gave it. It runs again if the reply breaks off."""
        server = host(_split(url))
        cause = self._dead_hosts.get(server, "")
        for attempt in range(0 if cause else limits.RETRIES + 1):
            pause = 0.1 * 2**attempt
            try:
                response, final_url = self._follow(url, headers)
                try:
                    if response.status in (200, 206):
                        return consume(response, final_url)
                    if response.status not in _BUSY:
                        raise _refusal(url, response.status)
                    cause = f"HTTP {response.status}"
                    with suppress(exceptions.InvalidHeader):
                        pause = urllib3.Retry().get_retry_after(response) or pause
                finally:
                    _release(response)
            except (requests.RequestException, exceptions.HTTPError) as error:
                reason = next(
                    (getattr(each, "reason", each) for each in error.args if isinstance(each, Exception)), error
                )
                cause = redact(str(reason)).rpartition("): ")[2].rpartition(">: ")[2]
                is_silent = isinstance(error, (requests.Timeout, exceptions.TimeoutError))
                if "CERTIFICATE" in cause or (is_silent and attempt):
                    self._dead_hosts[server] = cause
                    break
            if pause > limits.RETRY_AFTER_SECONDS:
                cause += f", and it asks for a wait of {pause:.0f} s"
                break
            if attempt < limits.RETRIES:
                sleep(pause)
        raise NoVerdictError(
            f"cannot fetch {public(url)}: {cause}. Check the network, proxy and certificate settings, or try later."
        )

    def _follow(self, url: str, headers: Mapping[str, str]) -> tuple[BaseHTTPResponse, str]:
        for _ in range(_REDIRECTS):
            parts = _split(url)
            url = parts._replace(netloc=host(parts), fragment="").geturl()
            response = self._send(url, {"User-Agent": "pincheck", **headers, **self._logins.header(parts)}, parts)
            if not (location := response.get_redirect_location()):
                return response, url
            _release(response)
            url = urljoin(url, _split(location, relative=True).geturl())
            if parts.scheme == "https" and not url.startswith("https:"):
                raise NoVerdictError(f"{parts.hostname} redirects to the insecure {public(url)}. Use another index.")
        raise NoVerdictError(f"{public(url)} is past the limit of {_REDIRECTS} redirects. Check the address.")

    def _send(self, url: str, headers: Mapping[str, str], parts: SplitResult) -> BaseHTTPResponse:
        """Without a session, which would send netrc's `default` login to any host. Each process has its own sockets."""
        adapter, proxies = self._memo.get((os.getpid(), origin(parts)), lambda: self._route(url, parts))
        request = requests.Request("GET", url, headers).prepare()
        response: BaseHTTPResponse = adapter.send(
            request, stream=True, timeout=limits.REQUEST_SECONDS, proxies=proxies
        ).raw
        return response

    def _route(self, url: str, parts: SplitResult) -> tuple[Adapter, dict[str, str]]:
        insecure = {each.rpartition("://")[2].rstrip("/") for each in self._configuration.insecure_hosts}
        verify = not insecure & {parts.hostname, host(parts)}
        context = self._memo.get(("tls", verify), lambda: self._context(verify)) if parts.scheme == "https" else None
        proxy = self._configuration.proxy or select_proxy(url, get_environ_proxies(url))
        if proxy:
            proxy = _split(proxy if "://" in proxy else f"http://{proxy}").geturl()
        return Adapter(context), {"all": proxy} if proxy else {}

    def _context(self, verify: bool) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = verify
        context.verify_mode = ssl.CERT_REQUIRED if verify else ssl.CERT_NONE
        path = os.path.expanduser(self._configuration.certificates)
        try:
            if not verify:
                urllib3.disable_warnings(exceptions.InsecureRequestWarning)
            elif path:
                context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path,)))
            else:
                context.load_default_certs()
                if not context.cert_store_stats()["x509_ca"]:
                    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
            if path := os.path.expanduser(self._configuration.client_certificate):
                context.load_cert_chain(path, password="")
        except OSError as error:
            raise NoVerdictError(f"cannot load the certificates in {path}: {error}. Check the setting.") from None
        return context


def drain(response: BaseHTTPResponse, url: str, limit: int, write: Callable[[bytes], object], *, decode: bool) -> None:
    size, deadline = 0, monotonic() + limits.DOWNLOAD_SECONDS
    limits.check_size(public(url), response.length_remaining or 0, limit)
    for block in response.stream(limits.MIB, decode_content=decode):
        size += len(block)
        limits.check_size(public(url), size, limit)
        if monotonic() > deadline:
            raise NoVerdictError(f"{public(url)} ran past the time limit of {limits.DOWNLOAD_SECONDS} s. Try later.")
        write(block)


def public(url: str) -> str:
    """An address for messages. Any query may be a signature."""
    return redact(url).partition("#")[0].partition("?")[0]


def _release(response: BaseHTTPResponse) -> None:
    """A short unread reply is read, so that its connection can be used again."""
    if response.length_remaining is not None and response.length_remaining < 1 << 16:
        response.drain_conn()
    elif not response.closed:
        response.close()
    response.release_conn()


def _refusal(url: str, status: int) -> StatusError:
    advice = "Put the credentials in the address, or in netrc." if status in (401, 403) else "Check the address."
    error = StatusError(f"{public(url)} answers HTTP {status}. {advice}")
    error.status = status
    return error


def _split(url: str, *, relative: bool = False) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        if relative or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            return parts
    raise NoVerdictError(f"{public(url)} is not a valid HTTP address. Check it, and percent-encode any password.")
