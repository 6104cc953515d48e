"""Whoever is squeezed ends on the side where it began."""

import math
import pickle

import numpy as np
import pytest
from pytest import approx

from fpsgl import Input
from tests.control.stage import AHEAD, DT, STILL, add_block, flat_world, play, standing, tick


def stroke(player, pose, seconds, input=STILL):
    """Out, a pause and back. Returns whether the player was crushed at the far end."""
    for time in np.arange(0, 2 * seconds + 0.6, DT):
        pose(np.interp(time, [0, seconds, seconds + 0.3, 2 * seconds + 0.3], [0, 1, 1, 0]))
        tick(player, input)
        if time < seconds + 0.2:
            crushed = player.character.crushed
    return crushed


@pytest.mark.parametrize("seconds", [DT, 0.2, 2])
@pytest.mark.parametrize("thickness", [0, 0.2, 5])
@pytest.mark.parametrize("headroom", [1, 0.5, 0, -0.2])
@pytest.mark.parametrize("ceiling_moves", [False, True])
def test_a_lift_that_meets_a_ceiling_brings_its_rider_back(seconds, thickness, headroom, ceiling_moves):
    world = flat_world()
    add_block(world, (-9, 9, -9), (9, 9.1, 9), kinematic=ceiling_moves)
    lift = add_block(world, (-2, 6 - thickness, -2), (2, 6, 2), kinematic=True)
    player = standing(world=world, foot=(0, 6, 0))
    assert stroke(player, lambda share: lift.move_to((0, share * (3 - headroom), 0)), seconds)
    assert player.position == approx((0, 6.01, 0), abs=0.003)
    assert (player.character.ground, player.character.crushed, player.gait) == (lift, False, "idle")


@pytest.mark.parametrize("seconds", [DT, 1])
@pytest.mark.parametrize("thickness", [0, 3])
@pytest.mark.parametrize("gap", [0.5, 0.1, 0])
@pytest.mark.parametrize("input", [STILL, AHEAD, Input(move=(0, -1)), Input(jump=True)])
def test_a_door_that_shuts_on_a_player_opens_with_the_player_before_it(seconds, thickness, gap, input):
    world = flat_world()
    add_block(world, (-9, 0, -3), (9, 9, -2))
    door = add_block(world, (-9, 0, 1), (9, 9, 1 + thickness), kinematic=True)
    player = standing(world=world)
    assert stroke(player, lambda share: door.move_to((0, 0, -share * (3 - gap))), seconds, input)
    assert -1.7 < player.position[2] < 0.7 and not player.character.crushed


@pytest.mark.parametrize("seconds", [0.1, 2])
def test_a_hinged_door_that_swings_flat_against_a_wall_leaves_nobody_behind_it(seconds):
    world = flat_world()
    add_block(world, (-9, 0, -1), (9, 9, 0))
    add_block(world, (2, 0, 0), (3, 9, 9))
    door = add_block(world, (-0.02, 0, 0), (0, 9, 9), kinematic=True)
    player = standing(world=world, foot=(1, 0, 0.5))

    def swing(share):
        door.move_to((0, 0, 0), (0, math.sin(share * math.pi / 4), 0, math.cos(share * math.pi / 4)))

    assert stroke(player, swing, seconds)
    assert player.position[0] > 0.3 and not player.character.crushed


def test_two_doors_that_meet_leave_the_player_between_them():
    world = flat_world()
    doors = [add_block(world, (-9, 0, z), (9, 9, z), kinematic=True) for z in (-2, 2)]
    player = standing(world=world, foot=(0, 0, 0.7))

    def close(share):
        for door, way in zip(doors, (2, -2), strict=True):
            door.move_to((0, 0, way * share))

    assert stroke(player, close, 1)
    assert abs(player.position[2]) < 0.05 and not player.character.crushed


@pytest.mark.parametrize("beyond", [0.6, 30])
def test_a_blade_that_goes_on_through_the_wall_lets_the_player_go(beyond):
    world = flat_world()
    add_block(world, (-9, 0, -3), (9, 9, -2))
    blade = add_block(world, (-9, 0, 1), (9, 9, 1.02), kinematic=True)
    player = standing(world=world)
    for z in np.linspace(0, 3 + beyond, 90):
        blade.move_to((0, 0, -z))
        tick(player)
    assert not player.character.crushed
    play(player, Input(move=(0, -1)), 1)
    assert player.position[2] > 1


def test_a_crushed_player_can_edge_out_sideways_and_a_copy_does_the_same():
    world = flat_world()
    add_block(world, (-9, 0, -3), (9, 9, -2))
    ram = add_block(world, (-1, 0, 1), (1, 9, 4), kinematic=True)
    player = standing(world=world)
    ram.move_to((0, 0, -2.9))
    tick(player)
    assert player.character.crushed
    twin = pickle.loads(pickle.dumps(player))
    for each in player, twin:
        play(each, Input(move=(1, 0)), 1)
    assert player.position[0] > 2 and not player.character.crushed and twin.position == player.position
