from argparse import Namespace
from pathlib import Path
from re import IGNORECASE

import pytest

from gsiqa.errors import GsiqaError
from gsiqa.splat.cfg_args import cfg_args_above, read_cfg_args


@pytest.mark.parametrize("source", ["/data/lego", "C:\\it's, eval=False (1)", "a\"b'c", "é"])
def test_options_are_read_as_argparse_prints_them(tmp_path, source):
    options = Namespace(
        eval=True, mode=IGNORECASE, kind=Path, source_path=source, white_background=True
    )
    (tmp_path / "cfg_args").write_text(str(options))
    found = cfg_args_above(tmp_path / "test/ours_7000/renders/00000.png")
    assert (found.eval, found.background, found.source_path) == (True, "white", source)
    assert found.kernel_size is None
    assert read_cfg_args(tmp_path / "test") is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Namespace(eval=True, whi", "not the whole"), ("Namespace(eval=exit())", "eval: Input")],
)
def test_damaged_options_are_refused_and_never_run(tmp_path, text, cause):
    (tmp_path / "cfg_args").write_text(text)
    with pytest.raises(GsiqaError, match=cause):
        read_cfg_args(tmp_path)
