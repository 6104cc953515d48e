import math

import numpy as np
import pytest
from pytest import approx

import fpsgl
from fpsgl import Input
from fpsgl.control import PRESETS
from tests.control.stage import (
    AHEAD,
    CREEP,
    DT,
    JUMP,
    RUN,
    STILL,
    add_block,
    flat_world,
    ground_speed,
    hill_world,
    kinds,
    ledge_world,
    play,
    stairs_world,
    standing,
    tick,
    until,
    watch,
)


@pytest.mark.parametrize(
    ("preset", "walk", "run", "crouch"),
    [("classic", 5, 10, 2.5), ("shooter", 6, 10, 2), ("orbit", 1.5, 5, 1), ("default", 4, 7, 2)],
)
def test_each_gait_reaches_its_speed(preset, walk, run, crouch):
    player = standing(preset)
    for input, state, speed in (
        (AHEAD, "walk", walk),
        (RUN, "run", run),
        (CREEP, "crouch", crouch),
        (STILL, "idle", 0),
    ):
        play(player, input, 1)
        assert (player.state, player.gait, ground_speed(player)) == (state, state, approx(speed))


@pytest.mark.parametrize(("move", "speed"), [((0, 0.5), 2.5), ((1, 1), 5), ((-30, 40), 5), ((0.3, -0.4), 2.5)])
def test_speed_follows_the_inputs_length_up_to_1(move, speed):
    player = standing("classic")
    tick(player, Input(move=move))
    assert player.velocity == approx(np.array([move[0], 0, -move[1]]) * speed / math.hypot(*move), abs=1e-9)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_player_that_has_stopped_is_exactly_still(preset):
    player = standing(preset)
    play(player, RUN, 1)
    play(player, STILL, 4)
    before = player.position, player.camera().position
    play(player, STILL, 0.5)
    assert (player.position, player.camera().position) == before


@pytest.mark.parametrize("forward", [1, -1])
def test_classic_measures_speed_along_a_hill_and_shooter_over_the_map(forward):
    classic, shooter = (standing(preset, hill_world(30), (0, 0.2, 0)) for preset in ("classic", "shooter"))
    for player in (classic, shooter):
        play(player, Input(move=(0, forward)), 0.5)
    assert np.linalg.norm(classic.velocity) == approx(5)
    assert ground_speed(shooter) == approx(6)


def test_default_accelerates_briefly():
    player = standing()
    speeds = watch(player, AHEAD, 0.1, lambda: ground_speed(player))
    assert speeds == approx([0.75, 1.5, 2.25, 3, 3.75, 4])


def test_speed_spent_against_a_wall_is_not_kept():
    world = flat_world()
    wall = add_block(world, (-5, 0, -2), (5, 3, -1))
    player = standing(world=world)
    play(player, RUN, 1)
    world.remove(wall)
    tick(player, RUN)
    assert ground_speed(player) == approx(0.75)


@pytest.mark.parametrize("rate", [30, 60, 144, 240])
@pytest.mark.parametrize(
    ("preset", "input", "speed", "gravity"),
    [
        ("classic", STILL, 10, 19.62),
        ("shooter", STILL, 7, 20),
        ("shooter", AHEAD, 7, 20),
        ("shooter", RUN, 8, 20),
        ("shooter", CREEP, 5, 20),
        ("adventure", STILL, 6, 19.62),
        ("orbit", STILL, 6, 15),
    ],
)
def test_a_jumps_apex_is_the_same_at_any_tick_rate(preset, input, speed, gravity, rate):
    player = standing(preset)
    floor = player.position[1]
    tick(player, Input(input.move, input.run, True, input.crouch), 1 / rate)
    heights = watch(player, input, 1.2, lambda: player.position[1], 1 / rate)
    assert heights.max() - floor == approx(speed**2 / (2 * gravity), rel=0.01)


def test_a_jump_goes_through_its_states_and_events_and_keeps_its_gait():
    player = standing("classic")
    (jump,) = tick(player, Input(move=(0, 1), run=True, jump=True))
    assert (jump.kind, jump.collider.name, player.state, player.gait) == ("jump", "floor", "jump", "run")
    until(player, RUN, lambda: player.state != "jump")
    assert (player.state, player.gait) == ("fall", "run")
    assert player.position[1] == approx(100 / 2 / 19.62, abs=0.02)
    (land,) = until(player, RUN, lambda: player.grounded)
    assert (land.kind, land.collider.name, land.speed, player.state) == ("land", "floor", approx(10, 1e-3), "run")
    assert land.triangle in (6, 7)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_long_fall_levels_out_at_53(preset):
    player = fpsgl.Player(fpsgl.World(), (0, 0, 0), fpsgl.load_settings(preset))
    assert watch(player, STILL, 5, lambda: player.velocity[1]).min() == approx(-53)


