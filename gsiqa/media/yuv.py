"""A video's samples as RGB, by the standards' own formulas.

FFmpeg's converter is over a level too dark by default. Told to round, it is no faster than
this, still misreads deep full-range samples, and wraps round far outside the RGB cube. So it
only brings the chroma to full size.
"""

from dataclasses import dataclass

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import supported_np_pix_fmts
from av.video.reformatter import ChromaLocation, ColorRange, Interpolation, VideoReformatter

from gsiqa.media.base import Pixels
lazy from gsiqa.media.colour_matrix import transformed

BT709, BT601, _YCGCO = 1, 6, 8
"""Matrices, by their numbers in ITU-T H.273."""
_RED_AND_BLUE_IN_LUMA = frozendict(
    {BT709: (0.2126, 0.0722), 4: (0.30, 0.11), BT601: (0.299, 0.114)}
    | {7: (0.212, 0.087), 9: (0.2627, 0.0593)}
)
_ROUNDED = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@dataclass(frozen=True)
class ColourTags:
    """How YUV samples stand for colours. None is what a file does not state."""

    matrix: int | None = None
    full_range: bool | None = None
    siting: int = ChromaLocation.CENTER
    """Where a chroma sample lies among the pixels that share it."""

    @classmethod
    def of(cls, codec: VideoCodecContext) -> ColourTags | None:
        if codec.format is None or not _is_yuv(codec.format):
            return None
        matrix = {0: None, 2: None, 5: BT601}.get(codec.colorspace, codec.colorspace)
        full = codec.color_range == ColorRange.JPEG if codec.color_range else None
        siting = codec.chroma_sample_location or ChromaLocation.CENTER
        return cls(matrix, codec.format.name.startswith("yuvj") or full, int(siting))

    def mark(self, frame: av.VideoFrame) -> None:
        """What is not stated is what FFmpeg writes when it is not told."""
        frame.colorspace, frame.chroma_location = self.matrix or BT601, self.siting
        frame.color_range = ColorRange.JPEG if self.full_range else ColorRange.MPEG


def has_alpha(layout: av.VideoFormat | None) -> bool:
    return layout is not None and (layout.has_palette or any(c.is_alpha for c in layout.components))


def _is_yuv(layout: av.VideoFormat) -> bool:
    return not (layout.is_rgb or layout.has_palette) and len(layout.components) >= 3


def to_rgb(frame: av.VideoFrame, converter: VideoReformatter) -> Pixels:
    """By the frame's own tags."""
    layout, alpha = frame.format, has_alpha(frame.format)
    bits = layout.components[0].bits
    # More threads would leave a pool behind that deadlocks processes forked later.
    if _is_yuv(layout):
        whole = converter.reformat(
            frame,
            format="yuva444p16le" if alpha else "yuv444p16le",
            src_colorspace="default",
            dst_colorspace="default",
            dst_color_range=frame.color_range,
            interpolation=_ROUNDED,
            threads=1,
        )
        pixels = _converted(whole, bits, frame.colorspace, frame.color_range == ColorRange.JPEG)
    elif bits <= 8:
        name = "rgba" if alpha else "rgb24"
        pixels = converter.reformat(
            frame, format=name, interpolation=_ROUNDED, threads=1
        ).to_ndarray()
    else:
        if not (
            layout.name in supported_np_pix_fmts
            and layout.name.startswith(("gbr", "gray"))
            and bits <= 16
        ):
            name, bits = "gbrap16le" if alpha else "gbrp16le", 16
            frame = converter.reformat(frame, format=name, interpolation=_ROUNDED, threads=1)
        pixels = (frame.to_ndarray() * np.float32(255 / (2**bits - 1)) + 0.5).astype(np.uint8)
        pixels = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
    return pixels[..., :3].copy() if alpha and pixels[..., 3].min() == 255 else pixels


def _converted(frame: av.VideoFrame, bits: int, matrix: int, full_range: bool) -> Pixels:
    """From 16-bit planes of one size, whose leading `bits` are the samples."""
    y, u, v, *alpha = (np.frombuffer(p, "<u2").reshape(p.height, -1) for p in frame.planes)
    white = (2**bits - 1) << (16 - bits)
    black, spans = (0, [white] * 3) if full_range else (16 << 8, [219 << 8, 224 << 8, 224 << 8])
    weights = 255 * _matrix(matrix) / spans
    # The half turns truncation into rounding.
    offsets = 0.5 - weights @ [black, 1 << 15, 1 << 15]
    affine = np.column_stack([weights, offsets]).astype(np.float32)
    # FFmpeg may fill the spare bits of full-range luma by repeating the leading ones.
    pixels = transformed(y, u, v, frame.width, white if full_range else 0xFFFF, affine)
    if not alpha:
        return pixels
    opacity = alpha[0][:, : frame.width] * np.float32(255 / white) + 0.5
    return np.dstack([pixels, opacity.clip(max=255).astype(np.uint8)])


def _matrix(number: int) -> np.ndarray:
    """From luma of 0 to 1 and chroma of −½ to ½."""
    if number == _YCGCO:
        return np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]])
    if number not in _RED_AND_BLUE_IN_LUMA:
        raise ValueError(f"its colour matrix, number {number} of ITU-T H.273, is not read")
    red, blue = _RED_AND_BLUE_IN_LUMA[number]
    luma = np.array([red, 1 - red - blue, blue])
    cb, cr = ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)
    return np.linalg.inv([luma, cb, cr])
