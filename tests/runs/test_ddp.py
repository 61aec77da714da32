"""Two real processes."""

import json
import os

import pandas as pd
import pytest
import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

from gsiqa.models.output import Output
from gsiqa.runtime import distributed
from gsiqa.runtime.workers import START_METHOD
from gsiqa.training.losses import CorrelationRank
from tests import commands

pytestmark = pytest.mark.usefixtures("blank_figures")


def problem():
    torch.manual_seed(0)
    return torch.nn.Linear(5, 1), torch.randn(8, 5), torch.randn(8)


def one_rank_of_two(rank, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", (folder / "store").as_uri(), rank=rank, world_size=2)
    network, inputs, target = problem()
    parallel = DistributedDataParallel(network)
    scores = distributed.global_batch(parallel(inputs.chunk(2)[rank]).squeeze(1))
    CorrelationRank()(Output(scores), distributed.global_batch(target.chunk(2)[rank])).backward()
    torch.save(network.weight.grad, folder / f"{rank}.pt")
    handled = distributed.in_shares(lambda share: [[item, rank] for item in share], range(5))
    (folder / f"{rank}.json").write_text(json.dumps(handled))
    del parallel, scores
    distributed.leave()


def test_the_correlation_loss_has_the_gradient_of_the_joined_batch(tmp_path):
    torch.multiprocessing.start_processes(
        one_rank_of_two, (tmp_path,), 2, start_method=START_METHOD
    )
    network, inputs, target = problem()
    CorrelationRank()(Output(network(inputs).squeeze(1)), target).backward()
    for rank in range(2):
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), network.weight.grad)
        assert json.loads((tmp_path / f"{rank}.json").read_text()) == [[i, i % 2] for i in range(5)]


def test_evaluation_of_an_odd_number_of_rows_equals_one_process(toy_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands.evaluate(f"checkpoint={toy_run / 'best.ckpt'}", "trainer=ddp_cpu")
    (folder,) = (tmp_path / "runs").iterdir()
    assert len(commands.predictions(folder)) == 9
    pd.testing.assert_frame_equal(
        commands.predictions(folder), commands.predictions(toy_run), rtol=1e-6
    )


@pytest.mark.parametrize("trainer", ["ddp_cpu", pytest.param("ddp", marks=pytest.mark.gpu)])
def test_two_ranks_train_dover_as_one_process_does(video_study, tmp_path, trainer):
    if trainer == "ddp" and torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    # Without dropout, and with every row in the one batch, the number of ranks cannot matter.
    arguments = [
        *commands.tiny("dover"),
        "network.dropout=0",
        "network.technical_depths=[1]",
    ]
    ranks = [f"trainer={trainer}", f"trainer.accelerator={'gpu' if trainer == 'ddp' else 'cpu'}"]
    commands.train(*arguments, *commands.on_table(video_study, tmp_path / "one"))
    commands.train(*arguments, *commands.on_table(video_study, tmp_path / "two"), *ranks)
    one, two = (pd.read_csv(tmp_path / name / "history.csv") for name in ("one", "two"))
    pd.testing.assert_frame_equal(one, two, atol=2e-3)
    pd.testing.assert_frame_equal(
        *(commands.predictions(tmp_path / n) for n in ("one", "two")), atol=0.1
    )


def test_bad_input_on_the_ranks_is_one_message(toy, tmp_path):
    with pytest.raises(SystemExit, match=r"loss is (nan|inf) at epoch 1"):
        commands.train(*toy, "trainer=ddp_cpu", "optim.lr=1e30", f"output_dir={tmp_path}")
