"""The pictures of a nerfbaselines archive, unpacked for the length of a job."""

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from gsiqa.errors import GsiqaError
from gsiqa.io.files import locked, unpacked_root
from gsiqa.io.render_folders import VIEWS, split_of
from gsiqa.media.cache import fingerprint
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.renders.sets import RenderSet, paired

NEEDED = frozenset({"color", "gt-color", "mask", "info.json"})
MOST_BYTES, MOST_MEMBERS = 50 * 10**9, 500_000


@contextmanager
def archived_set(archive: Path) -> Iterator[RenderSet]:
    """An interruption leaves the files, so that the job finds them unchanged and goes on."""
    folder = unpacked_root() / digest(fingerprint(archive), *sorted(NEEDED))
    with locked(folder):
        if not folder.exists():
            _unpack(archive, folder)
        try:
            yield _set_in(folder, archive)
        except GsiqaError as error:
            shutil.rmtree(folder)
            error.args = (str(error).replace(str(folder), str(archive)),)
            raise
        shutil.rmtree(folder)


def _set_in(folder: Path, archive: Path) -> RenderSet:
    # `tar czf` of an unpacked folder puts everything one level down.
    colors = list(folder.glob("color")) or list(folder.glob("*/color"))
    if len(colors) != 1:
        raise GsiqaError(f"{archive} does not hold one color/ folder, as nerfbaselines' do.")
    pairs = paired(colors[0], colors[0].with_name("gt-color"))
    named = {archive / file.relative_to(folder): pair for file, pair in pairs.items()}
    return RenderSet(archive, named, VIEWS.get(split_of(archive / "color"), ""))


def _unpack(archive: Path, folder: Path) -> None:
    partial, size = folder.with_suffix(".partial"), 0
    try:
        partial.mkdir(parents=True, exist_ok=True)
        with tarfile.open(archive) as tar:
            for count, member in enumerate(tar):
                size += member.size
                if size > MOST_BYTES or count >= MOST_MEMBERS:
                    raise tarfile.TarError("it holds over 50 GB or 500,000 files")
                if not (member.isdir() or NEEDED.isdisjoint(PurePosixPath(member.name).parts[:2])):
                    tar.extract(member, partial, filter="data")
        partial.rename(folder)
    except (OSError, EOFError, KeyError, tarfile.TarError, zlib.error) as error:
        raise GsiqaError(f"Cannot unpack {archive}: {str(error).splitlines()[0]}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
