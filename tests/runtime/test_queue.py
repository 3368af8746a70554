import threading

import pytest

from mlcore.runtime import queue
from mlcore.runtime.memory import budget, machine_bytes
from mlcore.runtime.progress import Cancelled, Monitor, checkpoint, step, track, watching
from mlcore.runtime.queue import JobQueue, QueueFull
from mlcore.runtime.threads import core_share, thread_map, thread_stream


def until(event):
    def work():
        while not event.wait(0.005):
            checkpoint()
        return "finished"

    return work


def test_nested_progress_fills_its_share():
    seen = []
    with watching(Monitor(on_change=lambda monitor: seen.append(monitor.fraction))), step(0.5, 1):
        for _ in track(range(2)):
            list(track(range(2)))
    assert sorted(set(seen)) == [0.5, 0.625, 0.75, 0.875, 1]


def test_cancelling_reaches_work_on_other_threads():
    monitor = Monitor()

    def work(i):
        monitor.stop.set()
        until(threading.Event())()

    with watching(monitor), pytest.raises(Cancelled):
        thread_map(work, range(4))
    assert thread_map(abs, [-1, 2, -3]) == [1, 2, 3]


def test_a_shared_job_stops_only_when_nobody_waits():
    jobs, never = JobQueue(), threading.Event()
    job = jobs.submit("key", until(never), "a")
    assert jobs.submit("key", until(never), "b") is job
    jobs.release(job, "a")
    assert not job.monitor.stop.is_set()
    jobs.release(job, "b")
    job.done.wait()
    assert (job.result, job.error) == (None, None)


def test_one_visitor_cannot_take_every_turn_and_the_queue_is_bounded(monkeypatch):
    monkeypatch.setattr(queue, "MAX_JOBS", 7)
    jobs, go = JobQueue(4), threading.Event()
    greedy = [jobs.submit(str(i), until(go), "a") for i in range(6)]
    other = jobs.submit("other", until(go), "b")
    assert [job.started for job in [*greedy, other]] == [True] * 3 + [False] * 3 + [True]
    with pytest.raises(QueueFull):
        jobs.submit("more", until(go), "c")
    go.set()
    assert all(job.done.wait() and job.result == "finished" for job in greedy)


def test_a_failure_is_kept_on_the_job():
    job = JobQueue().submit("key", lambda: 1 / 0, "a")
    job.done.wait()
    assert isinstance(job.error, ZeroDivisionError)


def test_a_stream_gives_results_as_they_finish():
    first_may_end = threading.Event()
    with core_share(2):
        stream = thread_stream(lambda work: work(), [until(first_may_end), lambda: "quick"])
        assert next(stream) == (1, "quick")
        first_may_end.set()
        assert list(stream) == [(0, "finished")]


def test_a_job_waits_for_memory_while_smaller_ones_pass():
    jobs, go, over_half = JobQueue(4), threading.Event(), budget.jobs // 2 + 1
    first, second, small = (
        jobs.submit(k, until(go), k, n) for k, n in zip("abc", [over_half, over_half, 1], strict=True)
    )
    assert (first.started, second.started, small.started) == (True, False, True)
    go.set()
    assert second.done.wait() and second.result == "finished"


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/outer/app", {"outer/memory.max": "123456", "outer/app/memory.max": "max"}),
        ("4:memory:/docker/1\n0::/", {"memory/memory.limit_in_bytes": "123456"}),
    ],
)
def test_the_budget_follows_a_container(tmp_path, membership, files):
    for name, text in ({"../../../proc/self/cgroup": membership} | files).items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    assert machine_bytes(tmp_path) == 123456
