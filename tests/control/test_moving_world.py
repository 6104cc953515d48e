import math

import numpy as np
import pytest
from pytest import approx

import fpsgl
from fpsgl import Input
from fpsgl.control import PRESETS
from tests.control.stage import (
    AHEAD,
    DT,
    JUMP,
    RUN,
    STILL,
    add_block,
    flat_world,
    kinds,
    play,
    standing,
    tick,
)


class Ride:
    """A player on a wide platform that moves steadily."""

    def __init__(self, preset, velocity=(0, 0, 0), spin=0, foot=(0, 0, 0)):
        world = fpsgl.World()
        self.platform = add_block(world, (-20, -1, -20), (20, 0, 20), kinematic=True)
        self.player, self.velocity, self.spin, self.time = standing(preset, world, foot), np.array(velocity), spin, 0

    def play(self, input, ticks):
        events = []
        for _ in range(ticks):
            self.time += DT
            half = math.radians(self.spin * self.time / 2)
            self.platform.move_to(self.velocity * self.time, (0, math.sin(half), 0, math.cos(half)))
            events += tick(self.player, input)
        return events

    @property
    def offset(self):
        return np.subtract(self.player.position, self.platform.position)


@pytest.mark.parametrize("speed", [10, -10])
def test_a_rider_on_a_lift_stays_grounded_and_silent_with_a_steady_eye(speed):
    ride = Ride("classic", (0, speed, 0))
    for _ in range(30):
        assert ride.play(STILL, 1) == []
        assert (ride.player.grounded, ride.player.state) == (True, "idle")
        assert ride.player.camera(0.3).position[1] - ride.platform.pose(0.3)[0][1] == approx(1.71, abs=1e-3)


def test_a_camera_held_in_by_a_lifts_floor_does_not_judder():
    ride = Ride("orbit", (0, 10, 0))
    ride.player.look(0, 60)
    ride.play(STILL, 60)
    heights = [ride.player.camera(alpha).position[1] - ride.platform.pose(alpha)[0][1] for alpha in (0, 0.5, 1)]
    assert heights == approx([0.1] * 3, abs=1e-3)


@pytest.mark.parametrize("preset", ["classic", "orbit"])
def test_view_and_body_turn_with_a_turntable_in_every_frame(preset):
    ride = Ride(preset, spin=90, foot=(5, 0, 0))
    for count in range(60):
        ride.play(STILL, 1)
        for alpha in (0, 0.5, 1):
            x, _, z = ride.player.camera(alpha).forward
            turned = approx(90 * (count + alpha) * DT, abs=1e-6)
            assert (math.degrees(math.atan2(-x, -z)), ride.player.animation(alpha).yaw) == (turned, turned)
    assert ride.player.position[::2] == approx((0, -5), abs=1e-3)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_jump_on_a_moving_deck_comes_down_on_the_same_spot_and_stays_there(preset):
    ride = Ride(preset, (6, 0, 0))
    ride.play(STILL, 5)
    assert kinds(ride.play(JUMP, 1) + ride.play(STILL, 10)) == ["jump"]
    assert ride.player.velocity[0] == approx(6)
    assert kinds(ride.play(STILL, 90)) == ["land"]
    assert ride.offset == approx((0, 0.01, 0), abs=1e-3)


@pytest.mark.parametrize(("speed", "fall_speed"), [(2, 5), (10, 7)])
def test_a_jump_on_a_rising_lift_is_as_high_above_it_as_on_the_ground(speed, fall_speed):
    ride = Ride("shooter", (0, speed, 0))
    ride.play(STILL, 5)
    events, heights = ride.play(JUMP, 1), []
    for _ in range(46):
        events += ride.play(STILL, 1)
        heights.append(ride.offset[1])
    assert max(heights) == approx(7**2 / 40, abs=0.08)
    assert (kinds(events), events[-1].speed, ride.player.state) == (
        ["jump", "land"],
        approx(fall_speed, abs=0.5),
        "idle",
    )


def test_a_jump_on_a_descending_lift_is_not_cancelled():
    ride = Ride("shooter", (0, -10, 0))
    ride.play(STILL, 5)
    start = ride.player.position[1]
    assert kinds(ride.play(JUMP, 1) + ride.play(STILL, 18)) == ["jump"]
    assert (ride.player.state, ride.player.position[1] - start) == ("jump", approx(1.05, abs=0.05))


