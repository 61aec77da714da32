"""A run that an earlier release left half way goes on as it would have there."""

import shutil

import pandas as pd
import pytest

from tests import commands

HALF_WAY = commands.ROOT / "tests" / "stored" / "resumable" / "state_1.ckpt"
"""In its third epoch, with weight averaging and a patience of two."""


def test_state_1_ends_where_the_unbroken_run_did(plugin, image_study, tmp_path):
    shutil.copy(HALF_WAY, tmp_path / "last.ckpt")
    commands.train(
        f"resume={tmp_path}", f"data.labels={image_study}", "save_minutes=9", "trainer.max_epochs=4"
    )
    history = pd.read_csv(tmp_path / "history.csv")
    assert history["train_loss"].tolist() == pytest.approx(
        [0.54053, 0.44247, 0.38830, 0.30249], abs=1e-4
    )
    assert history["val_plcc"].tolist() == pytest.approx(
        [-0.97240, -0.96372, -0.94576, -0.91506], abs=1e-4
    )
