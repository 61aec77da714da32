import gc
import os
import subprocess
import sys
from multiprocessing import forkserver
from unittest import mock

import pytest
import torch
from hypothesis import settings

from gsiqa.runs.ranks import PRELOADED
from tests import commands, studies

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["GSIQA_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    # One server for the session's workers, ranks and killed runs, so that each starts at once.
    preload = forkserver.set_forkserver_preload
    with mock.patch.object(forkserver, "set_forkserver_preload"):
        preload(["gsiqa.runtime.fork_server", "gsiqa.cli.entry", *PRELOADED])
        yield


@pytest.fixture(scope="session", autouse=True)
def no_download_by_default():
    """splatqa's backbone comes from the model hub. Its own tests give it a stand-in."""
    with mock.patch("gsiqa.scoring.score_table.DEFAULT_SCORERS", ("psnr", "ssim")):
        yield


@pytest.fixture(scope="module")
def blank_figures():
    """Drawing its report takes a third of a toy run. For modules that never look at one."""
    with mock.patch("gsiqa.report.document.as_svg", return_value=b"<svg/>"):
        yield


@pytest.fixture(scope="session")
def image_study(tmp_path_factory):
    return studies.write_image_study(tmp_path_factory.mktemp("images"))


@pytest.fixture(scope="session")
def video_study(tmp_path_factory):
    return studies.write_video_study(tmp_path_factory.mktemp("videos"))


def pytest_collection_finish():
    """Or every full collection, as between a sweep's trials, would walk all that was imported."""
    gc.freeze()


def pytest_sessionfinish():
    """Triton's bindings would list what stays frozen as leaks."""
    gc.unfreeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    """The documented example, installed as a user would, for this process and those it starts."""
    target = tmp_path_factory.mktemp("site")
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", *install, target, commands.PLUGIN], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(target)
        patch.setenv("PYTHONPATH", os.pathsep.join([str(target), str(commands.ROOT)]))
        yield ["--config-dir", commands.PLUGIN / "conf", "model=tiny_cnn"]


@pytest.fixture(scope="session")
def toy(plugin, image_study):
    """The arguments of a run that takes a second or two."""
    return [*plugin, "data=table", f"data.labels={image_study}", *commands.EXACT]


@pytest.fixture(scope="session")
def toy_run(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy") / "run"
    commands.train(*toy, f"output_dir={folder}")
    return folder
