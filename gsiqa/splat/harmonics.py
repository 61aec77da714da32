"""Real spherical harmonics up to degree 3, in the order and with the signs that 3DGS uses."""

import numpy as np
from jaxtyping import Float32
from numba import njit

DC = 0.28209479177387814
"""The constant basis function: a colour c is stored as (c − 0.5) / DC."""


@njit(nogil=True, cache=True, fastmath=True)
def fill_basis(x: float, y: float, z: float, out: Float32[np.ndarray, "16"]) -> None:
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
