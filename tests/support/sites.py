"""A web server for test pages, on two loopback origins."""

import base64
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def page(body, head=""):
    """A page that has no violation but those in `body`."""
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shop</title>{head}</head>'
        f"<body><main><h1>Shop</h1>{body}</main></body></html>"
    )


def links(*paths):
    return "".join(f'<p><a href="{path}">To {path}</a></p>' for path in paths)


@dataclass
class Response:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, response):
        body = response.body.encode() if isinstance(response.body, str) else response.body
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body), **response.headers}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def __init__(self, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class Site:
    """A route is a string, a Response, or a function of the request's handler that returns one. /hang never answers."""

    def __init__(self):
        self.routes, self.requests, self.closing = {}, [], threading.Event()
        site = self

        class Handler(QuietHandler):
            def do_GET(self):
                site.requests.append((f"http://{self.headers['Host']}{self.path}", dict(self.headers)))
                self.send(site.answer(self))

            do_POST = do_GET

        self._servers = [Server(Handler), Server(Handler)]
        self.own = f"http://127.0.0.1:{self._servers[0].server_port}"
        self.other = f"http://localhost:{self._servers[1].server_port}"

    def answer(self, request):
        url = urlsplit(request.path)
        if url.path == "/hang":
            self.closing.wait()
        if url.path == "/redirect":
            return Response(status=302, headers={"Location": url.query})
        route = self.routes.get(url.path)
        route = route(request) if callable(route) else route
        if route is None:
            return (
                Response(PNG, headers={"Content-Type": "image/png"})
                if url.path.endswith(".png")
                else Response(status=404)
            )
        return route if isinstance(route, Response) else Response(route)

    def add(self, path, route):
        self.routes[path] = route
        return self.own + path

    def paths_asked(self):
        return [urlsplit(url).path for url, _ in self.requests]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        for server in self._servers:
            server.stop()
