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

lazy import cloudpickle
lazy import torch
lazy from torch.multiprocessing.spawn import ProcessException, start_processes

from gsiqa.errors import GsiqaError
from gsiqa.io.files import write_text
from gsiqa.runs.preflight import preflight
from gsiqa.runs.request import Job, Request
from gsiqa.runtime.cluster import launched_by_cluster
from gsiqa.runtime.process import borrowed_torch, prepare_process
from gsiqa.runtime.stop_signals import Stopped, StopSignals
lazy from gsiqa import registry
lazy from gsiqa.runs.machine import Machine
lazy from gsiqa.runtime import distributed
lazy from gsiqa.runtime.hardware import cores, freed_memory_kept, keep_freed_memory
lazy from gsiqa.runtime.workers import START_METHOD, start_fork_server, when

PRELOADED = ("gsiqa.runs.experiment", "gsiqa.runs.eval_job", "timm", "torch._dynamo")
LOOPBACK = {"darwin": "lo0", "win32": "Loopback Pseudo-Interface 1"}


def launch(job: Job, request: Request) -> Path:
    preflight(request.config)
    registry.import_plugins(request.config["plugins"])
    with borrowed_torch(), freed_memory_kept():
        return _launch(job, request)


def _launch(job: Job, request: Request) -> Path:
    machine = Machine(request.config["trainer"])
    if launched_by_cluster() or machine.is_one_cpu:
        result = job(request)
        distributed.leave()
        return result
    if machine.may_need_ranks:
        start_fork_server(*PRELOADED)  # which imports Lightning while this process does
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
) -> Path:
    # By value, since a notebook's networks and callbacks cannot be imported.
    registered = {kind: each.registered for kind, each in registry.KINDS.items()}
    work = cloudpickle.dumps((job, request, registered, dict(os.environ)))
    arguments, signals = (work, processes, nodes, device, mailbox), StopSignals()
    ranks = start_processes(_rank, arguments, processes, join=False, start_method=START_METHOD)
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
    return Path(os.fsdecode((mailbox / "folder").read_bytes()))


def _rank(
    local_rank: int, work: bytes, processes: int, nodes: int, device: str, mailbox: Path
) -> None:
    job, request, registered, environment = cloudpickle.loads(work)
    # The fork server's own dates from its start.
    os.environ.clear()
    os.environ.update(environment)
    # Without its launcher, a rank saves and stops.
    launcher = multiprocessing.parent_process()
    assert launcher is not None
    when(launcher.join, lambda: os.kill(os.getpid(), signal.SIGTERM))
    prepare_process()
    keep_freed_memory()
    threads = max(1, cores() // processes)
    torch.set_num_threads(threads)
    os.environ.update(LOCAL_RANK=str(local_rank), OMP_NUM_THREADS=str(threads))
    for kind, components in registered.items():
        registry.KINDS[kind].registered |= components
    if nodes == 1:
        # The ranks meet through a file and talk over loopback, so no port faces the network.
        loopback = LOOPBACK.get(sys.platform, "lo")
        os.environ.update(NODE_RANK="0", GLOO_SOCKET_IFNAME=loopback)
        os.environ.setdefault("NCCL_SOCKET_IFNAME", loopback)
        backend, meeting = "nccl" if device == "cuda" else "gloo", (mailbox / "store").as_uri()
        torch.distributed.init_process_group(
            backend, meeting, rank=local_rank, world_size=processes
        )
    try:
        with borrowed_torch():
            folder = job(request)
    except GsiqaError as error:
        write_text(mailbox / "error", str(error))
        sys.exit(1)
    if local_rank == 0:
        (mailbox / "folder").write_bytes(os.fsencode(folder))
    distributed.leave()
