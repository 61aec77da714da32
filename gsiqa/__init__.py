"""Quality models for 3D Gaussian Splatting."""

# Lazy, so that commands without a network never pay for torch.
lazy from gsiqa.api.scoring import as_loss, load, score
lazy from gsiqa.errors import GsiqaError
lazy from gsiqa.models.output import Output

__all__ = ["GsiqaError", "Output", "as_loss", "load", "score"]
