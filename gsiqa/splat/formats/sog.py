"""PlayCanvas's SOG: attributes as pictures, which a `meta.json` describes.

Version 1 spreads bytes between bounds, and later ones look them up in codebooks.
"""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field
from scipy.special import expit

from gsiqa.splat.formats.limits import check_unpacked
from gsiqa.splat.formats.quaternions import with_largest
from gsiqa.splat.gaussians import COEFFICIENTS, DILATION, Gaussians, check_count

PALETTE_ROW = 64
MAX_PALETTE_PIXELS = 2**18 * 24


class _Attribute(BaseModel):
    files: Annotated[list[str], Field(min_length=1)]
    mins: float | list[float] | None = None
    maxs: float | list[float] | None = None
    codebook: list[float | None] | None = None
    shape: list[int] = []

    def between_bounds(self, shares: np.ndarray) -> np.ndarray:
        if self.mins is None or self.maxs is None:
            raise ValueError(f"{self.files[0]} has neither bounds nor a codebook")
        low, high = (np.ravel(bound)[: shares.shape[-1]] for bound in (self.mins, self.maxs))
        return low + shares * (high - low)

    def values(self, codes: np.ndarray) -> np.ndarray:
        if self.codebook is None:
            return self.between_bounds(codes / 255).astype(np.float32)
        # JSON has no −∞, which is the logarithm of a surfel's thickness, so it is written as null.
        return np.array([-np.inf if v is None else v for v in self.codebook], np.float32)[codes]


class _SogMeta(BaseModel):
    version: int = 1
    count: int | None = None
    model: str = "default"
    antialias: bool = False
    means: _Attribute
    scales: _Attribute
    quats: _Attribute
    sh0: _Attribute
    shN: _Attribute | None = None


@dataclass(frozen=True)
class _Textures:
    load: Callable[[str], bytes]
    count: int

    def picture(self, name: str, most_pixels: int) -> np.ndarray:
        content = io.BytesIO(self.load(name))
        try:
            with Image.open(content, formats=["WEBP", "PNG"]) as image:
                if image.width * image.height > most_pixels:
                    raise Image.DecompressionBombError
                return np.asarray(image.convert("RGBA"))
        except Image.DecompressionBombError:
            raise ValueError(f"{name} would unpack to far more than its Gaussians need") from None
        except OSError, SyntaxError:
            raise ValueError(f"{name} is cut short or damaged") from None

    def rows(self, name: str) -> np.ndarray:
        pixels = self.picture(name, 4 * self.count + 2**20).reshape(-1, 4)
        if len(pixels) < self.count:
            raise ValueError(f"{name} has {len(pixels):,} pixels for {self.count:,} Gaussians")
        return pixels[: self.count]


def decode(index: bytes, load: Callable[[str], bytes]) -> Gaussians:
    """`load` gives a file that the index names."""
    fields = json.loads(index)
    if isinstance(fields, dict) and fields.get("version", 1) not in (1, 2, 3):
        raise ValueError(f"it is SOG version {fields['version']}, and versions 1 to 3 are read")
    if isinstance(fields, dict) and "opacities" in fields:
        raise ValueError("it is gsplat's PNG compression, which is not read; its .pt file is")
    meta = _SogMeta.model_validate(fields)
    check_count(count := meta.means.shape[0] if meta.count is None else meta.count)
    # Positions hardly pack, so their files show whether so many Gaussians can be there.
    check_unpacked(20 * count, sum(len(load(name)) for name in meta.means.files[:2]))
    textures = _Textures(load, count)
    low, high = (textures.rows(meta.means.files[i])[:, :3].astype(np.uint16) for i in (0, 1))
    logarithms = meta.means.between_bounds((low | high << 8) / 65535)
    colours = textures.rows(meta.sh0.files[0])
    if meta.version == 1:
        opacities = expit(meta.sh0.values(colours)[:, 3])
    else:
        opacities = colours[:, 3] / 255 if meta.version == 2 else np.square(colours[:, 3] / 204)
    harmonics = _higher_harmonics(meta, textures)
    harmonics[:, 0] = meta.sh0.values(colours[:, :3])
    return Gaussians(
        means=np.sign(logarithms) * np.expm1(abs(logarithms)),
        scales=np.exp(meta.scales.values(textures.rows(meta.scales.files[0])[:, :3])),
        rotations=_quaternions(textures.rows(meta.quats.files[0]), meta.version),
        opacities=opacities,
        harmonics=harmonics,
        antialiasing=DILATION if meta.antialias or meta.model == "antialiased" else None,
    )


def _quaternions(pixels: np.ndarray, version: int) -> np.ndarray:
    if version < 3:
        if (pixels[:, 3] < 252).mean() > 0.5:
            raise ValueError("its rotations are packed in an unknown way")
        quaternions = with_largest((pixels[:, :3] / 127.5 - 1) / 2**0.5, pixels[:, 3] - 252)
        quaternions[pixels[:, 3] < 252] = (1, 0, 0, 0)
        return quaternions
    # A rotation vector, in half turns.
    vectors = (pixels[:, :3] - np.float32(128)) / 127
    halves = np.linalg.norm(vectors, axis=1, keepdims=True) / 2
    return np.hstack([np.cos(np.pi * halves), vectors * (np.pi / 2) * np.sinc(halves)])


def _higher_harmonics(meta: _SogMeta, textures: _Textures) -> np.ndarray:
    """With room for the constant term before them."""
    if meta.shN is None:
        return np.empty((textures.count, 1, 3), np.float32)
    palette = textures.picture(meta.shN.files[0], MAX_PALETTE_PIXELS)
    higher, left_over = divmod(palette.shape[1], PALETTE_ROW)
    if left_over or higher + 1 not in COEFFICIENTS:
        raise ValueError(f"{meta.shN.files[0]} is {palette.shape[1]} wide, which fits no degree")
    entries = meta.shN.values(palette[..., :3]).reshape(-1, higher, 3)
    digits = textures.rows(meta.shN.files[1])[:, : 3 if meta.version == 3 else 2]
    labels = digits @ 256 ** np.arange(digits.shape[1])
    if labels.max() >= len(entries):
        raise ValueError(f"{meta.shN.files[1]} names harmonics beyond the end of their palette")
    return np.pad(entries, ((0, 0), (1, 0), (0, 0)))[labels]
