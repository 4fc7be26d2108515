import base64
import gzip
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.net import connections
from pincheck.net.client import Client, drain
from pincheck.net.configuration import Configuration

pytestmark = pytest.mark.usefixtures("pauses")


def get(url, client=None, limit=1000, **settings):
    def consume(response, final_url):
        blocks = []
        drain(response, final_url, limit, blocks.append, decode=True)
        return b"".join(blocks)

    return (client or Client(Configuration(**settings))).get(url, {}, consume)


def basic(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def logins_seen(server):
    return [headers.get("Authorization") for _, headers in server.requests]


@pytest.fixture
def url(index):
    return index.add("a", "a", b"content")


def test_busy_and_broken_replies_are_retried(index, url, pauses):
    index.replies["/files/a"] = [(429, {"Retry-After": 7}, b""), (200, {"Content-Length": 9}, b"cut"), (503, {}, b"")]
    assert get(url) == b"content"
    assert pauses == [7, 0.2, 0.4]


def test_retries_are_bounded(index, url):
    index.replies["/files/a"] = [(503, {"Retry-After": "soon"}, b"")] * 99
    with pytest.raises(NoVerdictError, match="HTTP 503"):
        get(url)
    assert len(index.requests) == limits.RETRIES + 1


def test_a_long_wait_is_neither_kept_nor_cut_short(index, url, pauses):
    index.replies["/files/a"] = [(429, {"Retry-After": 3600}, b"")]
    with pytest.raises(NoVerdictError, match="3600 s"):
        get(url)
    assert (pauses, len(index.requests)) == ([], 1)


def test_a_silent_server_is_waited_for_once(monkeypatch, pauses):
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.05)
    client = Client(Configuration())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in "ab":
            with pytest.raises(NoVerdictError, match="timed out"):
                get(f"http://127.0.0.1:{silent.getsockname()[1]}/{name}", client)
    assert len(pauses) == 1


def test_a_refused_connection_names_the_host():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(NoVerdictError, match=r"cannot connect to 127\.0\.0\.1"):
            get(f"http://127.0.0.1:{unused.getsockname()[1]}/")


def test_a_connection_serves_many_requests(index, url):
    client = Client(Configuration())
    index.replies["/files/a"] = [(503, {}, b"busy"), (302, {"Location": "a"}, b"moved")]
    assert [get(url, client) for _ in range(5)] == [b"content"] * 5
    assert index.connections == 1


def test_threads_share_one_look_up_of_a_host(url, monkeypatch):
    asked = []
    monkeypatch.setattr(connections, "_addresses", Memo())
    monkeypatch.setattr(connections, "_look_up", lambda host: asked.append(host) or ["127.0.0.1"])
    client = Client(Configuration())
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: get(url, client), range(16))) == {b"content"}
    assert asked == ["127.0.0.1"]


def test_a_password_does_not_follow_a_redirect_to_another_server(index, url, make_index):
    other = make_index()
    index.replies["/files/a"] = [
        (302, {"Location": "/files/a"}, b""),
        (307, {"Location": other.add("a", "a", b"x")}, b""),
    ]
    assert get(url.replace("//", "//me:p%40ss@")) == b"x"
    assert logins_seen(index) == [basic("me:p@ss")] * 2
    assert logins_seen(other) == [None]


def test_each_index_on_a_host_keeps_its_own_token(index):
    client = Client(Configuration(logins=tuple((f"{index.address}/{n}/simple", n, "token") for n in ("one", "two"))))
    for name in ("two", "one"):
        index.replies[f"/{name}/files/a"] = [(200, {}, b"")]
        get(f"{index.address}/{name}/files/a", client)
    assert logins_seen(index) == [basic("two:token"), basic("one:token")]


