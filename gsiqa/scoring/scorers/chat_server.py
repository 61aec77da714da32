"""An OpenAI-compatible server that the user names.

Spoken to in plain HTTP, since OpenAI's own client adds headers from `OPENAI_*` variables, which
are meant for one server, and this may be any.
"""

import os
import re
import time
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError
lazy import httpx2

from gsiqa.errors import GsiqaError, ScorerUnusable

KEY_VARIABLE, URL_VARIABLE = "GSIQA_API_KEY", "GSIQA_ENDPOINT"
TIMEOUT_SECONDS, RETRIES = 120.0, 5
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
ABOUT_THE_REQUEST = (400, 413, 415, 422)
PASSING = (408, 409, 429)
"""With the server's own faults, from 500 on, these statuses are worth another try."""


class RequestRefused(GsiqaError):
    """The server would not take this request, and may take another."""


class Token(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: list[Token] | None = None


class Logprobs(BaseModel):
    content: list[Token] | None = None


class Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Answer(BaseModel):
    message: Message = Message()
    logprobs: Logprobs | None = None
    finish_reason: str | None = None


class Completion(BaseModel):
    choices: list[Answer] = Field(min_length=1)


class ChatServer:
    def __init__(self, url: str | None, scorer: str) -> None:
        self.url = _checked(url or os.environ.get(URL_VARIABLE), scorer)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise GsiqaError(f"{KEY_VARIABLE} holds characters that no key has.")
        is_local = re.fullmatch(r"localhost|127\.[\d.]+|::1", urlsplit(self.url).hostname or "")
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
            # What is meant for this machine does not go round by HTTP_PROXY.
            transport=httpx2.HTTPTransport() if is_local else None,
        )

    def answer(self, request: dict[str, Any]) -> Answer:
        """Any fault but a `RequestRefused` would meet every request, and so stops the job."""
        reply = self._posted(request)
        if reply.is_success:
            try:
                return Completion.model_validate_json(reply.content).choices[0]
            except ValidationError:
                raise ScorerUnusable(
                    f"{self.url} does not answer as an OpenAI-compatible server: "
                    f"{self.quoted(reply.text)}"
                ) from None
        said = f"{self.url} answered {reply.status_code}: {self.quoted(reply.text)}"
        if reply.status_code in ABOUT_THE_REQUEST:
            raise RequestRefused(said)
        if reply.status_code in (401, 403):
            said += f" The key is read from {KEY_VARIABLE}."
        if "logprobs" in reply.text:
            said += " endpoint_word:MODEL asks for no probabilities."
        if reply.has_redirect_location:
            target = self.quoted(reply.headers["Location"])
            said = f"{self.url} redirects to {target}. Pictures go only to the server you name."
        raise ScorerUnusable(said)

    def quoted(self, text: str) -> str:
        """Short, and without the key, which some servers repeat when they refuse it."""
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:400]

    def _posted(self, request: dict[str, Any]) -> httpx2.Response:
        tries = 0
        while True:
            pause, tries = FIRST_PAUSE * 2**tries, tries + 1
            try:
                reply = self._client.post(f"{self.url.rstrip('/')}/chat/completions", json=request)
            except (httpx2.RequestError, httpx2.InvalidURL) as error:
                if tries > RETRIES or isinstance(error, httpx2.InvalidURL):
                    cause = self.quoted(str(error) or type(error).__name__)
                    raise ScorerUnusable(f"Cannot reach {self.url}: {cause}.") from None
            else:
                if tries > RETRIES or not (reply.is_server_error or reply.status_code in PASSING):
                    return reply
                if (asked := reply.headers.get("Retry-After", "")).isdecimal():
                    pause = float(asked)
            time.sleep(min(pause, LONGEST_PAUSE))


def _checked(url: str | None, scorer: str) -> str:
    if not url:
        raise GsiqaError(
            f"{scorer} sends pictures to a server, so it must be named: --endpoint URL, "
            f"endpoint=URL or {URL_VARIABLE}, as in http://localhost:8000/v1."
        )
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^\s@?#]*)?", url):
        raise GsiqaError(
            "The endpoint must be a plain http or https address, as in http://localhost:8000/v1. "
            f"A key goes in {KEY_VARIABLE}, where it is never written down."
        )
    return url
