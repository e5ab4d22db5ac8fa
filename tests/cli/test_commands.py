import json
import os
import shutil
import signal
import subprocess
import sys
from importlib.metadata import version

import psutil
import pytest

from tests.support import QUICK_OPTIONS, cli, is_running, stan_processes, start, summary, wait_for
from workbench import catalogue

STAN = catalogue.program_files("beta_binomial")["stan/textbook"]


def loose_coin(folder, bugs):
    (folder / "coin.bug").write_text(bugs)
    (folder / "data.txt").write_text("list(N = 50, y = 18)")
    shutil.copy(STAN, folder / "coin.stan")
    return ["coin.bug", "coin.stan", "--data", "data.txt"]


def test_run_ends_with_the_path_of_a_report(tmp_path):
    done = cli("run", "beta_binomial", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stdout.splitlines()[-1] == "Report: reports/beta_binomial/index.html"
    folder = tmp_path / "reports/beta_binomial"
    assert summary(folder, "beta_binomial")["agreement"] == "agree"
    first = (folder / "summary.json").read_text()
    assert cli("run", "beta_binomial", cwd=tmp_path).stdout == done.stdout
    (folder / "index.html").unlink()
    no_engine = {"WORKBENCH_CACHE": str(tmp_path / "none")}
    assert cli("report", folder, env=no_engine).returncode == 0
    assert (folder / "index.html").exists() and (folder / "summary.json").read_text() == first
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run seedz", "Did you mean 'seeds'"),
        ("run", "Name a model"),
        ("run seeds --all", "not both"),
        ("run seeds --chains 0", "--chains"),
        ("run seeds --time-limit nan", "--time-limit"),
        ("run seeds --replicates two", "--replicates"),
        ("run seeds --only stan/noncentered", "Did you mean 'stan/noncentred'"),
        ("run seeds --map tau", "BUGS_NAME=STAN_NAME"),
        ("run seeds --out file/below", "Cannot write"),
        ("list --tag clasic", "Did you mean 'classic'"),
        ("report .", "not a run's folder"),
        ("data absent.json", "absent.json"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing(tmp_path, arguments, cause):
    (tmp_path / "file").touch()
    done = cli(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize("arguments", ["report coin", "diff reports/coin reports/coin/index.html"])
def test_a_models_name_or_page_is_pointed_to_its_folder(tmp_path, stored_run, arguments):
    shutil.copytree(stored_run.folder, tmp_path / "reports/coin")
    done = cli(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, "Did you mean 'reports/coin'?" in done.stderr) == (2, True), done.stderr


def test_help_gives_whole_summaries_and_examples():
    shown = cli("-h", env=os.environ | {"COLUMNS": "80"}).stdout
    assert "..." not in shown.partition("Commands:")[2]
    assert "workbench run seeds" in map(str.strip, shown.splitlines())
    assert "--tag TAG" in cli("run", "-h").stdout
    assert cli("--version").stdout == f"workbench {version('bugs-stan-workbench')}\n"


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    (tmp_path / "report.md").write_text("my paper")
    done = cli("run", "beta_binomial", "--out", tmp_path)
    assert (done.returncode, "report.md" in done.stderr) == (2, True)
    assert (tmp_path / "report.md").read_text() == "my paper"


def test_programs_that_differ_get_status_1_and_no_winner(tmp_path):
    files = loose_coin(tmp_path, "model { y ~ dbin(theta, N)\n theta ~ dbeta(1, 1.1) }")
    checked = cli("check", *files, "--json", cwd=tmp_path)
    assert (checked.returncode, json.loads(checked.stdout)["coin"]["density"]) == (1, "different")
    assert cli("run", *files, *QUICK_OPTIONS, "--out", "out", cwd=tmp_path).returncode == 1
    assert [race["winner"] for race in summary(tmp_path / "out", "coin")["races"]] == [None]


def test_one_programs_failure_loses_no_other_result(tmp_path):
    files = loose_coin(tmp_path, "model { y ~ dbin(theta, N - 40)\n theta ~ dbeta(1, 1) }")
    done = cli("run", *files, *QUICK_OPTIONS, "--out", "out", cwd=tmp_path)
    programs = summary(tmp_path / "out", "coin")["programs"]
    assert (done.returncode, programs["stan/coin"]["chains"]) == (3, 4)
    assert "inconsistent with parents" in programs["jags/coin"]["failures"][0]["message"]
    assert "inconsistent" in (tmp_path / "out/index.html").read_text()


def test_ctrl_c_stops_every_child(tmp_path):
    endless = ["--warmup", "1000000000", "--draws", "10", "--only", "jags/textbook", "--only", "stan/textbook"]
    run = start("run", "beta_binomial", *endless, "--out", tmp_path)
    try:
        wait_for(lambda: stan_processes(run.pid))
        children = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(signal.SIGINT)
        _, errors = run.communicate(timeout=60)
    finally:
        run.kill()
    assert (run.returncode, "Traceback" in errors, "Interrupted" in errors) == (130, False, True)
    assert wait_for(lambda: not any(map(is_running, children)), 10)


def test_list_and_help_import_no_numerical_library():
    listing = json.loads(cli("list", "--json").stdout)
    assert {"jags/textbook", "stan/textbook"} <= set(listing["seeds"]["programs"])
    assert "seeds" in cli("list", "--tag", "core").stdout
    script = "import sys, workbench.cli; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


def test_data_prints_json_and_new_keeps_an_existing_manifest(tmp_path):
    files = loose_coin(tmp_path, "model { y ~ dbin(theta, N)\n theta ~ dbeta(1, 1) }")
    assert json.loads(cli("data", "data.txt", cwd=tmp_path).stdout) == {"N": 50, "y": 18}
    assert [cli("new", *files, "--dialect", "WinBUGS", cwd=tmp_path).returncode for _ in range(2)] == [0, 2]
    assert 'dialect = "winbugs"' in (tmp_path / "model.toml").read_text().splitlines()
    assert cli("check", "model.toml", cwd=tmp_path).returncode == 0


def test_doctor_shows_what_is_in_use(stored_run):
    shown = cli("doctor").stdout
    assert all(word in shown for word in ("JAGS", "4.3", "CmdStan", "Cache"))
