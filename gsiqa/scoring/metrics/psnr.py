"""Peak signal-to-noise ratio."""

from gsiqa.scoring.metrics.base import Metric, Picture, Scores


class Psnr(Metric):
    """Identical pictures give 100 dB, so that one of them cannot make a mean infinite."""

    perfect = 100.0

    def forward(self, render: Picture, reference: Picture) -> Scores:
        error = (render.rgb - reference.rgb).square_().mean((1, 2, 3))
        return -10 * error.clamp_min(10 ** (-self.perfect / 10)).log10()
