"""Which paths are splats, and which files they are made of."""

import json
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from gsiqa.io.suffixes import SPLAT_SUFFIXES

SOG_INDEX = "meta.json"
LOD_INDEX = "lod-meta.json"


def is_splat(path: Path) -> bool:
    """A splat file, or an unpacked SOG by its folder or its index."""
    return sog_index(path) is not None or (
        path.suffix.lower() in SPLAT_SUFFIXES and not path.is_dir()
    )


def sog_index(path: Path) -> Path | None:
    if not path.is_dir():
        return path if path.name in (SOG_INDEX, LOD_INDEX) else None
    if (path / LOD_INDEX).is_file():
        return path / LOD_INDEX
    # Many folders have a meta.json of another kind.
    with suppress(OSError):
        if (index := path / SOG_INDEX).is_file() and index.stat().st_size < 10**7:
            return (
                index if all(key in index.read_bytes() for key in (b'"means"', b'"sh0"')) else None
            )
    return None


def splat_name(path: Path) -> str:
    index = sog_index(path)
    return index.resolve().parent.name if index else path.stem.removesuffix(".compressed")


def splat_files(path: Path) -> list[Path]:
    """What its size counts, and what must be watched for changes. Any other path gives itself.

    All levels of detail count.
    """
    if shard := re.fullmatch(r"(ckpt_\d+_rank)\d+\.pt", path.name):
        # On several GPUs, each of gsplat's ranks saves its share of the Gaussians.
        ranks = path.parent.glob(f"{shard[1]}*.pt")
        return sorted({path, *(p for p in ranks if p.stem.removeprefix(shard[1]).isdecimal())})
    index = sog_index(path) or path
    files = [index]
    if index.suffix.lower() in (".json", ".gltf"):
        # The reader will say what is wrong with it.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            content = json.loads(index.read_bytes())
            names = [*content.get("filenames", ()), content.get("environment")]
            names += [
                unquote(b["uri"]) for b in content.get("buffers", ()) if b["uri"][:5] != "data:"
            ]
            names += [
                n for v in content.values() if isinstance(v, dict) for n in v.get("files", ())
            ]
            for file in (beside(index, name) for name in filter(None, names)):
                files += splat_files(file) if index.name == LOD_INDEX != file.name else [file]
    return list(dict.fromkeys(files))


def beside(index: Path, name: str) -> Path:
    """A file that an index names. Raises ValueError for one that is missing or elsewhere."""
    written = PureWindowsPath(name)
    if written.anchor or ".." in written.parts or "://" in name:
        raise ValueError(f"it names {name[:80]!r}, which is outside its folder")
    if not (path := index.parent.joinpath(*written.parts)).is_file():
        raise ValueError(f"its file {name[:80]} is missing")
    return path
