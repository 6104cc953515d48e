import copy
import hashlib
import pickle

import pytest

from fpsgl.control import PRESETS
from tests.control.stage import (
    RUN,
    everything_about,
    play,
    standing,
    tick,
    wandering,
    yard_world,
)


def history(player, inputs):
    return [everything_about(player, tick(player, input)) for input in inputs]


def wanderer(preset):
    world = yard_world()
    world.add_trigger((3, 3, 3), (0, 1, 2), name="zone")
    player = standing(preset, world)
    history(player, wandering(1, 100))
    return player


@pytest.mark.parametrize("preset", PRESETS)
def test_after_a_restore_the_same_inputs_give_the_same_bits(preset):
    player, inputs = wanderer(preset), wandering(2, 400)
    data, then = player.snapshot(), everything_about(player)
    first = history(player, inputs)
    player.view, player.flying = "third", True
    player.restore(data)
    assert everything_about(player) == then
    assert history(player, inputs) == first


@pytest.mark.parametrize(
    ("preset", "pinned"),
    [("default", "04706d4e8569b959"), ("adventure", "e381892667a98481"), ("orbit", "2f7c03e5ac89d03e")],
)
def test_ten_thousand_ticks_are_the_same_on_every_build_and_machine(preset, pinned):
    story = "".join(history(wanderer(preset), wandering(0, 10_000)))
    assert hashlib.sha256(story.replace(", mode_phase=0.0", "").encode()).hexdigest()[:16] == pinned


def test_a_snapshot_serves_a_twin_in_an_equal_world():
    player, twin, inputs = wanderer("default"), wanderer("default"), wandering(3, 100)
    history(player, wandering(4, 50))
    twin.restore(player.snapshot())
    assert history(twin, inputs) == history(player, inputs)


def test_damaged_or_mismatched_bytes_raise_and_change_nothing():
    player = standing()
    data = player.snapshot()
    play(player, RUN, 0.5)
    flipped = [data[:index] + bytes([data[index] ^ 4]) + data[index + 1 :] for index in range(len(data))]
    others = [standing("classic").snapshot(), player.character.world.snapshot(), b"", data[:-1], data + b"\0"]
    before = player.snapshot()
    for bad in flipped + others:
        with pytest.raises(ValueError, match="snapshot"):
            player.restore(bad)
    assert player.snapshot() == before


def test_turning_the_volume_down_does_not_spoil_a_snapshot():
    player = standing()
    data = player.snapshot()
    play(player, RUN, 0.5)
    player.settings = player.settings.replace({"audio.volume": 0})
    player.restore(data)
    assert player.position[2] == 0


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
@pytest.mark.parametrize("through_world", [False, True])
def test_a_pickled_player_carries_on_with_the_same_bits(clone, through_world):
    player, inputs = wanderer("orbit"), clone(wandering(5, 100))
    player.strides = {"walk": [(1, 1.3)]}
    player.character.data = player
    twin = clone(player.character.world).collider(player.character.id).data if through_world else clone(player)
    assert twin.character.world is not player.character.world
    assert twin.character.data is twin
    assert history(twin, inputs) == history(player, inputs)
