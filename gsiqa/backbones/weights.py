"""Find pretrained weights: in a folder that the user names, or where their publishers keep them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
lazy from huggingface_hub import hf_hub_download, try_to_load_from_cache

from gsiqa.backbones.old_torch_files import NUMPY_VALUES, LeftOut, read_old_format
from gsiqa.errors import GsiqaError
from gsiqa.io.files import locked

SUFFIXES = (".safetensors", ".pth", ".pt", ".pyth", ".pkl", ".bin")
TRAINING_ADVICE = """, add model.pretrained=DIR
  model.init=CKPT starts from a checkpoint, such as one from `gsiqa import-weights`
  recipe=quick, if this was the paper recipe, uses other and smaller weights
  model.pretrained=false starts from random weights, which learn far less"""


@dataclass(frozen=True)
class WeightStore:
    folder: Path | None = None
    """If given, the only place looked in: nothing is downloaded."""
    advice: str = TRAINING_ADVICE
    """Ends the message for weights that cannot be had: how to name a folder, and other ways."""

    def timm(self, name: str, file: str = "model.safetensors") -> Path:
        page = f"https://huggingface.co/timm/{name}"
        if self.folder:
            return self._in_folder(name, page)

        # Looking in the cache first means that a repeated run makes no request at all.
        cached = try_to_load_from_cache(f"timm/{name}", file)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(hf_hub_download(f"timm/{name}", file))
        except Exception as error:
            raise self._unavailable(
                name, page, f"the download failed ({type(error).__name__})"
            ) from error

    def url(self, name: str, url: str) -> Path:
        if self.folder:
            return self._in_folder(name, url)
        # torchvision keeps its downloads here too.
        path = Path(torch.hub.get_dir(), "checkpoints", url.rpartition("/")[2])
        with locked(path):
            if not path.exists():
                checksum = re.search(r"-([0-9a-f]{8,})\.", path.name)
                try:
                    torch.hub.download_url_to_file(
                        url, str(path), checksum[1] if checksum else None
                    )
                except (OSError, RuntimeError) as error:
                    raise self._unavailable(name, url, f"the download failed ({error})") from error
        return path

    def _in_folder(self, name: str, origin: str) -> Path:
        assert self.folder is not None
        for suffix in SUFFIXES:
            if (path := self.folder / f"{name}{suffix}").is_file():
                return path
        raise self._unavailable(name, origin, f"they are not in {self.folder}")

    def _unavailable(self, name: str, origin: str, cause: str) -> GsiqaError:
        suffix = Path(origin).suffix if Path(origin).suffix in SUFFIXES else ".safetensors"
        return GsiqaError(
            f"The pretrained weights {name} cannot be had: {cause}. Ways on:\n"
            f"  fetch them from {origin}, save as DIR/{name}{suffix}{self.advice}"
        )


def read_tensors(path: Path) -> Any:
    """A file of tensors and plain values. Nothing in it is ever run."""
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        # Through one handle and unmapped: a run may replace the file while it is being read.
        with path.open("rb") as file:
            if file.peek(2)[:2] != b"PK":
                return read_old_format(file, os.fstat(file.fileno()).st_size)
            with torch.serialization.safe_globals([(LeftOut, name) for name in NUMPY_VALUES]):
                return torch.load(file, map_location="cpu", weights_only=True)
    except OSError as error:
        raise GsiqaError(f"Cannot read {path}: {error.strerror or error}.") from error
    except Exception as error:  # a damaged pickle can raise any
        if "GLOBAL" in str(error):
            raise GsiqaError(
                f"{path} holds pickled Python objects, which could run code, so it was not opened. "
                "If you trust it, load it with its authors' code and save its state_dict() alone."
            ) from error
        raise GsiqaError(f"{path} is damaged or is not a file of PyTorch weights.") from error
