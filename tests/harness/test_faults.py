"""Runs that go wrong, on the real engines."""

import os
import random
import resource
import signal
import time

import psutil
import pytest

import workbench
from tests.support import cli, draw_hashes, is_running, results, stan_processes, start, summary, wait_for

TEXTBOOKS = ["--only", "jags/textbook", "--only", "stan/textbook"]
LONG = ["run", "seeds", *TEXTBOOKS, "--replicates", "2", "--chains", "2", "--warmup", "10000", "--draws", "200"]
KILLS = int(os.environ.get("WORKBENCH_TEST_KILLS", "4"))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    assert cli(*LONG, "--out", folder).returncode == 0
    return draw_hashes(folder, "seeds")


def saved_chains(folder):
    return list(folder.glob(".workbench/chains/*/*/*.npz"))


def kill(run):
    """kill -9 the driver alone, and see everything below it end."""
    try:
        children = psutil.Process(run.pid).children(recursive=True)
    except psutil.NoSuchProcess:
        children = []
    run.kill()
    run.communicate(timeout=30)
    assert wait_for(lambda: not any(map(is_running, children)), 20)


def test_kill_9_keeps_finished_chains_and_the_report_says_what_is_missing(tmp_path, undisturbed):
    run = start(*LONG, "--out", tmp_path, "--jobs", "1")
    wait_for(lambda: len(saved_chains(tmp_path)) >= 2)
    run.send_signal(signal.SIGSTOP)  # or it might finish while its rival starts
    assert "Another run" in cli(*LONG, "--out", tmp_path).stderr
    kill(run)
    kept = {run.key: run.timing for each in results(tmp_path, "seeds").programs.values() for run in each.runs}
    assert 2 <= len(kept) < 8
    assert cli("report", tmp_path).returncode == 3
    assert "was killed" in (tmp_path / "index.html").read_text()

    assert cli(*LONG, "--out", tmp_path).returncode == 0
    assert draw_hashes(tmp_path, "seeds") == undisturbed
    after = {run.key: run.timing for each in results(tmp_path, "seeds").programs.values() for run in each.runs}
    assert kept.items() <= after.items()


@pytest.mark.slow
def test_a_run_killed_at_random_moments_ends_with_the_same_draws(tmp_path):
    command = ["run", "seeds", *TEXTBOOKS, "--replicates", KILLS, "--warmup", "6000", "--draws", "200", "--out"]
    assert cli(*command, tmp_path / "whole").returncode == 0
    rng, folder = random.Random(3), tmp_path / "killed"
    for _ in range(KILLS):
        before = len(saved_chains(folder))
        run = start(*command, folder)
        if rng.random() < 0.75:  # most kills fall among the chains, the others while the run sets up
            wait_for(lambda run=run, before=before: len(saved_chains(folder)) > before or run.poll() is not None)
        time.sleep(rng.uniform(0, 1))
        kill(run)
    assert cli(*command, folder).returncode == 0
    assert draw_hashes(folder, "seeds") == draw_hashes(tmp_path / "whole", "seeds")


@pytest.mark.parametrize(
    ("victim", "number", "cause"),
    [
        (lambda stan: stan, signal.SIGSEGV, "Segmentation fault"),
        (lambda stan: stan.parent(), signal.SIGKILL, "out of memory"),
    ],
    ids=["engine", "worker"],
)
def test_a_dying_process_loses_one_chain(tmp_path, undisturbed, victim, number, cause):
    run = start(*LONG, "--out", tmp_path)
    stan = wait_for(lambda: stan_processes(run.pid))[0]
    victim(stan).send_signal(number)
    run.communicate(timeout=300)
    assert (run.returncode, is_running(stan)) == (3, False)
    (failure,) = summary(tmp_path, "seeds")["programs"]["stan/textbook"]["failures"]
    assert cause in failure["message"] and cause in (tmp_path / "index.html").read_text()
    survivors = draw_hashes(tmp_path, "seeds")
    assert len(survivors) == 7 and survivors.items() <= undisturbed.items()


def test_a_chain_past_its_time_limit_is_lost_alone(tmp_path):
    (tmp_path / "slow.bug").write_text("model { for (i in 1:20000) { y[i] ~ dt(mu, 1, 3) }\n mu ~ dnorm(0, 1) }")
    (tmp_path / "fast.bug").write_text("model { m <- mean(y)\n mu ~ dnorm(m, 1) }")
    report = workbench.run(
        *tmp_path.glob("*.bug"), data={"y": [0.5] * 20000}, out=tmp_path / "out", monitor="mu",
        replicates=1, chains=1, warmup=100_000, draws=100, time_limit=2,
    )  # fmt: skip
    (programs,) = (model["programs"] for model in report.summary["models"].values())
    assert programs["jags/fast"]["chains"] == 1
    assert "time limit" in programs["jags/slow"]["failures"][0]["message"]


def test_a_full_disk_stops_the_run_and_keeps_its_chains(tmp_path):
    def little_room():  # for each chain's file, but not for the file that joins them
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    command = [
        "run",
        "beta_binomial",
        "--only",
        "jags/textbook",
        "--replicates",
        "2",
        "--draws",
        "20000",
        "--out",
        tmp_path,
    ]
    done = cli(*command, preexec_fn=little_room)
    assert (done.returncode, "is full" in done.stderr) == (2, True)
    kept = [run.timing for run in results(tmp_path, "beta_binomial").programs["jags/textbook"].runs]
    assert len(kept) == 8
    assert cli(*command).returncode == 0
    assert [run.timing for run in results(tmp_path, "beta_binomial").programs["jags/textbook"].runs] == kept


def test_a_request_too_large_for_memory_is_refused_before_sampling(tmp_path):
    done = cli("run", "seeds", "--only", "jags/textbook", "--draws", "1000000000", "--out", tmp_path)
    assert (done.returncode, "GiB" in done.stderr, saved_chains(tmp_path)) == (2, True, [])
