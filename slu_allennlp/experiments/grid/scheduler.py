"""Running what is unfinished, several runs at once, so that no run's failure harms another."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from filelock import Timeout
from joblib import cpu_count

from slu_allennlp.experiments.grid.runs import Run

# Imported once, by the server that every run is forked from. Optimizers import `_dynamo`.
_PRELOADED = [f"{__package__}.worker", "torch._dynamo"]
_ERROR_FILE = "error.txt"
_TAKEN = os.EX_TEMPFAIL  # The status of a process that another command beat to its run.


class _Job(NamedTuple):
    run: Run
    process: BaseProcess
    started: float


def execute(runs: Sequence[Run], jobs: int | None, packages: Sequence[str]) -> list[Run]:
    """Reports progress on standard error, and returns the runs that failed."""
    distinct = {run.test_file: run for run in runs}.values()
    pending = [run for run in distinct if not run.finished]
    _say(f"{len(distinct)} runs: {len(distinct) - len(pending)} finished, {len(pending)} to do")
    failed = []
    for count, (run, seconds, error) in enumerate(_results(pending, jobs, packages), start=1):
        outcome = f"FAILED: {error} (see {run.log})" if error else f"done in {seconds:.0f} s"
        _say(f"[{count}/{len(pending)}] {run.label}: {outcome}")
        if error:
            failed.append(run)
    return failed


def visible_gpus() -> list[str]:
    """Found without torch: a process that has touched CUDA cannot be forked."""
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in chosen.replace(" ", "").split(",") if gpu not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True)
    return [] if listing.returncode else listing.stdout.split()


def _results(
    runs: Sequence[Run], jobs: int | None, packages: Sequence[str]
) -> Iterator[tuple[Run, float, str | None]]:
    gpus, cores = visible_gpus(), cpu_count()
    jobs = jobs or len(gpus) or cores
    # Libraries read these as they load, which is when the fork server starts.
    os.environ.setdefault("OMP_NUM_THREADS", str(max(cores // jobs, 1)))
    os.environ.setdefault("RAYON_NUM_THREADS", os.environ["OMP_NUM_THREADS"])
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)

    pending, waiting = list(runs), False
    running: dict[int, _Job] = {}  # By seat, which decides the GPU.
    try:
        while pending or running:
            for seat in (seat for seat in range(min(jobs, len(runs))) if seat not in running):
                taken = {job.run.folder for job in running.values()}
                run = next((r for r in pending if r.folder not in taken and _is_free(r)), None)
                if run is None:
                    break
                pending.remove(run)
                gpu = gpus[seat % len(gpus)] if gpus else None
                process = context.Process(target=_work, args=(run, gpu, packages))
                process.start()
                running[seat] = _Job(run, process, time.monotonic())
            if not running and not waiting:
                _say("waiting for runs that another command is training")
            waiting = not running
            wait([job.process.sentinel for job in running.values()], timeout=1)
            for seat, job in list(running.items()):
                if not job.process.is_alive():
                    del running[seat]
                    if job.process.exitcode == _TAKEN:
                        pending.append(job.run)
                    else:
                        yield job.run, time.monotonic() - job.started, _error(job)
    finally:
        for job in running.values():
            job.process.kill()


def _is_free(run: Run) -> bool:
    try:
        with run.lock().acquire(blocking=False):
            return True
    except Timeout:
        return False


def _error(job: _Job) -> str | None:
    code, message = job.process.exitcode or 0, job.run.folder / _ERROR_FILE
    if job.run.finished:
        return None
    if code < 0:
        hint = "; if memory ran out, lower --jobs" if -code == signal.SIGKILL else ""
        return f"ended by signal {-code}{hint}"
    return message.read_text() if message.exists() else f"ended with status {code}"


def _work(run: Run, gpu: str | None, packages: Sequence[str]) -> None:
    """The whole life of a run's process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to handle.
    threading.Thread(target=_end_with_command, daemon=True).start()
    # The fork is over, and this check would call a GPU with too old a driver available.
    os.environ.pop("PYTORCH_NVML_BASED_CUDA_CHECK", None)
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    try:
        held = run.lock().acquire(blocking=False)
    except Timeout:
        sys.exit(_TAKEN)
    with held, run.log.open("a") as log:
        if run.finished:
            return
        _say(f"started {run.label}: {run.log}")
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
        (run.folder / _ERROR_FILE).unlink(missing_ok=True)
        try:
            from slu_allennlp.experiments.grid.worker import complete

            complete(run, packages)
        except Exception as error:
            traceback.print_exc()
            summary = f"{type(error).__name__}: {error}".splitlines()[0]
            (run.folder / _ERROR_FILE).write_text(summary, errors="replace")
            sys.exit(1)


def _end_with_command() -> None:
    """Otherwise a killed command would leave its runs training."""
    if command := multiprocessing.parent_process():
        command.join()
        os._exit(1)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
