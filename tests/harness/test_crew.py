import itertools
import time
import weakref

import pytest

from tests.support import QUICK
from workbench.errors import InputError
from workbench.harness import session, targets
from workbench.harness.crew import Crew
from workbench.harness.entrant import Entrant
from workbench.harness.progress import Progress
from workbench.harness.request import Request
from workbench.inputs.resolve import LooseOptions


def run_coins(out, progress):
    sources = targets.find(["beta_binomial"], False, (), LooseOptions(), progress)
    return session.run(sources, Request(only=("jags/textbook",), **settings()), out, progress)


def settings():
    return {name: value for name, value in QUICK.items() if name != "progress"}


def test_models_hold_their_draws_one_at_a_time():
    def work(name):
        began = time.monotonic()
        time.sleep(0.05)
        return began, time.monotonic()

    with Crew() as crew:
        turns = sorted(crew.drive(lambda name: crew.in_turn(lambda: work(name)), "abcd").values())
    assert all(before[1] <= after[0] for before, after in itertools.pairwise(turns))


def test_a_finished_chain_waits_in_the_store_and_not_in_memory(tmp_path, monkeypatch):
    arrays, alive, accept, finish = [], [], Entrant.accept, Entrant.finish

    def watched_accept(self, job, outcome, machine):
        arrays.append(weakref.ref(outcome.draws["theta"]))
        accept(self, job, outcome, machine)

    def watched_finish(self):
        alive.extend(each for each in arrays if each() is not None)
        return finish(self)

    monkeypatch.setattr(Entrant, "accept", watched_accept)
    monkeypatch.setattr(Entrant, "finish", watched_finish)
    run_coins(tmp_path, Progress())
    assert (len(arrays), alive) == (4, [])


def test_chains_that_vanish_during_a_run_are_not_silently_left_out(tmp_path):
    class Meddling(Progress):
        def stage(self, model, doing, steps=None):
            if doing.startswith("analysing"):
                next(tmp_path.glob(".workbench/chains/*/*/*.npz")).unlink()

    with pytest.raises(InputError, match="removed or altered"):
        run_coins(tmp_path, Meddling())
    (section,) = (each.section for each in run_coins(tmp_path, Progress()).published.values())
    assert section.summary["programs"]["jags/textbook"]["chains"] == 4