@pytest.mark.parametrize("speed", [0.2, 3])
def test_a_descending_roof_forces_a_crouch_then_crushes_and_lets_go(speed):
    world = flat_world()
    roof = add_block(world, (-5, 0, -5), (5, 1, 5), kinematic=True)
    roof.teleport((0, 2, 0))
    player, gaits = standing("shooter", world), []
    for height in np.arange(2, 1.35, -speed * DT):
        roof.move_to((0, height, 0))
        tick(player)
        gaits.append(player.gait)
        assert not player.character.crushed
        assert player.camera().position[1] <= height - 0.1
    assert gaits == sorted(gaits, reverse=True)
    assert (gaits[0], gaits[-1]) == ("idle", "crouch")
    roof.move_to((0, 1.2, 0))
    tick(player)
    assert (player.character.crushed, player.position) == (True, approx((0, 0.01, 0), abs=0.011))
    roof.move_to((0, 2, 0))
    play(player, STILL, 0.1)
    assert (player.gait, player.character.crushed) == ("idle", False)


def test_a_thin_trigger_crossed_in_one_tick_gives_an_enter_and_an_exit():
    world = flat_world()
    gate = world.add_trigger((4, 4, 0.01), (0, 2, -3))
    events = play(standing("shooter", world), RUN, 1, dt=0.2)
    assert [(e.kind, e.collider) for e in events if e.kind != "footstep"] == [("enter", gate), ("exit", gate)]


def trigger_kinds(events):
    return [kind for kind in kinds(events) if kind in ("enter", "exit")]


def test_flight_enters_and_leaves_triggers():
    player = standing()
    for z in 0, -6:
        player.character.world.add_trigger((4, 4, 0.01), (0, 2, z))
    events = tick(player)
    player.flying = True
    assert trigger_kinds(events + play(player, RUN, 1)) == ["enter", "exit"] * 2


def test_a_teleport_between_triggers_leaves_one_before_it_enters_the_other():
    player = standing()
    there, here = (player.character.world.add_trigger((2, 2, 2), (x, 1, 0)) for x in (9, 0))
    tick(player)
    player.teleport((9, 0, 0))
    assert [(event.kind, event.collider) for event in tick(player)] == [("exit", here), ("enter", there)]


def test_what_a_users_own_moves_cross_comes_out_of_the_next_step_even_after_a_restore():
    player = standing()
    player.character.world.add_trigger((1, 1, 1), (0, 1, -3))
    for _ in range(3):
        player.character.move((0, 0, -2), 1)
    saved = player.snapshot()
    for _ in range(2):
        assert trigger_kinds(play(player, STILL, 0.1)) == ["enter", "exit"]
        player.restore(saved)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("held", [0, 0.2])
def test_a_jump_whose_speed_is_cancelled_comes_straight_down_and_stays(preset, held):
    player = standing(preset)
    play(player, RUN, 2)
    tick(player, Input(move=(0, 1), run=True, jump=True))
    start = player.position[2]
    player.add_velocity((0, 0, -player.velocity[2]))
    play(player, RUN, held)
    play(player, STILL, 2)
    assert player.position[2] == approx(start, abs=0.01)


@pytest.mark.parametrize("preset", PRESETS)
def test_knockback_stronger_than_a_run_is_not_made_stronger_by_letting_go(preset):
    player = standing(preset)
    play(player, RUN, 2)
    player.add_velocity((0, 9, 2 - player.velocity[2]))
    play(player, STILL, 0.5)
    assert player.velocity[2] == approx(2, abs=0.01)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("mass", "force", "slides"), [(10, 400, True), (500, 400, False), (10, 0, False)])
def test_the_push_force_is_a_setting(preset, mass, force, slides):
    world = flat_world()
    crate = world.add_box((1.5, 0.8, 1.5), (0, 0.4, -1.5), mass)
    play(standing(preset, world, changes={"body.push_force": force}), AHEAD, 2)
    assert crate.position[2] < -3 if slides else crate.position[2] == approx(-1.5, abs=0.01)


@pytest.mark.parametrize("preset", ["default", "orbit"])
@pytest.mark.parametrize("rate", [30, 240])
def test_a_player_that_builds_up_speed_topples_a_tall_crate_at_any_tick_rate(preset, rate):
    world = flat_world()
    crate = world.add_box((0.8, 2.2, 0.5), (0, 1.1, -1.15), 30)
    play(standing(preset, world), AHEAD, 3, 1 / rate)
    assert crate.position[1] == approx(0.25, abs=0.02)
