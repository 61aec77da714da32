"""VIF straight from the paper, on pyrtools' own pyramid and window sums. Slow, and in float64."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pyrtools import corrDn
from pyrtools.pyramids import SteerablePyramidSpace


def plain_vif(render, reference):
    pyramids = [SteerablePyramidSpace(each, height=4, order=5) for each in (render, reference)]
    kept = whole = 0
    for level, side in enumerate((17, 9, 5, 3)):
        for orientation in (0, 3):
            y, x = (pyramid.pyr_coeffs[level, orientation] for pyramid in pyramids)
            y, x = (band[: len(band) // 3 * 3, : band.shape[1] // 3 * 3] for band in (y, x))
            window = np.full((side, side), 1 / side**2)
            mx, my, xx, yy, xy = (
                corrDn(values, window, step=(3, 3), start=(1, 1))
                for values in (x, y, x * x, y * y, x * y)
            )
            gain = np.maximum((xy - mx * my) / (xx - mx**2 + 1e-15), 0)
            noise = yy - my**2 - gain * (xy - mx * my)
            blocks = sliding_window_view(x, (3, 3)).reshape(len(x) - 2, -1, 9)
            covariance = np.cov(blocks.reshape(-1, 9).T, bias=True)
            apart = blocks[::3, ::3]
            scale = (apart @ np.linalg.inv(covariance) * apart).mean(-1)
            inner = (slice(margin := int(np.ceil(side // 2 / 3)), -margin),) * 2
            for eigenvalue in np.linalg.eigvalsh(covariance):
                kept += np.log2(1 + gain**2 * scale * eigenvalue / (noise + 0.4))[inner].sum()
                whole += np.log2(1 + scale * eigenvalue / 0.4)[inner].sum()
    return kept / whole