@pytest.mark.parametrize(
    ("netrc", "sent"),
    [
        ("machine 127.0.0.1 login me password pw", basic("me:pw")),
        ("default login me password pw", None),
        ("junk", None),
    ],
)
def test_netrc_serves_only_a_host_that_it_names(index, url, tmp_path, monkeypatch, netrc, sent):
    (tmp_path / "netrc").write_text(netrc)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    get(url)
    assert logins_seen(index) == [sent]


@pytest.mark.parametrize("status", [401, 404, 500])
def test_errors_show_no_secret(index, status):
    index.replies["/a?sig=hush"] = [(status, {}, b"")] * 9
    with pytest.raises(NoVerdictError, match=f"HTTP {status}") as raised:
        get(f"{index.address}/a?sig=hush".replace("//", "//me:hush@"))
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(("location", "cause"), [("/files/a", "redirects"), ("file:///a", "not a valid HTTP address")])
def test_redirects_end_and_stay_on_http(index, url, location, cause):
    index.replies["/files/a"] = [(302, {"Location": location}, b"")] * 20
    with pytest.raises(NoVerdictError, match=cause):
        get(url)


def test_a_reply_is_limited_after_it_is_unpacked(index, url):
    index.replies["/files/a"] = [(200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(100_000)))]
    with pytest.raises(NoVerdictError, match="limit"):
        get(url)


def test_a_proxy_gets_its_own_password_and_no_proxy_bypasses_it(index, url, make_index, monkeypatch):
    proxy = make_index()
    proxy.replies[url] = [(200, {}, b"by proxy")]
    monkeypatch.setenv("http_proxy", proxy.address.replace("//", "//me:pw@"))
    assert get(url) == b"by proxy"
    assert proxy.requests[0][1]["Proxy-Authorization"] == basic("me:pw")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert get(url) == b"content"
    assert "Proxy-Authorization" not in index.requests[0][1]


def test_a_proxy_that_is_down_shows_no_password(index, url):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(NoVerdictError, match="proxy") as raised:
            get(f"{url}?opaque=hush", proxy=f"me:hush@127.0.0.1:{unused.getsockname()[1]}")
    assert "hush" not in str(raised.value)
    assert not index.requests


@pytest.fixture
def tls(tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(bundle := str(tmp_path / "ca.pem"))
    return authority, context, bundle


def test_https_goes_through_a_proxys_tunnel(tls):
    _, context, bundle = tls

    def tunnel(listener):
        with listener.accept()[0] as plain:
            outer = plain.recv(4096)
            plain.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with context.wrap_socket(plain, server_side=True) as secure:
                inner = secure.recv(4096)
                secure.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        return outer, inner

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(30)
        seen, place = pool.submit(tunnel, listener), f"127.0.0.1:{listener.getsockname()[1]}"
        assert get(f"https://me:pw@{place}/a", proxy=f"proxy:key@{place}", certificates=bundle) == b"ok"
    assert [(basic("proxy:key") in part.decode(), basic("me:pw") in part.decode()) for part in seen.result()] == [
        (True, False),
        (False, True),
    ]


def test_certificates_are_checked(index, url, make_index, tls, tmp_path):
    authority, context, bundle = tls
    server = make_index(context)
    secure = server.add("a", "a", b"secure")
    with pytest.raises(NoVerdictError, match="CERTIFICATE_VERIFY_FAILED"):
        get(secure)
    with pytest.raises(NoVerdictError, match="cannot load the certificates"):
        get(secure, certificates=str(tmp_path / "absent.pem"))
    assert get(secure, certificates=bundle) == get(secure, insecure_hosts=("127.0.0.1",)) == b"secure"

    authority.issue_cert("example.org").configure_cert(context)
    with pytest.raises(NoVerdictError, match="mismatch"):
        get(secure, certificates=bundle)

    server.replies["/files/a"] = [(302, {"Location": url}, b"")]
    with pytest.raises(NoVerdictError, match="insecure"):
        get(secure, insecure_hosts=("127.0.0.1",))
    assert not index.requests
