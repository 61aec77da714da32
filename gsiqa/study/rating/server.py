"""The rating page's server. No path in a request ever reaches the file system."""

import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.resources import files

from flask import Flask, Response, abort, request, send_file
from pydantic import BaseModel, Field, ValidationError
from waitress import create_server

from gsiqa.errors import GsiqaError
from gsiqa.media.sources import kind_of
from gsiqa.study.rating.pairs import Pairs
from gsiqa.study.rating.sessions import NameInUse, NotDue, Sessions, State
from gsiqa.study.rating.vote_file import Vote

HOST = "127.0.0.1"
KEY_HEADER = "X-Page-Key"
_PAGE = {
    "": ("index.html", "text/html"),
    "rate.js": ("rate.js", "text/javascript"),
    "connection.js": ("connection.js", "text/javascript"),
    "pair.js": ("pair.js", "text/javascript"),
    "scale.js": ("scale.js", "text/javascript"),
    "rate.css": ("rate.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src blob: data:; media-src blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Caller(BaseModel):
    rater: str = Field(max_length=60, pattern=r"^\P{Cc}*[\p{L}\p{N}]\P{Cc}*$")


@contextmanager
def listening(sessions: Sessions, pairs: Pairs, port: int) -> Iterator[tuple[str, Callable]]:
    """The page's address, and a function that serves it until Ctrl+C."""
    try:
        app = application(sessions, pairs)
        server = create_server(app, host=HOST, port=port, threads=8, max_request_body_size=4096)
    except OSError as error:
        raise GsiqaError(
            f"Cannot serve on port {port}: {error.strerror}. --port chooses another."
        ) from None
    with closing(server):
        yield f"http://{HOST}:{server.effective_port}/", server.run


def application(sessions: Sessions, pairs: Pairs) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Checking the host's name stops a site that points its own name at this machine.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=4096)
    # Each page that is opened gets a key, by which its window is known. Other sites can send
    # requests here, but cannot read a page, and so never learn one.
    keys: set[str] = set()

    def window() -> str:
        origin, key = request.host_url.removesuffix("/"), request.headers.get(KEY_HEADER, "")
        if key not in keys or request.headers.get("Origin", origin) != origin:
            abort(403)
        return key

    def rater() -> str:
        return " ".join(_Caller.model_validate_json(request.data).rater.split())

    @app.get("/")
    @app.get("/<name>")
    def page(name: str = "") -> Response:
        file, kind = _PAGE.get(name) or abort(404)
        text = files("gsiqa.study.rating").joinpath("page", file).read_text()
        if not name:
            keys.add(key := secrets.token_hex(16))
            text = text.replace("PAGE_KEY", key)
        return Response(text, mimetype=kind)

    @app.get("/pair/<token>")
    def pair(token: str) -> Response:
        window()
        item = sessions.items.get(token) or abort(404)
        if kind_of(item.path) == "image":
            return Response(pairs.picture(item), mimetype="image/png")
        return send_file(pairs.video(item), "video/webm", download_name="pair.webm", etag=False)

    @app.post("/state")
    def state() -> State:
        return sessions.state(window(), rater())

    @app.post("/vote")
    def vote() -> State:
        return sessions.record(window(), rater(), Vote.model_validate_json(request.data))

    @app.post("/hold")
    def hold() -> State:
        sessions.hold(window(), rater())
        return {}

    @app.post("/leave")
    def leave() -> State:
        sessions.leave(window())
        return {}

    @app.errorhandler(ValidationError)
    @app.errorhandler(NotDue)
    @app.errorhandler(NameInUse)
    def refused(error: Exception) -> tuple[str, int]:
        return "", {NotDue: 409, NameInUse: 423}.get(type(error), 400)

    @app.errorhandler(GsiqaError)
    def fault(error: GsiqaError) -> tuple[str, int]:
        # The cause names files, so it is for the console and not for the rater.
        print(f"Error: {error}", file=sys.stderr, flush=True)
        return "", 500

    @app.after_request
    def restricted(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app
