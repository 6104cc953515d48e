import math
import pickle
import struct
import zlib

import numpy as np
import pytest

import fpsgl
from tests.core.props.yard import DT, block, grid, run

SEAL = len(b"fpsgl world\0") + 4


def busy_world(seed):
    """Its numbers are made without libm, so that they are the same on any system."""
    rng = np.random.default_rng(seed)
    world = fpsgl.World(gravity=(0, -12, 0))
    world.add_mesh(*grid(24, 30, lambda x, z: 0.01 * (x * x + z * z), rng))
    world.add_mesh(*block((3, 1, 0.2), (0, 0.5, 0)), kinematic=True)
    fpsgl.Character(world, (-3, 0.5, 1))
    for i in range(30):
        position = rng.uniform((-2, 0.5, -2), (6, 3, 6))
        if i % 3:
            world.add_box(rng.uniform(0.3, 0.9, 3), position, rng.uniform(1, 30), rotation=rng.uniform(-1, 1, 4))
        else:
            world.add_sphere(rng.uniform(0.15, 0.4), position)
    return world


def play(world, start, stop):
    _, paddle, body, *props = world.colliders
    for tick in range(start, stop):
        paddle.move_to((0, 0, abs(tick % 200 - 100) / -50))
        world.step(DT)
        body.move((3 if tick % 240 < 120 else -3, -1, 0.1), DT)
        if tick % 90 == 0:
            props[tick // 90 % len(props)].velocity = (-20, 1, -9)
    return world.snapshot()


@pytest.mark.parametrize("seed", range(6))
def test_the_same_inputs_give_the_same_bits_after_restore_or_pickle(seed):
    world, middle = busy_world(seed), 40 + 55 * seed
    saved = play(world, 0, middle)
    copy = pickle.loads(pickle.dumps(world))
    assert copy.snapshot() == saved
    expected = play(world, middle, middle + 150)
    assert play(copy, middle, middle + 150) == expected
    world.gravity, world.colliders[5].enabled, world.colliders[6].friction = (1, 1, 1), False, 3
    run(world, 0.5)
    world.restore(saved)
    assert play(world, middle, middle + 150) == expected


def test_sleepers_stay_asleep_through_restore():
    world = fpsgl.World()
    crate = world.add_box((1, 1, 1), (0, 0.5, 0))
    deck = world.add_mesh(*grid(4, 1), kinematic=True)
    run(world, 1)
    saved = world.snapshot()
    deck.enabled = False
    run(world, 1)
    world.restore(saved)
    world.step(DT)
    assert crate.asleep
    assert world.snapshot() == saved


def test_a_snapshot_of_a_different_prop_is_refused():
    worlds = [fpsgl.World() for _ in range(3)]
    worlds[0].add_sphere(1, (0, 0, 0), 1)
    worlds[1].add_sphere(1, (0, 0, 0), 2)
    worlds[2].add_box((2, 2, 2), (0, 0, 0), 1)
    for other in worlds[1:]:
        with pytest.raises(ValueError, match="another set of things"):
            other.restore(worlds[0].snapshot())


@pytest.mark.parametrize(
    "damage", [struct.pack("d", math.nan), struct.pack("d", -1e20), struct.pack("ii", 9, 2**31 - 1)]
)
def test_damage_behind_a_good_checksum_is_refused_or_harmless(damage):
    world = fpsgl.World()
    world.add_mesh(*grid(9, 1))
    crate, body = world.add_box((1, 1, 1), (0, 0.5, 0)), fpsgl.Character(world, (-0.81, 0.01, 0))
    for _ in range(5):
        world.step(DT)
        body.move((1, -1, 0), DT)
    world.remove(body)
    saved, refusals = world.snapshot(), 0
    for at in range(SEAL, len(saved), 8):
        payload = saved[SEAL:at] + damage + saved[at + 8 :]
        world.restore(saved)
        try:
            world.restore(saved[: SEAL - 4] + zlib.crc32(payload).to_bytes(4, "little") + payload)
        except ValueError:
            refusals += 1
            assert world.snapshot() == saved
        else:
            run(world, 0.1)
            assert np.isfinite([*crate.position, *crate.rotation, *crate.velocity]).all()
    assert refusals > 5
