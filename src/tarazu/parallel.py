"""Work that splits, run on this machine's threads, or on a dask cluster."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from operator import call
from typing import Any

from tarazu.errors import InputError
from tarazu.installed import require

PATIENCE_SECONDS = 10

_thread = threading.local()


@dataclass
class Cluster:
    """A dask scheduler, reached on first use: most stages have no work that splits."""

    address: str
    closing: ExitStack
    client: Any = None

    def connect(self) -> Any:
        """The dask client, once the scheduler has a worker."""
        if self.client:
            return self.client
        require("dask")
        import dask
        from distributed import Client

        # Jobs carry their data on purpose: see `run_jobs`.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
        try:
            self.client = self.closing.enter_context(Client(self.address, timeout=PATIENCE_SECONDS))
            self.client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No dask scheduler with a worker answers at {self.address}. Start `dask scheduler`"
                " and `dask worker`, correct compute.address, or use compute=local."
            ) from error
        return self.client


@contextmanager
def computing_on(address: str | None) -> Iterator[Cluster | None]:
    """Send the block's jobs to the dask scheduler at `address`, or with None keep them here."""
    with ExitStack() as closing:
        _thread.cluster = Cluster(address, closing) if address else None
        try:
            yield _thread.cluster
        finally:
            _thread.cluster = None


def run_jobs[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], description: str
) -> list[Result]:
    """Return `[work(job) for job in jobs]`, the same to the last bit wherever it runs.

    `work` and the jobs must pickle. Cut jobs by the data alone, never by the number of cores.
    """
    if len(jobs) < 2 or getattr(_thread, "in_job", False):
        return [work(job) for job in _while_wanted(jobs)]
    if cluster := getattr(_thread, "cluster", None):
        from joblib import Parallel, delayed, parallel_config

        with parallel_config(backend="dask", client=cluster.connect()):
            parallel = Parallel(n_jobs=-1, batch_size=1, return_as="generator")
            # joblib would move a large argument to one worker, and lose it if that worker died.
            results = parallel(delayed(partial(_run_on_worker, work, job))() for job in jobs)
            return list(progress(results, description, len(jobs)))
    return run_on_threads(partial(_run_job, work), jobs, description)


def run_on_threads[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], description: str = "Working"
) -> list[Result]:
    """`[work(job) for job in jobs]` on this machine. joblib's polling would add 10 ms a call."""
    with one_blas_thread(), _threads(_cores()) as pool:
        return list(progress(pool.map(work, jobs), description, len(jobs)))


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    abandoned = threading.Event()
    tell_thread = partial(setattr, _thread, "abandoned", abandoned)
    with ThreadPoolExecutor(count, initializer=tell_thread) as pool:
        try:
            yield pool
        finally:
            abandoned.set()  # or Ctrl-C would wait for the running jobs, which may take minutes


@contextmanager
def meanwhile[T](work: Callable[[], T], pays: bool = True) -> Iterator[Callable[[], T]]:
    """Start `work` on another thread, and give a function that waits for its result.

    Unless the thread `pays`, that function does the work itself.
    """
    if not pays or getattr(_thread, "in_job", False):
        yield work
        return
    with _threads(1) as pool:
        yield pool.submit(_run_job, call, work).result


@cache
def _cores() -> int:
    from joblib import cpu_count  # unlike the standard library's, it knows a container's quota

    return int(cpu_count())


def one_blas_thread() -> Any:
    """Limit BLAS to one thread at once. Used as a context manager, the limit is undone.

    On more threads BLAS sums in another order, and is slower at small products.
    """
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    """Finding them takes milliseconds, and NumPy's is the one that jobs use."""
    import numpy  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _run_on_worker[Job, Result](work: Callable[[Job], Result], job: Job) -> Result:
    one_blas_thread()  # for good, since the worker's other threads may be mid-job
    return _run_job(work, job)


def _run_job[Job, Result](work: Callable[[Job], Result], job: Job) -> Result:
    _thread.in_job = True
    try:
        return work(job)
    finally:
        _thread.in_job = False


def progress[T](steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """`steps`, with a progress bar on standard error if that is a terminal.

    In a job whose result is no longer wanted, the next step raises CancelledError.
    """
    if sys.stderr and sys.stderr.isatty():
        from tqdm import tqdm

        steps = tqdm(steps, desc=description, total=total, delay=1, leave=False)
    return _while_wanted(steps)


def _while_wanted[T](steps: Iterable[T]) -> Iterable[T]:
    return map(_if_wanted, steps) if hasattr(_thread, "abandoned") else steps


def _if_wanted[T](step: T) -> T:
    if _thread.abandoned.is_set():
        raise CancelledError
    return step
