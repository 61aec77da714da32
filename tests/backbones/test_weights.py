import os
import pickle
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch

from gsiqa.backbones.state import unwrapped
from gsiqa.backbones.weights import read_tensors
from gsiqa.errors import GsiqaError


def save_old(content, path):
    torch.save(content, path, _use_new_zipfile_serialization=False)
    return path


def test_the_old_format_is_read_whole(tmp_path):
    base = torch.arange(24.0).view(4, 6)
    state = torch.nn.BatchNorm1d(3).state_dict()
    tensors = [base, base.T[1:], base.half(), base > 3, torch.nn.Parameter(base[2]), base[:0]]
    content = {"state": state, "tensors": tensors, "epoch": 3}
    torch.testing.assert_close(read_tensors(save_old(content, tmp_path / "old.pth")), content)


def test_an_old_file_is_never_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "bare.pkl").write_bytes(pickle.dumps(MakesAFolder()))
    for file in (save_old({"a": MakesAFolder()}, tmp_path / "old.pth"), tmp_path / "bare.pkl"):
        with pytest.raises(GsiqaError, match="pickled Python objects"):
            read_tensors(file)
    assert not (tmp_path / "ran").exists()


def test_a_cut_or_scrambled_old_file_gets_a_message(tmp_path):
    file = save_old({"a": torch.ones(5), "b": torch.ones(2, 2)}, tmp_path / "old.pth")
    whole, rng, refused = file.read_bytes(), np.random.default_rng(0), 0
    for end in range(0, len(whole), 7):
        file.write_bytes(whole[:end])
        with pytest.raises(GsiqaError, match=r"old\.pth"):
            read_tensors(file)
    for place, byte in rng.integers([len(whole), 256], size=(200, 2)):
        file.write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
        try:
            read_tensors(file)
        except GsiqaError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("module", ["numpy.core", "numpy._core"])
def test_numpy_values_beside_the_weights_are_left_out_and_never_built(module, zipped, tmp_path):
    """FAST-VQA and DOVER save their validation results so, under NumPy 1."""

    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    class Scalar:
        def __init__(self, *arguments):
            self.arguments = arguments

        def __reduce__(self):
            return scalar, self.arguments

    def scalar(): ...

    scalar.__module__, scalar.__qualname__ = f"{module}.multiarray", "scalar"
    results = Scalar(np.dtype("f8"), bytes(range(200, 208))), np.arange(3)
    hidden = Scalar(np.dtype(object), pickle.dumps(MakesAFolder()))
    content = {"state_dict": {"a": torch.ones(2)}, "validation_results": (*results, hidden)}
    stand_in = SimpleNamespace(**vars(sys.modules["numpy._core.multiarray"]) | {"scalar": scalar})
    with mock.patch.dict(sys.modules, {scalar.__module__: stand_in}):
        torch.save(content, file := tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    torch.testing.assert_close(unwrapped(read_tensors(file), file), content["state_dict"])
    assert not (tmp_path / "ran").exists()
