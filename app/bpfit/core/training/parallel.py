"""Many runs at once. Threads are enough, since the kernels release the GIL."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import TypeVar

from bpfit.core.errors import Cancelled

Job = TypeVar("Job")
Result = TypeVar("Result")
Pulse = Callable[[], None]
"""Called often during long work. It raises Cancelled to end it."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def as_finished(
    work: Callable[[Job, Pulse], Result], jobs: Sequence[Job], pulse: Pulse
) -> Iterator[tuple[int, Result]]:
    """Each job's index and result. `pulse` runs on the caller's thread; if it raises, all the jobs stop."""
    stopping = threading.Event()

    def check() -> None:
        if stopping.is_set():
            raise Cancelled

    pool = ThreadPoolExecutor(cores())
    try:
        futures = {pool.submit(work, job, check): index for index, job in enumerate(jobs)}
        while futures:
            for future in wait(list(futures)[: 4 * cores()], timeout=0.03, return_when=FIRST_COMPLETED).done:
                yield futures.pop(future), future.result()
            pulse()
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)


def for_each(work: Callable[[Job], None], jobs: Sequence[Job]) -> None:
    """For jobs of a few milliseconds. The caller's thread takes a share, so two cores need one new thread."""
    count = min(cores(), len(jobs))

    def do_share(first: int) -> None:
        for job in jobs[first::count]:
            work(job)

    with ThreadPoolExecutor(max(count - 1, 1)) as pool:
        others = [pool.submit(do_share, first) for first in range(1, count)]
        do_share(0)
        for other in others:
            other.result()
