import errno
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write
from gsiqa.media import sharing
from gsiqa.media.cache import ArrayCache
from gsiqa.media.opener import Opener


def block(value):
    return np.full(1000, value, np.uint8)


def stored_bytes(folder):
    return sum(path.stat().st_size for path in folder.glob("*.npy"))


def test_an_image_is_decoded_once_until_it_changes(tmp_path, monkeypatch):
    decodes, read = [], sharing.read_image
    monkeypatch.setattr(sharing, "read_image", lambda *a: decodes.append(a) or read(*a))
    path, opener = tmp_path / "a.bmp", Opener(cache=ArrayCache(tmp_path / "cache", 1e6))
    Image.new("RGB", (4, 4), "red").save(path)
    before = path.stat()
    assert [opener.open(path).pixels[0][0, 0, 0] for _ in range(3)] == [255] * 3
    assert len(decodes) == 1

    # The same size and modification time, as `cp -p` leaves them.
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        Image.new("RGB", (4, 4), "blue").save(path)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert opener.open(path).pixels[0][0, 0].tolist() == [0, 0, 255]


def test_a_full_cache_keeps_what_is_in_use_and_evicts_what_is_not(tmp_path):
    first = ArrayCache(tmp_path, 5000)
    for number in range(9):
        first.put(f"old{number}", block(number))
    assert [first.get(f"old{n}") is not None for n in range(9)] == [True] * 4 + [False] * 5

    second = ArrayCache(tmp_path, 5000)
    second.get("old0")
    for number in range(3):
        second.put(f"new{number}", block(number))
    assert sorted(path.stem for path in tmp_path.glob("*.npy")) == ["new0", "new1", "new2", "old0"]


def test_runs_that_share_a_cache_keep_its_cap_and_never_read_half_an_entry(tmp_path):
    def use(cache):
        for number in range(60):
            cache.put(str(number % 30), block(number % 30))
            found = cache.get(str(number // 2))
            assert found is None or (found == number // 2).all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, [ArrayCache(tmp_path, 20_000) for _ in range(4)]))
    assert 0 < stored_bytes(tmp_path) <= 20_000


def test_a_damaged_entry_is_a_miss(tmp_path):
    cache = ArrayCache(tmp_path, 1e6)
    cache.put("a", block(1))
    os.truncate(tmp_path / "a.npy", 500)
    assert cache.get("a") is None


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(GsiqaError, match="No space"), atomic_write(tmp_path / "a") as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]
