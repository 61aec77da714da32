import pytest

from gsiqa.errors import GsiqaError
from gsiqa.media.opener import Opener
from gsiqa.scoring.renders.find import found_renders
from gsiqa.scoring.renders.selection import Selection
from tests.splat.delivered import sog_files


@pytest.fixture
def pairs(tmp_path):
    names = ["full/a.ply", "full/b.ply", "full/a.png", "web/a.spz", "web/a.compressed.ply"]
    files = dict.fromkeys([*names, "web/meta.json", "other/c.sog"], b"")
    for name, content in (files | {f"web/b/{n}": c for n, c in sog_files(2).items()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)

    def short(path):
        return path and path.relative_to(tmp_path).as_posix()

    def finding(path, reference=None):
        given = [tmp_path / path], reference and tmp_path / reference
        with found_renders(*given, video=False, selection=Selection()) as sets:
            return {short(s.path): short(s.reference) for e in sets for s in e.stimuli.values()}

    return finding


def test_a_folder_of_splats_is_paired_by_name_or_with_one_reference(pairs):
    web = ("web/a.compressed.ply", "web/a.spz", "web/b")
    assert pairs("web", "full") == dict(zip(web, 2 * ["full/a.ply"] + ["full/b.ply"], strict=True))
    assert pairs("web", "full/b.ply") == dict.fromkeys(web, "full/b.ply")
    assert pairs("web") == dict.fromkeys(web)
    with pytest.raises(GsiqaError, match=r"no reference of their name(?s:.*)c\.sog"):
        pairs("other", "full")


def test_an_unpacked_sog_is_one_splat(pairs, tmp_path):
    index = tmp_path / "web/b/meta.json"
    assert len(Opener(views=3).open(index.parent)) == 3
    key = Opener().key(index)
    index.with_name("sh0.webp").write_bytes(b"changed")
    assert Opener().key(index) != key
    assert pairs("web/b/meta.json", "full") == {"web/b/meta.json": "full/b.ply"}
    assert pairs("full", "web/b") == {"full/a.ply": "web/b", "full/b.ply": "web/b"}
