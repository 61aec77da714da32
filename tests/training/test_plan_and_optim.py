import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytorch_lightning import LightningModule, Trainer
from torch import nn

from gsiqa.runs import config
from gsiqa.training.callbacks import weight_averaging
from gsiqa.training.optim import Optim
from gsiqa.training.plan import MIXING_ROWS, Plan


@given(st.integers(4, 60), st.integers(1, 16), st.integers(1, 5), st.integers(1, 4))
def test_ranks_take_equal_steps_and_never_the_same_sample(rows, batch_size, repeats, ranks):
    plan = Plan.fitting(rows, batch_size, repeats, 0, ranks, seed=0)
    samples = np.stack([plan.epoch(3, rank) for rank in range(ranks)]).reshape(-1, 2)
    assert len(np.unique(samples, axis=0)) == len(samples) > 0
    assert rows * repeats - len(samples) < ranks * (plan.batch_size + repeats)


def test_batches_mix_many_images_while_few_wait_in_memory():
    rows = Plan.fitting(2000, 96, 25, 0, 1, seed=0).epoch(0, 0)[..., 0]
    assert np.median([len(set(batch)) for batch in rows]) > 60
    middle = len(rows) // 2
    assert len(set(rows[:middle].ravel()) & set(rows[middle:].ravel())) <= MIXING_ROWS


class Toy(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Linear(1, 1), nn.Linear(1, 1))

    def at_backbone_rate(self):
        return [self[0]]


def rates(model, epochs, steps_per_epoch):
    optim = Optim(**config.given(config.compose_recipe(model)["optim"]))
    optimizer, schedule = optim.build(Toy(), steps_per_epoch, epochs * steps_per_epoch)
    found = []
    for _ in range(epochs * steps_per_epoch):
        found.append(schedule.get_last_lr())
        optimizer.step()
        schedule.step()
    return np.array(found)


def test_hyperiqas_generator_has_the_intended_rates_in_every_epoch():
    generator, backbone = rates("hyperiqa", 16, 1).T
    assert generator == pytest.approx([2e-4] * 7 + [2e-5] * 3 + [2e-6] * 3 + [2e-7] * 3)
    assert backbone == pytest.approx([2e-5] * 16)


def test_fastvqa_warms_up_then_falls_to_nothing():
    head, backbone = rates("fastvqa", 30, 10).T
    assert head[:25] == pytest.approx(np.arange(1, 26) / 25 * 1e-3)
    assert head[25:] == pytest.approx(1e-3 * np.cos(np.arange(275) / 275 * np.pi / 2) ** 2)
    assert backbone == pytest.approx(head / 10)


def test_a_short_run_leaves_nothing_of_the_starting_weights_in_the_average():
    class Dropping(LightningModule):
        """Its weight is 1 after the first step, and 0 after every other."""

        def __init__(self):
            super().__init__()
            self.weight = nn.Parameter(torch.ones(()))

        def training_step(self, batch):
            self.weight.data.fill_(self.global_step == 0)
            return 0 * self.weight

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters())

    module, averaging = Dropping(), weight_averaging(0.999, torch.device("cpu"))
    Trainer(accelerator="cpu", max_epochs=1, barebones=True, callbacks=averaging).fit(
        module, range(8)
    )
    assert module.weight.item() == pytest.approx(math.prod(n / (n + 9) for n in range(2, 9)))
