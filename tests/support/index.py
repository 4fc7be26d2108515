"""A package index on the loopback address."""

import hashlib
import html
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import archives


class Index:
    """Set `json`, `ranges`, `authorization` or `replies` to play another kind of server."""

    def __init__(self, tls=None):
        self.json = True
        self.ranges = True
        self.authorization = None
        self.replies = {}
        """By path, a list of (status, headers, body) to give before the true reply."""
        self.files = {}
        self.projects = {}
        self.requests = []
        """The path and headers of each."""
        self.sent = 0
        self.connections = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.index = self
        self._server.handle_error = lambda *_: None  # A client may hang up on a reply that it does not want.
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.address}/simple"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def add(self, package, filename, data, *, yanked=False, requires_python=None, uploaded="2020-01-01T00:00:00Z"):
        """Publish a file and give its address."""
        self.files[filename] = data
        self.projects.setdefault(re.sub(r"[-_.]+", "-", package).lower(), []).append(
            {
                "filename": filename,
                "url": f"../../files/{filename}",
                "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
                "size": len(data),
                "yanked": yanked,
                "requires-python": requires_python,
                "upload-time": uploaded,
            }
        )
        return f"{self.address}/files/{filename}"

    def add_wheel(self, package, version, files, *, requires=(), tag="py3-none-any", **listed):
        return self.add(package, *archives.wheel(package, version, files, requires=requires, tag=tag), **listed)

    def add_sdist(self, package, version, files, *, requires=(), suffix=".tar.gz", **listed):
        return self.add(package, *archives.sdist(package, version, files, requires=requires, suffix=suffix), **listed)

    def reply(self, path, headers):
        self.requests.append((path, headers))
        if self.replies.get(path):
            return self.replies[path].pop(0)
        if self.authorization and headers.get("Authorization") != self.authorization:
            return 401, {}, b""
        kind, _, name = path.partition("?")[0].strip("/").partition("/")
        if kind == "simple" and name in self.projects:
            return self._page(self.projects[name])
        if kind != "files" or name not in self.files:
            return 404, {}, b""
        data = self.files[name]
        if self.ranges and (asked := re.fullmatch(r"bytes=(\d+)-(\d+)", headers.get("Range", ""))):
            first, last = int(asked[1]), min(int(asked[2]), len(data) - 1)
            return 206, {"Content-Range": f"bytes {first}-{last}/{len(data)}"}, data[first : last + 1]
        return 200, {}, data

    def _page(self, files):
        if self.json:
            page = {"meta": {"api-version": "1.1"}, "files": files}
            return 200, {"Content-Type": "application/vnd.pypi.simple.v1+json"}, json.dumps(page).encode()
        links = [
            f'<a href="{file["url"]}#sha256={file["hashes"]["sha256"]}"'
            + (f' data-requires-python="{html.escape(file["requires-python"])}"' if file["requires-python"] else "")
            + (" data-yanked" if file["yanked"] else "")
            + f">{file['filename']}</a>"
            for file in files
        ]
        return 200, {"Content-Type": "text/html"}, "\n".join(links).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.index.connections += 1

    def do_GET(self):
        status, headers, body = self.server.index.reply(self.path, dict(self.headers))
        self.server.index.sent += len(body)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = int(headers.get("Content-Length", 0)) > len(body)

    def log_message(self, *_):
        pass
