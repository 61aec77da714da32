"""A transformers image-text model as a zero-shot scorer."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
lazy import transformers

from gsiqa.errors import GsiqaError, ScorerUnusable, require_extra
from gsiqa.media.base import Media
from gsiqa.runtime.hardware import resolved
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers import rating_words
from gsiqa.scoring.scorers.base import Scorer, ScorerInfo, Scores
from gsiqa.scoring.scorers.settings import Settings

DTYPES = {"32-true": torch.float32, "bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}


class MllmScorer(Scorer):
    def __init__(self, model: str, settings: Settings) -> None:
        self.info = ScorerInfo(f"mllm:{model}")
        self.opener, self.frames = settings.opener(), settings.frames
        dtype = DTYPES[resolved(settings.precision or "auto", settings.device)]
        self.identity = digest(self.info.name, self.frames, dtype, rating_words.LEAST_SHARE)
        self.processor, self.model = _load(model, dtype)
        self.model.to(settings.device).eval()
        # Q-Align shows the model one view. Cut into tiles, a picture costs up to 17 times as much.
        if hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = False
        self.words = self._first_tokens()

    @torch.no_grad()
    def of_media(self, media: Media, reference: Media | None) -> Scores:
        pictures = rating_words.pictures(media, self.frames)
        question = {"type": "text", "text": rating_words.question(media)}
        answer = {"type": "text", "text": rating_words.start_of_answer(media)}
        shown = [{"type": "image", "image": picture} for picture in pictures]
        chat = [
            {"role": "user", "content": [*shown, question]},
            {"role": "assistant", "content": [answer]},
        ]
        try:
            inputs = self.processor.apply_chat_template(
                chat,
                continue_final_message=True,
                tokenize=True,
                return_tensors="pt",
                return_dict=True,
            ).to(self.model.device, dtype=self.model.dtype)
            logits = self.model(**inputs, use_cache=False).logits[0, -1]
        except torch.OutOfMemoryError as error:
            raise ScorerUnusable(f"{self.info.name} ran out of GPU memory.") from error
        except (ValueError, RuntimeError) as error:
            raise GsiqaError(f"{self.info.name}: {error}") from error
        if (probabilities := logits.float().softmax(0)).isnan().any():
            raise GsiqaError(f"{self.info.name} gives nan in {self.model.dtype}.")
        likeliest = self.processor.tokenizer.decode([int(probabilities.argmax())]).strip()
        said = f"{self.info.name} would go on with {likeliest!r}"
        return {"score": rating_words.expected_level(probabilities[self.words].tolist(), said)}

    def _first_tokens(self) -> list[int]:
        """Of each word where it follows another, which most tokenisers mark with a space."""

        def encode(text: str) -> list[int]:
            return self.processor.tokenizer.encode(text, add_special_tokens=False)

        tokens = [encode(f"is {word}")[len(encode("is"))] for word in rating_words.WORDS]
        if len(set(tokens)) < len(tokens):
            raise GsiqaError(f"{self.info.name} does not tell the five rating words apart.")
        return tokens


def _load(model: str, dtype: torch.dtype) -> tuple[Any, Any]:
    require_extra("transformers", f"mllm:{model}", "llm")

    def load(local: bool) -> tuple[Any, Any]:
        source = folder if (folder := Path(model).expanduser()).is_dir() else model
        safely = {"local_files_only": local, "trust_remote_code": False}
        processor = transformers.AutoProcessor.from_pretrained(source, **safely)
        loader: Any = transformers.AutoModelForImageTextToText
        network, report = loader.from_pretrained(
            source, dtype=dtype, output_loading_info=True, **safely
        )
        if report["missing_keys"]:
            raise ValueError(f"its files lack weights such as {min(report['missing_keys'])}")
        if not hasattr(processor, "image_processor") or not processor.chat_template:
            raise ValueError("it has no image processor with a chat template")
        return processor, network

    transformers.utils.logging.disable_progress_bar()
    # Looking in the cache first means that a repeated run makes no request at all.
    with suppress(OSError, ValueError):
        return load(local=True)
    try:
        return load(local=False)
    except (OSError, ValueError, ImportError) as error:
        cause = " ".join(str(error).split())[:400]
        raise GsiqaError(f"Cannot load {model} as an image-text model: {cause}") from error
