"""FFmpeg reads a cut video without complaint, so a file is held against what it promises."""

from pathlib import Path
from typing import BinaryIO

from av.video.stream import VideoStream


def is_cut_short(path: Path, stream: VideoStream, packets: int, end_of_last_packet: int) -> bool:
    size, container = path.stat().st_size, stream.container.format.name
    with path.open("rb") as file:
        match container.split(",")[0]:
            case "matroska":
                return _matroska_is_cut(file, size)
            case "yuv4mpegpipe":
                return end_of_last_packet < size
            case "avi":
                return size < int.from_bytes(file.read(8)[4:], "little") < 0xFFFFFFFF
            case "ivf":
                return packets < stream.frames < 0xFFFFFFFF
            case "mpegts":
                return all(size % packet for packet in (188, 192, 204))
            case "mov" if count := len(stream.index_entries):
                last = stream.index_entries[count - 1]
                return last.pos + last.size > size
    return False


def _matroska_is_cut(file: BinaryIO, size: int) -> bool:
    """Whether an element ends beyond the file. A stream leaves the outer ones' lengths unknown."""
    while file.tell() < size:
        name, length = _number(file), _number(file)
        if not name or not length:
            return True
        # A length's leading zeros and first one say how long it is itself.
        unknown = (1 << 7 * len(length)) - 1
        if (count := int.from_bytes(length) & unknown) == unknown:
            continue
        if file.seek(count, 1) > size:
            return True
        if name == b"\x18\x53\x80\x67":  # the segment, which holds all the rest
            break
    return False


def _number(file: BinaryIO) -> bytes:
    """Empty where the file ends within it, or holds none."""
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    whole = first + file.read(width - 1)
    return whole if len(whole) == width <= 8 else b""
