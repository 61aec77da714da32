"""A folder of numbered pictures as a video."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from natsort import natsorted, ns

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import IMAGE_SUFFIXES, UNDECODED_SUFFIXES
from gsiqa.media.base import MAX_FRAMES, Pixels
from gsiqa.media.image import decode_image


class FrameFolder:
    """Frames in natural order: 2.png comes before 10.png."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self.threads = threads
        # A frame that cannot be decoded must be named, and not left out.
        suffixes = {*IMAGE_SUFFIXES, *UNDECODED_SUFFIXES}
        files = (f for f in path.iterdir() if f.suffix.lower() in suffixes and f.name[0] != ".")
        found = sorted(islice(files, MAX_FRAMES + 1))
        if len(found) > MAX_FRAMES:
            raise GsiqaError(f"Cannot read {path}: it has more than {MAX_FRAMES:,} frames.")
        self.files = natsorted(found, key=lambda file: file.stem, alg=ns.IGNORECASE)
        if not self.files:
            raise GsiqaError(f"Cannot read {path} as a video: it has no pictures.")
        if len({file.stem for file in self.files}) < len(self.files):
            raise GsiqaError(
                f"Cannot read {path} as a video: it has frames in two formats at once."
            )

    def __len__(self) -> int:
        return len(self.files)

    def frames(self, indices: Sequence[int]) -> Iterator[Pixels]:
        files, shape = [self.files[index] for index in indices], None
        at_once = 2 * self.threads
        with ThreadPoolExecutor(self.threads) as pool:
            for start in range(0, len(files), at_once):
                some = files[start : start + at_once]
                for file, frame in zip(some, pool.map(decode_image, some), strict=True):
                    if (shape := shape or frame.shape[:2]) != frame.shape[:2]:
                        raise GsiqaError(f"{file} is not the size of {files[0].name} before it.")
                    yield frame
