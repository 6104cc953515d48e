import copy
import hashlib
import pickle
import random
import zlib

import numpy as np
import pytest

import fpsgl
from tests.core.geometry import block, flight, landscape, mesh

DT = 1 / 60


class Game:
    """Every kind of thing at once. It is made from integers and + - * / alone, so it is the same on any machine."""

    def __init__(self):
        self.world = world = fpsgl.World()
        bumps = np.fromfunction(lambda x, z: (x * 7 + z * z * 3) % 11 / 40, (17, 17))
        world.add_mesh(*mesh(block((-8, 8), (0, 9), (-8, 8)), landscape(bumps, 1), flight(0.2, 0.3, 9, (-8, -5))))
        self.lift = world.add_mesh(*mesh(block((-1.5, 1.5), (0, 0.25), (-1.5, 1.5))), kinematic=True)
        self.zone = world.add_trigger((4, 4, 4), (2, 1, 2))
        self.props = [world.add_box((0.8, 0.8, 0.8), (4, 0.8 + row, 0)) for row in range(3)]
        self.props.append(world.add_sphere(0.4, (0, 2, 4)))
        self.bodies = [fpsgl.Character(world, (-3 + 2 * row, 1, 0)) for row in range(3)]
        self.crowd = fpsgl.Crowd(world, [(-6, 1, row - 4) for row in range(8)], layer=1)
        self.settings = fpsgl.load_settings("classic")

    def play(self, first, ticks):
        story = []
        for tick in range(first, first + ticks):
            noise = random.Random(tick // 45).random
            swing = abs(tick % 600 - 300) / 150
            self.lift.move_to((-3, swing, 0), (0, swing - 1, 0, 1))
            self.zone.enabled = tick % 500 < 400
            self.world.step(DT)
            for body in self.bodies:
                rise = 4 if noise() < 0.3 and tick % 45 < 12 else -4
                flags = body.move((12 * noise() - 6, rise, 12 * noise() - 6), DT)
                story.append((flags, body.position, [kind for kind, _ in body.crossings], len(body.hits)))
            self.crowd.step(self.settings, [(noise() - 0.5, noise() - 0.5) for _ in range(8)], DT, jump=tick % 200 == 0)
        return story, self.world.snapshot()


def test_the_same_inputs_after_a_restore_give_the_same_bits():
    game = Game()
    for start in range(0, 1200, 150):
        saved = game.world.snapshot()
        first = game.play(start, 150)
        game.play(5000 + start, 40)
        game.world.restore(saved)
        assert game.world.snapshot() == saved
        assert game.play(start, 150) == first


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copy_carries_on_as_the_original_does(duplicate):
    game = Game()
    game.world.remove(game.props.pop())
    game.play(0, 333)
    assert duplicate(game).play(333, 400) == game.play(333, 400)


def test_a_pickled_character_brings_its_world_and_its_data():
    game = Game()
    game.bodies[0].name, game.bodies[0].data = "hero", {"rides": game.lift, "self": game.bodies[0]}
    body = pickle.loads(pickle.dumps(game.bodies[0]))
    assert body.name == "hero" and body.data["self"] is body and body.data["rides"] in body.world.colliders
    assert body.world is not game.world and body.world.snapshot() == game.world.snapshot()


def test_damaged_bytes_are_refused_and_change_nothing():
    game, rng = Game(), np.random.default_rng(0)
    saved = game.play(0, 100)[1]
    now = game.play(100, 50)[1]
    damaged = [b"", saved[:-1], saved + b"\0", saved[: len(saved) // 2]]
    damaged += [saved[:at] + bytes([saved[at] ^ 4]) + saved[at + 1 :] for at in rng.integers(len(saved), size=200)]
    for data in damaged:
        with pytest.raises(ValueError, match="snapshot"):
            game.world.restore(data)
    assert game.world.snapshot() == now


def test_damage_under_a_right_checksum_is_refused_or_harmless():
    game, rng = Game(), np.random.default_rng(0)
    saved = game.play(0, 100)[1]
    tag = saved[: saved.index(b"\0") + 1]
    refused = 0
    for _ in range(1500):
        payload = bytearray(saved[len(tag) + 4 :])
        at = rng.integers(len(payload) // 4) * 4
        payload[at : at + 4] = rng.bytes(4)
        try:
            game.world.restore(tag + zlib.crc32(payload).to_bytes(4, "little") + payload)
        except ValueError:
            refused += 1
        else:
            assert np.isfinite([position for _, position, _, _ in game.play(100, 2)[0]]).all()
    assert refused > 100


@pytest.mark.parametrize("change", ["add", "remove", "swap"])
def test_a_snapshot_of_other_things_is_refused(change):
    worlds = fpsgl.World(), fpsgl.World()
    for world, width in zip(worlds, (1, 2 if change == "swap" else 1), strict=True):
        world.add_mesh(*mesh(block((0, width), (0, 1), (0, 1))))
        fpsgl.Character(world, (0, 2, 0))
    if change != "swap":
        worlds[change == "add"].add_trigger((1, 1, 1), (0, 0, 0))
    with pytest.raises(ValueError, match="another set of things"):
        worlds[1].restore(worlds[0].snapshot())


def test_ten_thousand_ticks_end_in_the_same_state_on_every_build_and_machine():
    """A change to the simulation changes this on purpose: pin the new hash, and check it with `make test-plain`."""
    state = Game().play(0, 10_000)[1]
    assert hashlib.sha256(state).hexdigest()[:16] == "2aa656f7e8d34db9"
