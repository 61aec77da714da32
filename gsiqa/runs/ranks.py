"""Start one process for each device of this node, all with the same plain configuration.

Lightning's own launcher runs the command line again in each, which under a sweep gives the ranks
different trials. Its DDP strategy takes over once the processes exist.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path

import torch
from torch.multiprocessing.spawn import ProcessException, start_processes

from gsiqa.runtime import distributed
from gsiqa.runtime.cluster import launched_by_cluster
from gsiqa.runtime.process import prepare_process
from gsiqa.runs.machine import Machine
from gsiqa.runs.request import Job
from gsiqa.runs.request import Request
from gsiqa.errors import GsiqaError
from gsiqa.io.files import write_text
from gsiqa.runtime.hardware import cores
from gsiqa.runtime.stop_signals import Stopped
from gsiqa.runtime.stop_signals import StopSignals


def launch(job: Job, request: Request) -> float | None:
    machine = Machine(request.config["trainer"])
    if launched_by_cluster() or machine.is_one_cpu:
        result = job(request)
        distributed.leave()
        return result
    trainer = machine.trainer()
    processes, nodes = trainer.num_devices, trainer.num_nodes
    if processes * nodes == 1:
        return job(request)
    if nodes > 1 and request.sweep:
        raise GsiqaError(
            "A sweep cannot start trials on other nodes by itself. Use "
            "hydra/launcher=submitit_slurm with its nodes and tasks_per_node."
        )
    if nodes > 1 and not {"MASTER_ADDR", "MASTER_PORT", "NODE_RANK"} <= os.environ.keys():
        raise GsiqaError(
            f"trainer.num_nodes={nodes} needs srun or torchrun, or the same command on each node "
            "with MASTER_ADDR, MASTER_PORT and NODE_RANK set."
        )
    with tempfile.TemporaryDirectory() as folder:
        return _spawn(
            job, request, processes, nodes, trainer.strategy.root_device.type, Path(folder)
        )


def _spawn(
    job: Job, request: Request, processes: int, nodes: int, device: str, mailbox: Path
) -> float | None:
    if multiprocessing.get_start_method(allow_none=True) == "loky":
        # Inside a joblib worker. The ranks would inherit a start method that they do not know.
        multiprocessing.set_start_method(None, force=True)
    method, signals = multiprocessing.get_start_method(), StopSignals()
    arguments = (job, request, processes, nodes, device, mailbox, method)
    ranks = start_processes(_rank, arguments, processes, join=False, start_method="spawn")
    signals.listen()
    try:
        while not ranks.join(timeout=0.2, grace_period=15):
            if signals.received:
                for process in ranks.processes:
                    process.terminate()
    except ProcessException as error:
        if (mailbox / "error").exists():
            raise GsiqaError((mailbox / "error").read_text()) from None
        if signals.received or getattr(error, "exit_code", 0) > 128:
            raise Stopped(128 + (signals.received or signal.SIGTERM)) from None
        raise
    finally:
        signals.restore()
    return float((mailbox / "result").read_text()) if (mailbox / "result").exists() else None


def _rank(
    local_rank: int,
    job: Job,
    request: Request,
    processes: int,
    nodes: int,
    device: str,
    mailbox: Path,
    start_method: str,
) -> None:
    prepare_process()
    # Loader workers start as they would have in the parent, and not by a slow spawn.
    multiprocessing.set_start_method(start_method, force=True)
    threads = max(1, cores() // processes)
    torch.set_num_threads(threads)
    os.environ.update(LOCAL_RANK=str(local_rank), OMP_NUM_THREADS=str(threads))
    if nodes == 1:
        # The ranks meet through a file and talk over loopback, so no port faces the network.
        loopback = "lo0" if sys.platform == "darwin" else "lo"
        os.environ.update(NODE_RANK="0", GLOO_SOCKET_IFNAME=loopback)
        os.environ.setdefault("NCCL_SOCKET_IFNAME", loopback)
        backend, meeting = "nccl" if device == "cuda" else "gloo", (mailbox / "store").as_uri()
        torch.distributed.init_process_group(
            backend, meeting, rank=local_rank, world_size=processes
        )
    try:
        result = job(request)
    except GsiqaError as error:
        write_text(mailbox / "error", str(error))
        sys.exit(1)
    if distributed.rank() == 0 and result is not None:
        write_text(mailbox / "result", repr(result))
    distributed.leave()
