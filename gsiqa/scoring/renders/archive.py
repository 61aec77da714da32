"""The pictures of a nerfbaselines archive, unpacked for the length of a job."""

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from gsiqa.errors import GsiqaError
from gsiqa.io.files import cache_root, locked
from gsiqa.media.cache import fingerprint

FOLDERS = ("color", "gt-color")
MOST_BYTES, MOST_MEMBERS = 50 * 10**9, 500_000


@contextmanager
def unpacked(archive: Path) -> Iterator[Path]:
    """An interruption leaves the files, so that the job finds them unchanged and goes on."""
    folder = cache_root() / "unpacked" / fingerprint(archive)
    with locked(folder):
        if not folder.exists():
            _unpack(archive, folder)
        try:
            yield folder
        except GsiqaError:
            shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)


def _unpack(archive: Path, folder: Path) -> None:
    partial, size = folder.with_suffix(".partial"), 0
    try:
        for name in FOLDERS:
            (partial / name).mkdir(parents=True, exist_ok=True)
        with tarfile.open(archive) as tar:
            for count, member in enumerate(tar):
                size += member.size
                if size > MOST_BYTES or count >= MOST_MEMBERS:
                    raise tarfile.TarError("it holds over 50 GB or 500,000 files")
                if member.isfile() and str(PurePosixPath(member.name)).partition("/")[0] in FOLDERS:
                    tar.extract(member, partial, filter="data")
        partial.rename(folder)
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise GsiqaError(f"Cannot unpack {archive}: {str(error).splitlines()[0]}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
