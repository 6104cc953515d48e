"""Users' own movement modes, mantling, jumps and strafing."""

import math
import pickle
import runpy
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import fpsgl
from fpsgl import Input
from fpsgl.control import PRESETS, Recorder, Replay, load_recording
from tests.control.stage import (
    AHEAD,
    DT,
    JUMP,
    RUN,
    STILL,
    add_block,
    flat_world,
    kinds,
    ledge_world,
    play,
    standing,
    tick,
    until,
    watch,
)

DASH = Input(actions={"dash"})


@dataclass
class Dash(fpsgl.MovementMode):
    name = "dash"
    left: float = 0.0
    log: list = field(default_factory=list)

    def starts(self, player, input):
        return "dash" in input.actions

    def enter(self, player):
        self.left = 0.2

    def step(self, player, input, dt):
        self.left -= dt
        self.log.append((player.character.ground, np.array(player.position), {"left": self.left}))
        return None if self.left < 0 else [14 * x for x in player.facing]


def dasher(mode=None, **options):
    player = standing(**options)
    player.add_mode(mode or Dash())
    return player


def test_a_mode_moves_from_its_first_tick_and_walking_takes_over_its_velocity():
    player = dasher()
    tick(player, DASH)
    assert (player.mode, player.velocity) == ("dash", approx((0, 0, -14)))
    until(player, STILL, lambda: player.mode == "walk")
    assert player.velocity[2] == approx(-14 + player.settings.move.deceleration * DT)


def test_a_mode_collides_fires_triggers_and_adds_no_gravity():
    world = flat_world()
    add_block(world, (-9, 0, -3), (9, 9, -2))
    world.add_trigger((9, 9, 0.01), (0, 4, -1))
    player = dasher(world=world)
    player.teleport((0, 3, 0))
    assert kinds(tick(player, DASH) + play(player, STILL, 0.15)) == ["enter", "exit"]
    assert player.position == approx((0, 3, -1.69), abs=0.003)


def test_only_a_higher_priority_interrupts_and_exit_may_set_the_velocity():
    class Stun(Dash):
        name, priority = "stun", 1

        def starts(self, player, input):
            return input.crouch

        def exit(self, player):
            player.velocity = (0, 5, 0)

    player = dasher()
    player.add_mode(Stun())
    tick(player, DASH)
    tick(player, Input(crouch=True))
    tick(player, DASH)
    assert player.mode == "stun"
    until(player, STILL, lambda: player.mode == "walk")
    assert (player.state, player.velocity) == ("jump", approx((0, 5, 0), abs=0.2))


@pytest.mark.parametrize("after", [0, 3])
@pytest.mark.parametrize("result", [lambda: 1 / 0, lambda: (0, math.nan, 0), lambda: (1, 2), lambda: "up"])
def test_a_mode_that_fails_leaves_the_player_whole(result, after):
    class Broken(Dash):
        def step(self, player, input, dt):
            return result() if len(self.log) == after else super().step(player, input, dt)

    player = dasher(Broken())
    for _ in range(after):
        tick(player, DASH)
    before, saved = (player.position, player.time, player.yaw), player.snapshot()
    with pytest.raises((ZeroDivisionError, ValueError, TypeError)):
        player.step(Input(actions={"dash"}, look=(30, 0)), DT)
    assert (player.mode, player.position, player.time, player.yaw) == ("walk", *before)
    assert after or player.snapshot() == saved
    play(player, AHEAD, 1)
    assert player.velocity == approx((0, 0, -player.settings.gaits["walk"].speed))


def test_a_running_mode_rolls_back_and_is_pickled_with_its_fields():
    mode = Dash()
    player = dasher(mode)
    for _ in range(4):
        tick(player, DASH)
    saved, twin, log = player.snapshot(), pickle.loads(pickle.dumps(player)), repr(mode.log)
    first = watch(player, STILL, 1, lambda: player.position)
    player.restore(saved)
    assert (player.mode, repr(mode.log)) == ("dash", log)
    assert (watch(player, STILL, 1, lambda: player.position) == first).all()
    assert (watch(twin, STILL, 1, lambda: twin.position) == first).all()
    with pytest.raises(ValueError, match="other movement modes"):
        standing().restore(saved)


def test_modes_actions_velocity_and_facing_replay(tmp_path):
    with Recorder(tmp_path / "run.jsonl") as recorder:
        player = dasher(recorder=recorder)
        player.facing, player.velocity = (1, 0, 1), (0, 6, 3)
        for input in [DASH] * 5 + [Input(jump_released=True)] * 90:
            tick(player, input)
    replay = Replay(load_recording(tmp_path / "run.jsonl"), flat_world())
    replay.player.add_mode(Dash())
    for input, dt in replay:
        tick(replay.player, input, dt)
    assert replay.departure is None and replay.player.position == player.position


def test_a_teleport_or_flight_ends_a_mode():
    player = dasher()
    tick(player, DASH)
    player.teleport((0, 0, 0))
    assert (player.mode, player.velocity) == ("walk", (0, 0, 0))
    tick(player, DASH)
    player.flying = True
    tick(player, DASH)
    assert player.mode == "noclip"


@pytest.mark.parametrize("preset", PRESETS)
def test_setting_the_velocity_replaces_all_of_it(preset):
    player = standing(preset)
    play(player, AHEAD, 1)
    player.add_velocity((9, 9, 9))
    tick(player, AHEAD)
    player.velocity = (0, 5, 0)
    start = player.position
    assert player.velocity == (0, 5, 0)
    apex = watch(player, STILL, 2, lambda: player.position[1]).max() - start[1]
    assert apex == approx(25 / 2 / player.settings.air.gravity, rel=0.01)
    assert player.position[::2] == start[::2]


