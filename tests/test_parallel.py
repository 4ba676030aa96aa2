import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from importlib.util import find_spec

import numpy as np
import pytest

from tarazu import parallel
from tarazu.errors import InputError
from tarazu.parallel import computing_on, meanwhile, progress, run_jobs

needs_dask = pytest.mark.skipif(not find_spec("distributed"), reason="needs `make extras`")


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path):
    """The address of a real `dask scheduler` with two `dask worker` processes, on loopback."""
    from distributed import Client

    address, dask = free_address(), [sys.executable, "-m", "dask"]
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    commands = [[*dask, "scheduler", "--host", address, *quiet], worker + quiet, worker + quiet]
    processes = [subprocess.Popen(c, cwd=tmp_path, stderr=subprocess.DEVNULL) for c in commands]
    try:
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_results_keep_the_order_of_jobs_and_jobs_may_nest():
    def row(n):
        time.sleep(0.01 * (3 - n))
        return run_jobs(lambda m: n * m, range(3), "inner")

    assert run_jobs(row, range(3), "outer") == [[0, 0, 0], [0, 1, 2], [0, 2, 4]]


def test_ctrl_c_does_not_wait_for_the_running_jobs():
    finished = []

    def encode(job):
        for step in progress(range(500), "Encoding"):
            time.sleep(0.01)
            if (job, step) == (0, 20):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        finished.append(job)

    # A process that a shell started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run_jobs(encode, range(2), "Predicting")
    signal.signal(signal.SIGINT, before)
    assert not finished


def test_work_done_meanwhile_stops_at_its_next_job_once_nobody_waits():
    done = []

    def jobs():
        return run_jobs(lambda job: done.append(time.sleep(0.01)), range(500), "Fitting")

    with pytest.raises(ZeroDivisionError), meanwhile(jobs):
        divmod(1, 0)
    assert len(done) < 500


@needs_dask
def test_a_worker_killed_mid_run_loses_nothing(cluster, tmp_path):
    killed = tmp_path / "killed"

    def square(job):
        n = int(job[0])
        if n == 5 and not killed.exists():
            killed.write_text(str(os.getpid()))
            os.kill(os.getpid(), 9)
        return n * n, os.getpid()

    jobs = [np.full(10_000, n) for n in range(12)]
    with computing_on(cluster):
        squares, processes = zip(*run_jobs(square, jobs, "Squaring"), strict=True)
    assert squares == tuple(n * n for n in range(12))
    assert processes[5] != int(killed.read_text())
    assert os.getpid() not in processes


@needs_dask
def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE_SECONDS", 1)
    address = free_address()
    with pytest.raises(InputError, match=address), computing_on(address):
        run_jobs(abs, [1, 2], "Nothing")


@needs_dask
@pytest.mark.pipeline
def test_a_cluster_gives_the_same_bytes_and_makes_no_stage_stale(
    cluster, study, sample, repository
):
    # Large enough for every kind of work to be cut into several jobs.
    draw = random.Random(0)
    rows = [
        {"text": " ".join(other["body"] for other in [row] * 3 + draw.sample(sample, 25))}
        | {"label": row["newsPath"]}
        for row in sample * 3
    ]
    (study.path / "data/raw/corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    shutil.copy(repository / "conf/classifiers/stack.yaml", study.path / "conf/classifiers")
    (study.path / "conf/classifiers/own_logistic.yaml").unlink()
    study.edit("conf/config.yaml", "corpus: sample", "corpus: file")
    study.run("tarazu", "compose")
    study.repro("select")
    local_lock = (study.path / "dvc.lock").read_text().partition("  table:\n    cmd")[2]
    local_labels = study.run("tarazu", "predict", "data/raw/corpus.jsonl").stdout

    study.edit("conf/config.yaml", "compute: local", "compute: dask")
    study.edit("conf/compute/dask.yaml", "tcp://127.0.0.1:8786", cluster)
    assert study.repro("select") == ["config"]
    assert "classify@stack" in study.repro("--force", "select")
    assert (
        (study.path / "dvc.lock").read_text().partition("  table:\n    cmd")[2] == local_lock != ""
    )
    remote = study.run("tarazu", "predict", "data/raw/corpus.jsonl", "--scheduler", cluster)
    assert remote.stdout == local_labels

    from distributed import Client

    with Client(cluster) as client:
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2
    assert min(done.values()) > 0
