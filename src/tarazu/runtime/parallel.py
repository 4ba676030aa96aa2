"""Work that splits, run through joblib: on this machine's threads, or on a dask cluster."""

import threading
from collections.abc import Callable, Sequence

from tarazu.runtime.progress import progress

_thread = threading.local()


def run_jobs[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], description: str
) -> list[Result]:
    """Return `[work(job) for job in jobs]`, the same to the last bit wherever it runs.

    `work` and the jobs must pickle. Cut jobs by the data alone, never by the number of cores.
    """
    if len(jobs) < 2 or getattr(_thread, "in_job", False):
        return [work(job) for job in jobs]
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    # BLAS sums in another order on more threads, and a dask worker gives it one.
    with threadpool_limits(1):
        parallel = Parallel(n_jobs=-1, prefer="threads", batch_size=1, return_as="generator")
        results = parallel(delayed(_run_job)(work, job) for job in jobs)
        return list(progress(results, description, len(jobs)))


def _run_job[Job, Result](work: Callable[[Job], Result], job: Job) -> Result:
    _thread.in_job = True
    try:
        return work(job)
    finally:
        _thread.in_job = False
