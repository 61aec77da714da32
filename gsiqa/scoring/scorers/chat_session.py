"""Ask about pictures, with the options that a server turns out to take."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from threading import Lock
from typing import Any

from PIL import Image

from gsiqa.errors import ScorerUnusable
from gsiqa.runtime.progress import say
from gsiqa.scoring.scorers.chat_server import Answer, ChatServer, RequestRefused

INSTEAD: Mapping[str, Mapping[str, int]] = frozendict(
    max_tokens={"max_completion_tokens": 4},
    max_completion_tokens={},
    temperature={},
    top_logprobs={"top_logprobs": 5},
)
"""What to send in place of an option that is refused. Some servers stop at five probabilities."""


class ChatSession:
    """Requests go one by one until the server has answered, so a refused option is met once."""

    def __init__(self, server: ChatServer, model: str, options: Mapping[str, Any]) -> None:
        self.server, self.model, self._wanted = server, model, options
        self.options = dict(options)
        self._lock, self._settled = Lock(), False
        self._fault: ScorerUnusable | None = None

    def ask(self, pictures: Sequence[Image.Image], question: str) -> Answer:
        content = [*map(_part, pictures), {"type": "text", "text": question}]
        with self._lock:
            if self._fault:
                raise self._fault
            if not self._settled:
                try:
                    return self._first_answer(content)
                except ScorerUnusable as error:
                    self._fault = error
                    raise
        return self._answer(content)

    def try_again(self) -> None:
        """A new job may find the server mended."""
        if self._fault:
            self._fault, self.options = None, dict(self._wanted)

    def _first_answer(self, content: list[Any]) -> Answer:
        while not self._settled:
            try:
                answer = self._answer(content)
            except RequestRefused as refusal:
                named = [name for name in self._spare() if re.search(rf"\b{name}\b", str(refusal))]
                if not named and self._takes([_part(Image.new("RGB", (64, 64))), content[-1]]):
                    self._settled = True
                    raise
                self._do_without(next(iter(named or self._spare()), None), refusal)
            else:
                self._settled = True
        if "temperature" not in self.options:
            say(f"{self.server.url} takes no temperature, so its answers may vary between runs.")
        return answer

    def _spare(self) -> list[str]:
        sent = self.options
        return [name for name in INSTEAD if name in sent and sent[name] != INSTEAD[name].get(name)]

    def _do_without(self, option: str | None, refusal: RequestRefused) -> None:
        if option is None:
            way = f" endpoint_word:{self.model} asks for no probabilities."
            raise ScorerUnusable(f"{refusal}{way * ('logprobs' in self.options)}") from None
        del self.options[option]
        self.options |= INSTEAD[option]

    def _takes(self, content: list[Any]) -> bool:
        """A plain picture tells a refused picture from a refused request."""
        try:
            self._answer(content)
        except RequestRefused:
            return False
        return True

    def _answer(self, content: list[Any]) -> Answer:
        messages = [{"role": "user", "content": content}]
        return self.server.answer({"model": self.model, "messages": messages, **self.options})


def _part(picture: Image.Image) -> dict[str, Any]:
    """As PNG: a lossy format would add damage of its own."""
    picture.save(encoded := io.BytesIO(), "PNG", compress_level=1)
    url = f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
