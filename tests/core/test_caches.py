"""A character keeps nearby triangles, planes and its position's tuple between moves. None of it may show."""

import copy
import pickle

import numpy as np
import pytest

import fpsgl
from fpsgl._core import MoveMeter
from tests.core.geometry import block, flight, ground, landscape, mesh, rubble

DT = 1 / 60


@pytest.mark.parametrize("seed", range(6))
def test_a_character_with_a_warm_cache_moves_as_one_with_none(seed):
    rng, shift = np.random.default_rng(seed), np.array([7000.0, 0, -3000]) * (seed % 2)
    gravel = rng.uniform((-3, 0, -3), (3, 1, 3), (12, 1, 1, 3)) + rubble(rng, 40, 2).reshape(1, -1, 3, 3) / 12
    soups = [landscape(rng.random((25, 25)) * 0.2, 0.5), block((-5, 5), (-1, 9), (-5, 5)), flight(0.2, 0.3, 6, (3, 5))]
    soups += [rubble(rng, 12, 5).reshape(-1, 3, 3), gravel.reshape(-1, 3, 3)]
    world = fpsgl.World()
    world.add_mesh(*mesh(*(soup + shift for soup in soups)))
    warm = fpsgl.Character(world, np.add(shift, (-4, 3, -4)), layer=0)
    for tick in range(600):
        if tick % 25 == 0:
            x, z = rng.normal(size=2) * rng.choice([0.3, 3, 8])
        velocity = (x, 4 if tick % 100 < 8 else -4, z)
        cold = copy.deepcopy(warm)
        assert cold.move(velocity, DT) == warm.move(velocity, DT)
        assert (cold.position, cold.grounded, cold.ground_normal) == (warm.position, warm.grounded, warm.ground_normal)
        assert [(hit.triangle, hit.point) for hit in cold.hits] == [(hit.triangle, hit.point) for hit in warm.hits]


def test_a_position_that_was_read_stays_as_it_was_and_a_new_one_has_its_own_hash():
    body = fpsgl.Character(fpsgl.World(), (0, 0, 0))
    kept = body.position
    for x in range(1, 5):
        body.move((1, 0, 0), 1)
        assert hash(body.position) == hash((x, 0, 0))
    assert kept == (0, 0, 0)
    for name in ("position", "grounded"):
        with pytest.raises(AttributeError):
            setattr(body, name, kept)


def test_position_and_grounded_follow_whatever_moves_a_character():
    world = fpsgl.World()
    world.add_mesh(*mesh(ground(), landscape(np.array([[0, 0], [2, 2.0]]), 4) + np.array([20, 0, 0])))
    lift = world.add_mesh(*mesh(block((-1, 1), (0, 0.2), (-1, 1))), kinematic=True)
    player = fpsgl.Player(world, (0, 0.3, 0))
    body, start = player.character, world.snapshot()
    changes = [
        lambda: player.step(fpsgl.Input(), 0.5),
        lambda: (lift.move_to((0, 0.1, 0)), world.step(DT)),
        lambda: player.step(fpsgl.Input(move=(0, 1)), DT),
        lambda: player.teleport((20, 1.5, 0)),
        lambda: body.move((0, -9, 0), 1),
        lambda: body.resize(1.8, 0.5),
        lambda: setattr(body, "slope_limit", 10),
        lambda: (setattr(player, "flying", True), player.step(fpsgl.Input(move=(0, 1)), DT)),
        lambda: MoveMeter(body, [(1, 0, 0)], [(5, 5, 5)], [True], DT).run_plain(),
        lambda: world.restore(start),
    ]
    for change in changes:
        before = body.position, body.grounded
        change()
        twin = pickle.loads(pickle.dumps(body))
        assert before != (body.position, body.grounded) == (twin.position, twin.grounded)
