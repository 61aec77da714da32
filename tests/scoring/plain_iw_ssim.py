"""IW-SSIM as Wang and Li (2011) define it, on Simoncelli's own Laplacian pyramid, in float64."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pyrtools.pyramids import LaplacianPyramid
from scipy.ndimage import gaussian_filter
from skimage.transform import resize

WEIGHTS = np.array([0.0448, 0.2856, 0.3001, 0.2363, 0.1333])
C1, C2, NOISE = (0.01 * 255) ** 2, (0.03 * 255) ** 2, 0.4


def moments(x, y, mean):
    mx, my = mean(x), mean(y)
    return mx, my, mean(x * x) - mx**2, mean(y * y) - my**2, mean(x * y) - mx * my


def in_ssims_window(values):
    return gaussian_filter(values, 1.5, radius=5)[5:-5, 5:-5]


def blocks(values):
    return sliding_window_view(values, (3, 3)).reshape(len(values) - 2, -1, 9)


def enlarged(band):
    """To twice the size as the authors do it: bilinear to four times, with the edges continued."""
    fine = resize(band, [4 * side - 3 for side in band.shape], order=1, mode="edge")
    return np.pad(fine, 1, "reflect", reflect_type="odd")[::2, ::2]


def information(reference, render, parent):
    """The paper's equation 28, for each 3×3 block with its parent."""
    _, _, variance, render_variance, covariance = moments(
        reference, render, lambda values: blocks(values).mean(2)
    )
    gain = covariance / variance
    noise = (render_variance - gain * covariance)[..., None]
    vectors = blocks(reference)
    if parent is not None:
        above = enlarged(parent)[: len(reference), : reference.shape[1]][1:-1, 1:-1]
        vectors = np.dstack([vectors, above])
    rows = vectors.reshape(-1, vectors.shape[2])
    mixture = rows.T @ rows / len(rows)
    scale = (vectors @ np.linalg.inv(mixture) * vectors).mean(2, keepdims=True)
    signal = scale * np.linalg.eigvalsh(mixture)
    seen = (noise + (1 + gain[..., None] ** 2) * NOISE) * signal + NOISE * noise
    return np.log2(1 + seen / NOISE**2).sum(2)


def plain_iw_ssim(render, reference):
    pyramids = (LaplacianPyramid(luma, height=5).pyr_coeffs for luma in (reference, render))
    clean, spoilt = ([pyramid[level, 0] for level in range(5)] for pyramid in pyramids)
    terms = []
    for level, (x, y) in enumerate(zip(clean, spoilt, strict=True)):
        mx, my, vx, vy, cxy = moments(x, y, in_ssims_window)
        structure = (2 * cxy + C2) / (vx + vy + C2)
        if level == 4:
            terms.append((structure * (2 * mx * my + C1) / (mx**2 + my**2 + C1)).mean())
        else:
            weights = information(x, y, clean[level + 1] if level < 3 else None)
            terms.append(np.average(structure, weights=weights[4:-4, 4:-4]))
    return np.prod(np.abs(terms) ** (WEIGHTS / WEIGHTS.sum()))