@pytest.mark.parametrize(("preset", "yaw"), [("default", -90), ("orbit", 0)])
def test_setting_the_facing_turns_the_view_only_in_first_person(preset, yaw):
    player = standing(preset)
    player.facing = (3, 7, 0)
    tick(player)
    assert (player.facing, player.yaw) == (approx((1, 0, 0)), approx(yaw))


def ledge(height, roof=None, depth=9):
    world = flat_world()
    add_block(world, (-9, 0, -1 - depth), (9, height, -1))
    if roof:
        add_block(world, (-9, height + roof, -40), (9, 20, -1))
    return world


def jump_at_it(player):
    play(player, AHEAD, 0.7)
    tick(player, Input(move=(0, 1), jump=True))
    return set(watch(player, AHEAD, 2.2, lambda: player.mode))


@pytest.mark.parametrize("preset", ["default", "shooter", "orbit"])
@pytest.mark.parametrize(("over", "roof", "climbs"), [(1.15, 0, True), (1.3, 0, False), (1, 1.4, True), (1, 1, False)])
def test_pushing_at_a_ledge_in_reach_climbs_on_to_it_if_there_is_room(preset, over, roof, climbs):
    settings = fpsgl.load_settings(preset)
    height = settings.gaits["walk"].jump_speed ** 2 / 2 / settings.air.gravity + over
    player = standing(preset, ledge(height, roof, 30), changes={"mantle.height": 1.2})
    assert ("mantle" in jump_at_it(player)) == climbs == (player.position[1] > height)
    assert (player.gait == "crouch") == (climbs and roof > 0)


def test_mantling_is_off_by_default_and_vaults_a_fence_when_on():
    assert jump_at_it(standing(world=ledge(1.9))) == {"walk"}
    player = standing(world=ledge(1.9, depth=0.06), changes={"mantle.height": 1.2})
    assert "mantle" in jump_at_it(player) and player.position[2] < -2


@pytest.mark.parametrize("jumps", [1, 2, 4])
def test_it_jumps_so_many_times_between_landings(jumps):
    player = standing(changes={"air.jumps": jumps})
    for _ in range(2):
        events = [event for count in range(30) for event in tick(player, JUMP if count % 5 == 0 else STILL)]
        assert kinds(events).count("jump") == jumps
        until(player, STILL, lambda: player.grounded)


@pytest.mark.parametrize(("preset", "share"), [("platformer", 0.45), ("default", 1)])
def test_letting_go_early_lowers_a_jump_only_where_that_is_set(preset, share):
    apexes = []
    for released in False, True:
        player = standing(preset)
        tick(player, JUMP)
        play(player, STILL, 0.05)
        tick(player, Input(jump_released=released))
        apexes.append(watch(player, STILL, 1, lambda player=player: player.position[1]).max())
    assert apexes[1] / apexes[0] == approx(share, abs=0.06)


def test_letting_go_takes_nothing_from_a_jump_pad():
    player = standing("platformer")
    player.add_velocity((0, 13, 0))
    assert watch(player, Input(jump_released=True), 1, lambda: player.position[1]).max() == approx(3.26, abs=0.01)


@pytest.mark.parametrize(("changes", "actions"), [({"move.turning": "strafe"}, ()), ({}, {"aim"})])
def test_a_strafing_body_faces_the_view_whichever_way_it_goes(changes, actions):
    player = standing("adventure", changes=changes)
    player.look(90, 0)
    play(player, Input(move=(1, 0), actions=actions), 2)
    assert (player.facing, player.velocity) == (approx((1, 0, 0), abs=1e-4), approx((0, 0, 5.8), abs=1e-4))


def test_aiming_looks_over_the_shoulder_and_past_what_is_behind_the_player():
    world = flat_world()
    wall, _ = add_block(world, (-9, 0, -9), (9, 9, -8)), add_block(world, (0.5, 0, 1), (0.6, 9, 1.1))
    player = standing("platformer", world)
    play(player, Input(actions={"aim"}), 1)
    assert player.camera().position == approx((0.55, 1.51, 1.6), abs=1e-3)
    assert player.aim().collider is wall
    assert player.strafing


def example(name):
    return runpy.run_path(Path(__file__).parents[2] / "examples" / f"{name}.py")


def test_the_dash_example_covers_its_distance_once_in_a_cooldown():
    player = dasher(example("dash")["Dash"]())
    play(player, DASH, 0.5)
    assert player.position[2] == approx(-3.5, abs=0.2)


def test_the_wall_run_example_crosses_a_gap_that_a_jump_cannot():
    world = ledge_world()
    add_block(world, (1, -9, -60), (2, 9, 9))
    player = dasher(example("wall_run")["WallRun"](), world=world, foot=(-1, 0, 6), yaw=-12)
    until(player, RUN, lambda: player.position[2] < -0.8)
    tick(player, Input(move=(0, 1), run=True, jump=True))
    until(player, RUN, lambda: player.position[2] < -10)
    assert player.mode == "wall_run" and player.position[1] > 0
    tick(player, Input(move=(0, 1), run=True, jump=True))
    assert player.mode == "walk" and player.velocity[0] < -4


def test_the_grappling_hook_example_reels_in_and_lets_go():
    player = dasher(example("grappling_hook")["Grapple"](), world=ledge(20), foot=(0, 0, 10), pitch=45)
    play(player, Input(actions={"hook"}), 4)
    assert math.dist(player.position, (0, 12, -1)) < 2
    until(player, STILL, lambda: player.grounded)
