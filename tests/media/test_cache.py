import errno
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write
from gsiqa.media.cache import ArrayCache
from gsiqa.media.image import decode_image
from gsiqa.media.opener import Opener
from gsiqa.media.stimulus import Stimulus


def block(value):
    return np.full(1000, value, np.uint8)


def stored_bytes(folder):
    return sum(path.stat().st_size for path in folder.glob("*.npy"))


def test_an_image_is_decoded_once_until_it_changes(tmp_path):
    path, cache, decodes = tmp_path / "a.bmp", ArrayCache(tmp_path / "cache", 1e6), []
    opener = Opener(cache=cache, decode=lambda file: decodes.append(file) or decode_image(file))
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


def test_an_entry_that_is_cut_or_changed_anywhere_is_made_anew(tmp_path):
    path, opener = tmp_path / "a.png", Opener(cache=ArrayCache(tmp_path / "cache", 1e6))
    Image.new("RGB", (4, 3), (1, 2, 3)).save(path)
    opener.open(path)
    (entry,) = (tmp_path / "cache").glob("*.npy")
    whole = entry.read_bytes()
    for place in range(0, len(whole), 3):
        changed = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in (whole[:place], changed):
            entry.write_bytes(damaged)
            assert opener.open(path).pixels[0].tolist() == [[[1, 2, 3]] * 4] * 3
            assert entry.read_bytes() == whole


def test_a_key_covers_all_that_decides_the_pixels(tmp_path):
    render, photo, mask = files = [tmp_path / name for name in ("a.png", "b.png", "mask.png")]
    for file in files:
        Image.new("L", (2, 2)).save(file)
    stimuli = [Stimulus(render), Stimulus(render, photo), Stimulus(render, photo, "white")]
    stimuli += [Stimulus(render, photo, mask=mask), Stimulus(render, render, side_by_side="halves")]
    openers = [Opener(), Opener(background="black"), Opener(views=3)]
    keys = {opener.key(stimulus) for opener in openers for stimulus in stimuli}
    Image.new("L", (30, 30)).save(mask)
    assert len(keys | {Opener().key(stimuli[3])}) == 16


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(GsiqaError, match="No space"), atomic_write(tmp_path / "a") as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]
