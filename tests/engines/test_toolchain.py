import asyncio
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from workbench import cache
from workbench.engines.stan import build, make, toolchain
from workbench.errors import EngineError

SOURCE = "parameters { real x; } model { x ~ std_normal(); }"
ENSURE = "from workbench.engines.stan import toolchain; print(toolchain.ensure().description)"


def python(script, **env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", script], env=os.environ | env, start_new_session=True, **pipes)


def draws(executable, folder):
    subprocess.run([executable, "sample", "random", "seed=1"], cwd=folder, env={}, check=True, capture_output=True)
    return [line for line in (folder / "output.csv").read_text().splitlines() if not line.startswith("#")]


def test_the_toolchain_is_described_without_paths():
    chain = toolchain.ensure()
    assert chain == toolchain.installed()
    assert chain.description["CmdStan"].startswith("2.39")
    assert chain.description.keys() == {"CmdStan", "compiler", "flags"}
    assert "/" not in "".join(chain.description.values())


def test_an_installed_toolchain_needs_neither_the_installer_nor_a_process():
    description = toolchain.ensure().description
    script = f"import subprocess, sys; subprocess.Popen = None; {ENSURE}; assert 'rattler' not in sys.modules"
    assert python(script).communicate() == (f"{description}\n", "")


def test_looking_installs_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "cache"))
    assert toolchain.installed() is None
    assert not build.is_built(SOURCE)
    assert not list(tmp_path.iterdir())


def test_no_network_is_a_short_error_even_inside_an_event_loop(tmp_path, monkeypatch):
    async def in_a_notebook():
        toolchain.ensure()

    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    with socket.socket() as dead:  # bound but not listening, so it refuses every connection
        dead.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{dead.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(EngineError, match=r"(?s)^Cannot download CmdStan.*network") as caught:
            asyncio.run(in_a_notebook())
    assert len(str(caught.value).splitlines()) == 2
    assert toolchain.installed() is None


def test_cmdstan_must_name_a_built_cmdstan(tmp_path, monkeypatch):
    monkeypatch.setenv("CMDSTAN", str(tmp_path))
    with pytest.raises(EngineError, match="not a built CmdStan"):
        toolchain.ensure()


def test_cmdstan_may_name_the_installed_one(monkeypatch):
    """cmdstanpy.set_cmdstan_path sets the variable."""
    chain = toolchain.ensure()
    monkeypatch.setenv("CMDSTAN", str(chain.cmdstan))
    assert toolchain.ensure() == chain


@pytest.mark.slow
def test_a_fresh_install_survives_a_kill_a_rival_and_a_move(tmp_path, monkeypatch):
    usual, expected = toolchain.ensure(), draws(build.build(SOURCE, "my.stan").executable, tmp_path)
    folder, home = tmp_path / "my caché, $1", tmp_path / "home"
    home.mkdir()
    env = {"WORKBENCH_CACHE": str(folder), "PATH": "", "HOME": str(home), "XDG_CACHE_HOME": str(home)}
    with python(ENSURE, **env) as killed:
        assert str(folder) in killed.stderr.readline()
        while not list(folder.glob("stan/*/env/lib/*")):
            assert killed.poll() is None
            time.sleep(0.05)
        os.killpg(killed.pid, signal.SIGKILL)

    rivals = [python(ENSURE, **env) for _ in range(2)]
    descriptions, notes = zip(*(rival.communicate() for rival in rivals), strict=True)
    assert descriptions == (f"{usual.description}\n",) * 2
    assert sorted(note.split()[0] for note in notes) == ["Downloading", "Waiting"]
    assert not list(home.iterdir())
    assert not list(folder.glob("stan/*/downloads"))

    monkeypatch.setenv("WORKBENCH_CACHE", str(folder.rename(tmp_path / "moved")))
    assert draws(build.build(SOURCE, "my.stan").executable, tmp_path) == expected


@pytest.mark.slow
def test_the_users_own_cmdstan_builds_its_own_way(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "theirs"))
    stock = toolchain.set_up(make.stock())
    assert "gcc" in stock.description["compiler"]

    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setenv("CMDSTAN", str(stock.cmdstan))
    monkeypatch.setenv("PATH", f"{stock.cmdstan.parent}:{os.defpath}")
    monkeypatch.setenv("CXX", "x86_64-conda-linux-gnu-c++")
    before = toolchain.ensure()
    with (stock.cmdstan / "make/local").open("a") as settings:
        settings.write("O=0\nSTANCFLAGS+=--O1\n")
    own = toolchain.ensure()
    assert own.cmdstan == stock.cmdstan
    assert own.recipe.home != before.recipe.home
    assert {"-O0", "--O1"} <= set(own.description["flags"].split())
    assert "/" not in "".join(own.description.values())

    executable = build.build(SOURCE, "my.stan").executable
    assert executable.is_relative_to(cache.folder())
    assert len(draws(executable, tmp_path)) == 1001
    assert "stancflags = --filename-in-msg=program.stan --O1" in (tmp_path / "output.csv").read_text()
