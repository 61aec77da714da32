"""A language model behind an OpenAI-compatible server that the user names."""

import base64
import io
import math
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from PIL import Image
lazy import openai

from gsiqa.errors import GsiqaError, ScorerUnusable, require_extra
from gsiqa.manifest import Stimulus
from gsiqa.media.base import Media
from gsiqa.media.sharing import NOTHING_SHARED, Sharing
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers import rating_words
from gsiqa.scoring.scorers.base import Scorer, ScorerInfo, Scores
from gsiqa.scoring.scorers.rating_words import WORDS
from gsiqa.scoring.scorers.settings import Settings

KEY_VARIABLE, URL_VARIABLE = "GSIQA_API_KEY", "GSIQA_ENDPOINT"
TIMEOUT_SECONDS, RETRIES, REQUESTS_AT_ONCE = 120.0, 5, 4
ABOUT_THE_PICTURE = (400, 413, 415, 422)
"""Statuses that fail one row. Any other would fail them all, and stops the job."""
INSTRUCTION = f" Answer with one word: {', '.join(reversed(WORDS))}."


class EndpointScorer(Scorer):
    prefix = "endpoint"
    asks: dict[str, Any] = {"logprobs": True, "top_logprobs": 20, "max_tokens": 4}  # noqa: RUF012

    def __init__(self, model: str, settings: Settings) -> None:
        self.info, self.model = ScorerInfo(f"{self.prefix}:{model}"), model
        self.opener, self.frames = settings.opener(), settings.frames
        self.url = _checked(settings.endpoint or os.environ.get(URL_VARIABLE), self.info.name)
        self.identity = digest(self.info.name, self.frames, self.url)
        require_extra("openai", self.info.name, "llm")
        # Never OPENAI_API_KEY: that key is for one server, and this may be any.
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise GsiqaError(f"{KEY_VARIABLE} holds characters that no key has.")
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=TIMEOUT_SECONDS,
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def score(
        self, stimuli: Sequence[Stimulus], sharing: Sharing = NOTHING_SHARED
    ) -> Iterator[Scores]:
        opener = replace(self.opener, sharing=sharing)
        pool, waiting = ThreadPoolExecutor(REQUESTS_AT_ONCE), deque[Future[Scores]]()
        try:
            for stimulus in stimuli:
                waiting.append(
                    pool.submit(lambda s: self.of_media(opener.open(s.path), None), stimulus)
                )
                if len(waiting) == REQUESTS_AT_ONCE:
                    yield waiting.popleft().result()
            yield from (future.result() for future in waiting)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def of_media(self, media: Media, reference: Media | None) -> Scores:

        content: list[Any] = [
            _part(picture) for picture in rating_words.pictures(media, self.frames)
        ]
        content.append({"type": "text", "text": rating_words.question(media) + INSTRUCTION})
        try:
            reply = self._client.chat.completions.create(
                model=self.model,
                messages=[{"role": "user", "content": content}],
                temperature=0,
                **self.asks,
            )
        except (openai.OpenAIError, ValueError) as error:
            status = getattr(error, "status_code", None)
            fault = GsiqaError if status in ABOUT_THE_PICTURE else ScorerUnusable
            hint = f" The key is read from {KEY_VARIABLE}." * (status in (401, 403))
            raise fault(f"{self.url}: {self._without_key(str(error))}{hint}") from None
        if not getattr(reply, "choices", None):
            raise ScorerUnusable(f"{self.url} does not answer as an OpenAI-compatible server.")
        weights = self.weights_of(reply.choices[0])
        if not any(weights):
            said = self._without_key(reply.choices[0].message.content or "")
            raise GsiqaError(f"{self.info.name} answered {said!r}, and not with one rating word.")
        return {"score": rating_words.expected_level(weights)}

    def weights_of(self, choice: Any) -> list[float]:
        """At the answer's first word, with each word's spellings and beginnings added up."""
        if not choice.logprobs or not choice.logprobs.content:
            raise ScorerUnusable(
                f"{self.url} gives no token probabilities for {self.model}. "
                f"endpoint_word:{self.model} scores by the answered word alone."
            )
        first = next((step for step in choice.logprobs.content if _letters(step.token)), None)
        offered = (
            [(_letters(t.token), math.exp(t.logprob)) for t in first.top_logprobs] if first else []
        )
        return [
            sum(p for text, p in offered if len(text) > 1 and w.startswith(text)) for w in WORDS
        ]

    def _without_key(self, text: str) -> str:
        """Some servers repeat the key that they refuse."""
        return (text.replace(self._key, "[key]") if self._key else text)[:300]


class EndpointWordScorer(EndpointScorer):
    """For servers that give no probabilities. It has five values only, so many rows tie."""

    prefix = "endpoint_word"
    asks: dict[str, Any] = {}  # noqa: RUF012

    def weights_of(self, choice: Any) -> list[float]:
        return [float(_letters(choice.message.content or "") == word) for word in WORDS]


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def _part(picture: Image.Image) -> dict[str, Any]:
    """As PNG: a lossy format would add damage of its own."""
    picture.save(encoded := io.BytesIO(), "PNG", compress_level=1)
    url = f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _checked(url: str | None, name: str) -> str:
    if not url:
        raise GsiqaError(
            f"{name} sends pictures to a server, so it must be named: --endpoint URL, "
            f"endpoint=URL or {URL_VARIABLE}, as in http://localhost:8000/v1."
        )
    if not re.fullmatch(r"https?://[^\s@?#]+", url) or not urlsplit(url).hostname:
        raise GsiqaError(
            "The endpoint must be a plain http or https address, as in http://localhost:8000/v1. "
            f"A key goes in {KEY_VARIABLE}, where it is never written down."
        )
    return url
