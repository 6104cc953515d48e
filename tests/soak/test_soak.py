import numpy as np
import pytest

from tests.core.geometry import fence, ground
from tests.soak.__main__ import soak, trial_faults
from tests.soak.machines import MachineTrial
from tests.soak.modes import ModeTrial
from tests.soak.sites import real_levels
from tests.soak.trial import Site, Trial


def faults(*args):
    return [f"{fault[1]}\n{trial.reproduction(fault[0])}" for trial, fault in soak(*args) if fault]


def test_a_short_soak_in_clutter_is_clean():
    assert faults(100_000, 1) == []


def test_a_short_soak_among_things_that_move_is_clean():
    assert list(trial_faults(MachineTrial, range(60))) == []


def test_a_short_soak_through_every_movement_mode_is_clean():
    trials = [ModeTrial(seed) for seed in range(25)]
    assert [trial.run() for trial in trials] == [None] * len(trials)
    assert set().union(*(trial.modes for trial in trials)) == {"walk", "climb", "swim", "mantle", "lunge"}


def test_a_short_soak_in_real_levels_is_clean(corpus):
    assert faults(50_000, 2, list(real_levels(corpus))) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_soak_notices_a_wall_that_the_mover_was_not_told_of(seed, capsys):
    site = Site("yard", ground(reach=500), np.array([(0.0, 0, 0)]))
    site.triangles = np.concatenate([site.triangles, fence([(1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)], (0, 9))])
    trial = Trial(site, np.random.default_rng(seed))
    move, fault = trial.run()
    assert fault in ("is inside the level", "passes through the level")
    exec(trial.reproduction(move))
    assert capsys.readouterr().out
