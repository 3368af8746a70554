"""One bounded queue of background jobs, shared fairly among visitors and held to the memory budget."""

import logging
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mlcore.runtime.memory import budget
from mlcore.runtime.progress import Cancelled, Monitor, watching
from mlcore.runtime.threads import all_cores, core_share

RUNNING_PER_VISITOR = 3
MAX_JOBS = 256


class QueueFull(RuntimeError):
    """Too much work is waiting."""


@dataclass(eq=False)
class Job:
    """A computation, with the visitors who wait for it. It ends with a `result` or an `error`, or is cancelled.

    needs: the bytes that it is expected to take at its peak.
    """

    key: str
    work: Callable[[], Any] | None
    visitor: str
    needs: int = 0
    waiting: Counter[str] = field(default_factory=Counter)
    monitor: Monitor = field(default_factory=Monitor)
    started: bool = False
    done: threading.Event = field(default_factory=threading.Event)
    result: Any = None
    error: Exception | None = None


class JobQueue:
    """Runs a few jobs at a time. Equal keys share one job, which stops when nobody waits for it any more."""

    def __init__(self, most_running: int | None = None) -> None:
        self._most_running = most_running or 2 * all_cores() + 2
        self._jobs: list[Job] = []
        self._guard = threading.Lock()

    def submit(self, key: str, work: Callable[[], Any], visitor: str, needs: int = 0) -> Job:
        """The job waits until running jobs leave it `needs` bytes. One that needs more than all runs alone."""
        with self._guard:
            job = next((job for job in self._jobs if job.key == key and not job.monitor.stop.is_set()), None)
            if job is None:
                if len(self._jobs) >= MAX_JOBS:
                    raise QueueFull("The server is busy. Try again in a minute.")
                self._jobs.append(job := Job(key, work, visitor, min(needs, budget.jobs)))
            job.waiting[visitor] += 1
            self._start_next()
            return job

    def release(self, job: Job, visitor: str) -> None:
        """This visitor no longer waits for `job`."""
        with self._guard:
            job.waiting -= Counter([visitor])
            if job.waiting or job not in self._jobs:
                return
            job.monitor.stop.set()
            if not job.started:
                self._jobs.remove(job)
                job.done.set()

    def _start_next(self) -> None:
        while True:
            running = Counter(job.visitor for job in self._jobs if job.started)
            free = budget.jobs - sum(job.needs for job in self._jobs if job.started)
            fitting = [job for job in self._jobs if not job.started and job.needs <= free]
            ready = [job for job in fitting if running[job.visitor] < RUNNING_PER_VISITOR]
            if not ready or running.total() >= self._most_running:
                return
            job = min(ready, key=lambda job: running[job.visitor])
            job.started = True
            share = all_cores() // len({*running, job.visitor})
            threading.Thread(target=self._run, args=(job, share), daemon=True).start()

    def _run(self, job: Job, share: int) -> None:
        work, job.work = job.work, None  # a finished job must not keep its arguments alive
        try:
            with watching(job.monitor), core_share(share):
                job.result = work() if work else None
        except Cancelled:
            pass
        except Exception as error:
            # A ValueError subclass is a refusal that explains itself; anything else is a fault.
            if type(error) is ValueError or not isinstance(error, ValueError):
                logging.getLogger(__name__).exception("A job failed")
            job.error = error.with_traceback(None)
        finally:
            with self._guard:
                self._jobs.remove(job)
                job.done.set()
                self._start_next()
