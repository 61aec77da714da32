"""The rating page's server. No path in a request ever reaches the file system."""

import secrets
import sys
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, request, send_file
from pydantic import BaseModel, Field, ValidationError

from gsiqa.errors import GsiqaError
from gsiqa.io.tables.gaps import names_a_summary
from gsiqa.media.opener import kind_of
from gsiqa.study.rating.ballots import Vote
from gsiqa.study.rating.pairs import Pairs
from gsiqa.study.rating.sitting import Sittings

HOST = "127.0.0.1"
KEY_HEADER = "X-Page-Key"
_PAGE = {
    "": ("index.html", "text/html"),
    "rate.js": ("rate.js", "text/javascript"),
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


def application(sittings: Sittings, pairs: Pairs) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Checking the host's name stops a site that points its own name at this machine.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=4096)
    # Other sites can send requests here, but cannot read the page, and so never learn this.
    key = secrets.token_hex(16)

    def from_our_page() -> None:
        origin = request.host_url.removesuffix("/")
        has_key = secrets.compare_digest(request.headers.get(KEY_HEADER, "").encode(), key.encode())
        if not has_key or request.headers.get("Origin", origin) != origin:
            abort(403)

    def rater() -> str:
        name = _Caller.model_validate_json(request.data).rater.strip()
        # gsiqa mos would take "Total" for a row of totals.
        return abort(400) if names_a_summary(name) else name

    @app.get("/")
    @app.get("/<name>")
    def page(name: str = "") -> Response:
        file, kind = _PAGE.get(name) or abort(404)
        text = files("gsiqa.study.rating").joinpath("page", file).read_text()
        return Response(text if name else text.replace("PAGE_KEY", key), mimetype=kind)

    @app.get("/pair/<token>")
    def pair(token: str) -> Response:
        from_our_page()
        item = sittings.items.get(token) or abort(404)
        if kind_of(item.path) == "image":
            return Response(pairs.picture(item), mimetype="image/png")
        return send_file(pairs.video(item), "video/webm", download_name="pair.webm", etag=False)

    @app.post("/state")
    def state() -> dict[str, Any]:
        from_our_page()
        return sittings.state(rater())

    @app.post("/vote")
    def vote() -> tuple[dict[str, Any], int]:
        from_our_page()
        counted = sittings.record(rater(), Vote.model_validate_json(request.data))
        return sittings.state(rater()), 200 if counted else 409

    @app.errorhandler(ValidationError)
    def malformed(_: ValidationError) -> tuple[str, int]:
        return "", 400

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