def test_a_roof_ends_a_jump_at_once():
    world = flat_world()
    add_block(world, (-5, 2.1, -5), (5, 3, 5))
    player = standing("classic", world)
    tick(player, JUMP)
    assert "land" in kinds(play(player, STILL, 0.25))


@pytest.mark.parametrize(("ticks_early", "jumps"), [(0, True), (5, True), (6, False), (20, False)])
def test_a_jump_pressed_in_the_air_is_remembered_for_a_tenth_of_a_second(ticks_early, jumps):
    player = standing("classic")
    tick(player, JUMP)
    take_off = player.snapshot()
    flight = int(np.argmax(watch(player, STILL, 2, lambda: player.grounded)))
    player.restore(take_off)
    play(player, STILL, (flight - ticks_early) * DT)
    assert ("jump" in kinds(tick(player, JUMP) + play(player, STILL, 1))) == jumps


def test_a_tap_is_not_lost_to_a_tick_of_no_length_or_a_buffer_of_none():
    player = standing(changes={"air.jump_buffer": 0})
    assert player.step(JUMP, 0) == []
    assert kinds(tick(player)) == ["jump"]


@pytest.mark.parametrize(
    ("preset", "late", "jumps"), [("default", 0.1, True), ("default", 0.15, False), ("classic", 0, False)]
)
def test_a_jump_just_after_an_edge_needs_coyote_time(preset, late, jumps):
    player = standing(preset, ledge_world())
    until(player, AHEAD, lambda: not player.grounded)
    play(player, AHEAD, late)
    assert ("jump" in kinds(tick(player, JUMP))) == jumps


def test_coyote_time_gives_no_second_jump_and_none_to_a_player_put_in_the_air():
    player = standing()
    assert kinds(play(player, JUMP, 0.2)) == ["jump"]
    player.teleport((0, 9, 0))
    assert play(player, JUMP, 0.2) == []


def test_walking_off_an_edge_is_a_fall_after_the_timeout():
    player = standing("orbit", ledge_world())
    until(player, AHEAD, lambda: not player.grounded)
    assert watch(player, AHEAD, 9 * DT, lambda: player.state).tolist() == ["walk"] * 7 + ["fall"] * 2


@pytest.mark.parametrize("preset", PRESETS)
def test_running_down_stairs_never_falls_or_lands(preset):
    player = standing(preset, stairs_world(), (0, 2.2, -6), yaw=180)
    for _ in range(240):
        assert "land" not in kinds(tick(player, RUN))
        assert player.state != "fall"
    assert player.position[1] < 0.02


@pytest.mark.parametrize(("preset", "velocity"), [("shooter", (0, -6)), ("classic", (5, 0)), ("default", None)])
def test_steering_in_the_air(preset, velocity):
    player = standing(preset)
    play(player, AHEAD, 1)
    tick(player, Input(move=(0, 1), jump=True))
    play(player, Input(move=(1, 0)), 0.2)
    turned = 45 * 0.25 * 0.2 * math.sqrt(0.5)
    assert player.velocity[::2] == approx(velocity or (turned, turned - 4), abs=1e-9)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_jump_from_against_a_crate_lands_on_it(preset):
    world = flat_world()
    add_block(world, (-5, 0, -50), (5, 0.7, -1))
    player = standing(preset, world)
    play(player, AHEAD, 2)
    tick(player, Input(move=(0, 1), jump=True))
    play(player, AHEAD, 1.5)
    assert player.position[1] == approx(0.71, abs=0.01)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_jump_pad_throws_the_player_whatever_its_air_control(preset):
    player = standing(preset)
    player.add_velocity((4, 10, 0))
    assert player.velocity == (4, 10, 0)
    assert play(player, STILL, 0.3) == []
    assert (player.state, player.position[0]) == ("jump", approx(1.2))
    assert kinds(play(player, STILL, 2)) == ["land"]
    assert player.velocity == (0, 0, 0)


def test_knockback_on_the_ground_slides_to_a_stop():
    player = standing("classic")
    player.add_velocity((8, 0, 0))
    play(player, STILL, 1)
    assert (player.position[0], player.velocity) == (approx(8**2 / 2 / 40, abs=0.1), (0, 0, 0))


