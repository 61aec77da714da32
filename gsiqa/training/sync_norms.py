"""`trainer.sync_batchnorm=true`, for networks with timm's layers too."""

from pytorch_lightning.plugins import TorchSyncBatchNorm
from timm.layers import convert_sync_batchnorm
from torch import nn


class SyncNorms(TorchSyncBatchNorm):
    """timm's norms hold their activation, which torch's conversion and Lightning's undoing drop."""

    def apply(self, model: nn.Module) -> nn.Module:
        return convert_sync_batchnorm(model)

    def revert(self, model: nn.Module) -> nn.Module:
        # Outside training a SyncBatchNorm is a plain one, with the same weights' names.
        return model
