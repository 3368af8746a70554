import os
import subprocess
import sys

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from mlcore.analysis.chains.methods import BY_KEY
from mlcore.analysis.cluster import on_cluster, run_remotely
from mlcore.analysis.problem import flat_problem
from mlcore.analysis.study import run_study
from mlcore.data.errors import DataError
from mlcore.export.saved import save
from mlcore.runtime.cache import forget
from mlcore.runtime.paths import app_folder
from mlcore.runtime.progress import Monitor, watching
from tests.export.examples import upload


@pytest.fixture
def cluster():
    """A client of a scheduler, and its two worker processes by address, all on loopback."""
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **loopback) as scheduler, Client(scheduler) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address, "--nthreads=1"]
        command += ["--no-nanny", "--no-dashboard", "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
        # By default the survivor would try for 30 s to fetch data from the dead worker.
        impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
        workers = [subprocess.Popen(command, cwd=app_folder(), env=impatient) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield (
                client,
                {address: next(w for w in workers if w.pid == pid) for address, pid in client.run(os.getpid).items()},
            )
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed_midway(cluster):
    (client, workers), work, killed_at = cluster, upload(), []
    problems = [flat_problem(work.dataset, work.analysis.changed("evaluation.folds", 10))]
    methods = [BY_KEY[key].under(work.analysis) for key in ("ncc", "ensemble", "br", "search")]
    expected = run_study(problems, methods).complete().cells
    forget()

    def kill_a_busy_worker(monitor):
        busy = [address for address, tasks in client.processing().items() if tasks]
        if monitor.partial is not None and busy and not killed_at:
            killed_at.append(len(monitor.partial.cells))
            workers[busy[0]].kill()

    with on_cluster(client.scheduler.address), watching(Monitor(on_change=kill_a_busy_worker)):
        found = run_study(problems, methods).complete().cells
    assert 0 < killed_at[0] < len(found) and len(client.nthreads()) == 1
    pd.testing.assert_frame_equal(found.drop(columns="seconds"), expected.drop(columns="seconds"), atol=1e-9)


def test_with_no_worker_it_says_so_and_gives_up(monkeypatch, caplog):
    monkeypatch.setattr("mlcore.analysis.cluster.NO_WORKER_SECONDS", 1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as scheduler,
        on_cluster(scheduler.scheduler_address),
        pytest.raises(DataError, match="no worker for 1 s"),
    ):
        list(run_remotely(abs, [(-1,)]))
    assert "Waiting up to 1 s" in caplog.text


def test_an_address_that_is_none_is_refused():
    with pytest.raises(DataError, match="No Dask scheduler"), on_cluster("nonsense://"):
        pass


def test_the_command_line_reaches_a_cluster_from_a_process_with_no_other_client(cluster, tmp_path):
    client, work = cluster[0], upload()
    work.analysis = work.analysis.changed("export.parts", ("benchmark",)).changed("benchmark.methods", ("br", "ncc"))
    work.analysis = work.analysis.changed("benchmark.datasets", ("planted_chain",))
    (tmp_path / "a.labelweave").write_bytes(save(work, {}))
    command = [
        "-m",
        "mlcore.cli",
        "run",
        tmp_path / "a.labelweave",
        "--out",
        tmp_path,
        "--dask",
        client.scheduler.address,
    ]
    subprocess.run([sys.executable, *command], cwd=app_folder(), check=True)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 10
