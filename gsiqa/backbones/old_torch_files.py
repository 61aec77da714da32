"""Tensors in the format from before PyTorch 1.6, as LPIPS's and several authors' weights are.

PyTorch refuses such a file under `weights_only`. This builds tensors and plain values alone.
"""

import pickle
from collections import OrderedDict
from io import BufferedReader
from typing import Any

import torch
from torch import Tensor

MAGIC = 0x1950A86A20F9469CFC6C
_TYPES = {
    "FloatStorage": torch.float32,
    "DoubleStorage": torch.float64,
    "HalfStorage": torch.float16,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}
NUMPY_VALUES = (
    *(
        f"numpy.{core}.multiarray.{n}"
        for core in ("core", "_core")
        for n in ("scalar", "_reconstruct")
    ),
    "numpy.dtype",
    "numpy.ndarray",
)


class LeftOut:
    """Stands for a NumPy value beside the weights, such as FAST-VQA's validation results.

    NumPy's own constructors would build whatever objects the file asked for.
    """

    def __init__(self, *arguments: object) -> None: ...

    def __setstate__(self, state: object) -> None: ...


def read_old_format(file: BufferedReader, size: int) -> Any:
    """Five pickles, of which the fourth is the content and the fifth orders the data after it."""
    storages: dict[str, Tensor] = {}

    def next_pickle() -> Any:
        return _Unpickler(file, storages, size).load()

    if next_pickle() != MAGIC:
        raise pickle.UnpicklingError("not PyTorch's")
    _version, _platform, content, order = (next_pickle() for _ in range(4))
    for key in order:
        values = storages.pop(key).view(torch.uint8).numpy()
        file.read(8)  # the count of values, which the content gave already
        if file.readinto(values.data) != len(values):
            raise EOFError
    if storages:
        raise pickle.UnpicklingError("tensors without data")
    return content


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: BufferedReader, storages: dict[str, Tensor], size: int) -> None:
        super().__init__(file, encoding="latin-1")
        self.storages, self.bytes_left = storages, size

    def find_class(self, module: str, name: str) -> Any:
        if module in ("torch", "torch.cuda") and name in _TYPES:
            return _TYPES[name]
        known = {
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor": _tensor,
            "torch._utils._rebuild_tensor_v2": _tensor,
            "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
            **dict.fromkeys([*NUMPY_VALUES, "_codecs.encode"], LeftOut),
        }
        if f"{module}.{name}" not in known:
            raise pickle.UnpicklingError(f"GLOBAL {module}.{name}")
        return known[f"{module}.{name}"]

    def persistent_load(self, saved: Any) -> Tensor:
        if saved[0] != "storage":
            raise pickle.UnpicklingError(f"GLOBAL {saved[0]}")
        _, dtype, key, _device, count, view = saved
        if key not in self.storages:
            self.bytes_left -= count * dtype.itemsize
            if self.bytes_left < 0:
                raise pickle.UnpicklingError("more values than the file holds")
            self.storages[key] = torch.empty(count, dtype=dtype)
        return self.storages[key][view[1] if view else 0 :]


def _tensor(flat: Tensor, offset: int, shape: Any, strides: Any, *_: Any) -> Tensor:
    return flat.as_strided(shape, strides, flat.storage_offset() + offset)
