"""Real spherical harmonics up to degree 4, in the order and with the signs that 3DGS uses."""

import numpy as np
from jaxtyping import Float32
from numba import njit

DC = 0.28209479177387814
"""The constant basis function."""


def constant_term(colours: np.ndarray) -> np.ndarray:
    """The first coefficient, for colours from 0 to 1."""
    return (colours - 0.5) / DC


@njit(nogil=True, cache=True, fastmath=True)
def fill_basis(x: float, y: float, z: float, out: Float32[np.ndarray, "n"]) -> None:
    """16 values, or 25 where there is room for them."""
    xx, yy, zz = x * x, y * y, z * z
    out[0] = DC
    out[1] = -0.4886025119029199 * y
    out[2] = 0.4886025119029199 * z
    out[3] = -0.4886025119029199 * x
    out[4] = 1.0925484305920792 * x * y
    out[5] = -1.0925484305920792 * y * z
    out[6] = 0.31539156525252005 * (2 * zz - xx - yy)
    out[7] = -1.0925484305920792 * x * z
    out[8] = 0.5462742152960396 * (xx - yy)
    out[9] = -0.5900435899266435 * y * (3 * xx - yy)
    out[10] = 2.890611442640554 * x * y * z
    out[11] = -0.4570457994644658 * y * (4 * zz - xx - yy)
    out[12] = 0.3731763325901154 * z * (2 * zz - 3 * xx - 3 * yy)
    out[13] = -0.4570457994644658 * x * (4 * zz - xx - yy)
    out[14] = 1.445305721320277 * z * (xx - yy)
    out[15] = -0.5900435899266435 * x * (xx - 3 * yy)
    if len(out) < 25:
        return
    out[16] = 2.5033429417967046 * x * y * (xx - yy)
    out[17] = -1.7701307697799304 * y * z * (3 * xx - yy)
    out[18] = 0.9461746957575601 * x * y * (7 * zz - 1)
    out[19] = -0.6690465435572892 * y * z * (7 * zz - 3)
    out[20] = 0.10578554691520431 * (zz * (35 * zz - 30) + 3)
    out[21] = -0.6690465435572892 * x * z * (7 * zz - 3)
    out[22] = 0.47308734787878004 * (xx - yy) * (7 * zz - 1)
    out[23] = -1.7701307697799304 * x * z * (xx - 3 * yy)
    out[24] = 0.6258357354491761 * (xx * (xx - 3 * yy) - yy * (3 * xx - yy))