def test_a_teleport_clears_the_velocity_and_is_not_interpolated():
    player = standing("shooter")
    tick(player, Input(move=(0, 1), jump=True))
    player.teleport((50, 10, 0), yaw=90)
    assert (player.velocity, player.yaw) == ((0, 0, 0), approx(90))
    assert player.camera(0).position == player.camera(1).position == approx((50, 11.65, 0))
    play(player, STILL, 0.2)
    assert player.position[::2] == (50, 0)


def test_a_new_player_can_run_and_jump_in_its_first_tick():
    player = fpsgl.Player(flat_world(), (0, 0, 0), fpsgl.load_settings("shooter"))
    assert kinds(tick(player, Input(move=(0, 1), jump=True))) == ["jump"]
    assert player.velocity == approx((0, 7 - 10 * DT, -6))


def test_a_spawn_just_above_the_floor_does_not_thud():
    assert play(fpsgl.Player(flat_world(), (0, 0.05, 0)), STILL, 1) == []


def test_flight_goes_where_the_player_looks_through_walls_and_ends_in_a_fall():
    world = flat_world()
    add_block(world, (-5, 0, -2), (5, 30, -1))
    player = standing(world=world)
    player.flying = True
    player.look(0, 30)
    play(player, AHEAD, 1)
    play(player, Input(rise=1, run=True), 0.5)
    assert player.position == approx((0, 4 + 12, -8 * math.cos(math.radians(30))), abs=0.02)
    assert player.velocity == approx((0, 24, 0))
    player.flying = False
    assert kinds(play(player, STILL, 2)) == ["land"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda player: player.step(Input(move=(math.nan, 0), look=(9, 9)), DT),
        lambda player: player.step(Input(move=(0, 1, 0)), DT),
        lambda player: player.step(Input(move="up"), DT),
        lambda player: player.step(Input(look=(9, math.inf)), DT),
        lambda player: player.step(Input(held=("swim",), look=(9, 9)), DT),
        lambda player: player.step(Input(jump=True, look=(9, 9)), -DT),
        lambda player: player.step((0, 1), DT),
        lambda player: player.look(9, math.nan),
        lambda player: player.zoom(None),
        lambda player: player.teleport((0, math.inf, 0), yaw=9),
        lambda player: player.teleport((9, 9, 9), yaw=math.nan),
        lambda player: player.add_velocity((1, 2)),
        lambda player: player.camera(math.nan),
        lambda player: setattr(player, "view", "second"),
        lambda player: setattr(player, "settings", "classic"),
        lambda player: setattr(player, "strides", {"walk": [(1, 0)]}),
    ],
)
def test_a_bad_argument_raises_and_changes_nothing(mistake):
    player = standing()
    play(player, RUN, 0.3)
    before = player.snapshot()
    with pytest.raises((ValueError, TypeError)):
        mistake(player)
    assert player.snapshot() == before


def test_a_player_that_cannot_be_made_leaves_nothing_in_the_world():
    world = fpsgl.World()
    with pytest.raises(ValueError, match="yaw"):
        fpsgl.Player(world, (0, 0, 0), yaw=math.nan)
    assert world.colliders == []


def test_a_jump_timeout_holds_a_press_until_so_long_after_the_landing():
    player = standing(changes={"air.jump_timeout": 0.5})
    assert kinds(tick(player, JUMP)) == ["jump"]
    until(player, STILL, lambda: player.grounded)
    landed = player.time
    tick(player, JUMP)
    until(player, STILL, lambda: not player.grounded)
    assert player.time - landed == approx(0.5 + DT)


@pytest.mark.parametrize(("height", "run"), [(0.4, 0.24), (0.4, 0.38), (0.5, 0.3), (0.5, 0.47)])
def test_walking_on_to_a_steep_bank_slides_down_it_rather_than_snapping_to_its_foot(height, run):
    world, quad = flat_world(), [(0, 1, 2), (0, 2, 3)]
    world.add_mesh([(-9, height, 9), (9, height, 9), (9, height, 0), (-9, height, 0)], quad)
    world.add_mesh([(-9, height, 0), (9, height, 0), (9, 0, -run), (-9, 0, -run)], quad)
    for z in np.linspace(0.3, 0.5, 8):
        player = standing("classic", world, (0, height, z), layer=0)
        assert watch(player, AHEAD, 0.7, lambda player=player: ground_speed(player)).max() < 8.1
