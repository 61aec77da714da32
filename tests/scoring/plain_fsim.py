"""FSIMc as Zhang et al. (2011) define it, on Kovesi's (1999) phase congruency, in float64."""

import numpy as np
from numpy.fft import fft2, fftfreq, ifft2
from scipy.ndimage import uniform_filter
from scipy.signal import convolve2d

YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
SCHARR = np.outer([3, 10, 3], [1, 0, -1]) / 16


def log_gabor_filters(shape):
    """By orientation, then by wavelength. An odd side's frequencies reach ±0.5, as Kovesi's do."""
    v, u = np.meshgrid(*(fftfreq(n) * n / (n - n % 2) for n in shape), indexing="ij")
    radius, angle = np.hypot(u, v), np.arctan2(-v, u)
    low_pass = 1 / (1 + (radius / 0.45) ** 30)
    with np.errstate(divide="ignore"):
        octaves = np.log([radius * wavelength for wavelength in (6, 12, 24, 48)])
    rings = np.exp(-(octaves**2) / (2 * np.log(0.55) ** 2)) * low_pass
    for direction in np.arange(4) * np.pi / 4:
        apart = np.angle(np.exp(1j * (angle - direction)))
        yield rings * np.exp(-(apart**2) / (2 * (np.pi / 4 / 1.2) ** 2))


def phase_congruency(luma):
    energy, amplitude = 0, 0
    for filters in log_gabor_filters(luma.shape):
        responses = ifft2(fft2(luma) * filters)
        total = responses.sum(0)
        along_mean_phase = responses * total.conj() / (abs(total) + 1e-4)
        agreement = (along_mean_phase.real - abs(along_mean_phase.imag)).sum(0)
        # The finest scale is taken for noise, whose energy has a Rayleigh distribution.
        noise_power = np.median(abs(responses[0]) ** 2) / np.log(2) / (filters[0] ** 2).sum()
        tau = np.sqrt(noise_power * luma.size * (ifft2(filters).real.sum(0) ** 2).sum())
        threshold = tau * (np.sqrt(np.pi / 2) + 2 * np.sqrt(2 - np.pi / 2)) / 1.7
        energy += np.maximum(agreement - threshold, 0)
        amplitude += abs(responses).sum(0)
    return energy / amplitude


def plain_fsim(render, reference):
    step, features = max(1, int(min(render.shape[:2]) / 256 + 0.5)), []
    for rgb in (render, reference):
        means = uniform_filter(rgb @ YIQ.T, step, mode="constant", origin=step % 2 - 1, axes=(0, 1))
        y, i, q = means[::step, ::step].transpose(2, 0, 1)
        edges = np.hypot(*(convolve2d(y, kernel, "same") for kernel in (SCHARR, SCHARR.T)))
        features.append((phase_congruency(y), edges, i, q))
    phase, edges, i, q = (
        (2 * a * b + constant) / (a**2 + b**2 + constant)
        for a, b, constant in zip(*features, (0.85, 160, 200, 200), strict=True)
    )
    colour = ((i * q).astype(complex) ** 0.03).real
    return np.average(phase * edges * colour, weights=np.maximum(features[0][0], features[1][0]))
