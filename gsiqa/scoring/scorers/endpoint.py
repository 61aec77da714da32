"""A language model behind an OpenAI-compatible server, as a zero-shot scorer."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.media.base import Media
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers import rating_words
from gsiqa.scoring.scorers.base import Scorer, ScorerInfo, Scores
from gsiqa.scoring.scorers.chat_server import Answer, ChatServer
from gsiqa.scoring.scorers.chat_session import ChatSession
from gsiqa.scoring.scorers.rating_words import WORDS
from gsiqa.scoring.scorers.settings import Settings

REQUESTS_AT_ONCE = 4
INSTRUCTION = f" Answer with one word: {', '.join(reversed(WORDS))}."


class EndpointScorer(Scorer):
    prefix = "endpoint"
    options: Mapping[str, Any] = frozendict(
        temperature=0, max_tokens=4, logprobs=True, top_logprobs=20
    )

    def __init__(self, model: str, settings: Settings) -> None:
        self.info, self.model = ScorerInfo(f"{self.prefix}:{model}"), model
        self.opener, self.frames = settings.opener(), settings.frames
        self.server = ChatServer(settings.endpoint, self.info.name)
        self.identity = digest(
            self.info.name, self.frames, self.server.url, rating_words.LEAST_SHARE
        )
        self._session = ChatSession(self.server, model, self.options)
        self._ahead: dict[Stimulus, Future[Scores]] = {}

    def score(self, stimuli: Sequence[Stimulus]) -> Iterator[Scores]:
        pool = ThreadPoolExecutor(REQUESTS_AT_ONCE)

        def rate(stimulus: Stimulus) -> Scores:
            return self._rating(self.opened(stimulus)[0])

        self._session.try_again()
        ahead, self._ahead = self._ahead, {}
        try:
            for place, stimulus in enumerate(stimuli):
                coming = stimuli[place : place + REQUESTS_AT_ONCE]
                ahead = {each: ahead.get(each) or pool.submit(rate, each) for each in coming}
                yield ahead.pop(stimulus).result()
        except GsiqaError as error:
            # After a failed row the job comes back for the rest, which must not be sent twice.
            self._ahead = {} if isinstance(error, ScorerUnusable) else ahead
            raise
        finally:
            pool.shutdown(wait=False)

    def of_media(self, media: Media, reference: Media | None) -> Scores:
        self._session.try_again()
        return self._rating(media)

    def _rating(self, media: Media) -> Scores:
        pictures = rating_words.pictures(media, self.frames)
        answer = self._session.ask(pictures, rating_words.question(media) + INSTRUCTION)
        said = self.server.quoted(answer.message.refusal or answer.message.content or "")
        if answer.message.refusal or answer.finish_reason == "content_filter":
            raise GsiqaError(f"{self.info.name} would not rate it: {said or 'filtered'}")
        return {"score": self.level_of(answer, f"{self.info.name} answered {said!r}")}

    def level_of(self, answer: Answer, said: str) -> float:
        """At the answer's first word, with each word's spellings and beginnings added up."""
        tokens = (answer.logprobs and answer.logprobs.content) or []
        first = next((each for each in tokens if _letters(each.token)), None)
        if not tokens or (first and not first.top_logprobs):
            raise ScorerUnusable(
                f"{self.server.url} gives no token probabilities for {self.model}. "
                f"endpoint_word:{self.model} scores by the answered word alone."
            )
        offered = [
            (_letters(each.token), math.exp(min(each.logprob, 0)))
            for each in (first and first.top_logprobs) or []
            if each.logprob is not None
        ]
        shares = [sum(p for text, p in offered if _begins(word, text)) for word in WORDS]
        # After "The", the answer may go on to a word that the likeliest of the five contradicts.
        is_rating = first and any(_begins(word, _letters(first.token)) for word in WORDS)
        least = rating_words.LEAST_SHARE if is_rating else 0.5
        return rating_words.expected_level(shares, said, least)


class EndpointWordScorer(EndpointScorer):
    """For servers that give no probabilities. It has five values only, so many rows tie."""

    prefix = "endpoint_word"
    options = frozendict(temperature=0)

    def level_of(self, answer: Answer, said: str) -> float:
        if (word := _letters(answer.message.content or "")) not in WORDS:
            raise GsiqaError(f"{said}, and not with one rating word.")
        return WORDS.index(word) + 1.0


def _begins(word: str, text: str) -> bool:
    return len(text) > 1 and word.startswith(text)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())
