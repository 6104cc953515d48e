"""The built-in character, driven by a real player and measured by its skinned vertices."""

import numpy as np
import pytest

from fpsgl import Input
from fpsgl.control import PRESETS
from tests.animation.walkers import DT, FORWARD, TOUCHING, Walker

RUN, CROUCH_WALK = Input(move=(0, 1), run=True), Input(move=(0, 1), crouch=True)


@pytest.mark.parametrize("preset", PRESETS)
def test_planted_feet_do_not_slide_at_a_presets_speeds(preset):
    walker = Walker(preset=preset)
    soles = walker.soles()
    for input in FORWARD, RUN, CROUCH_WALK:
        assert walker.slide(input, soles) < 0.1


def test_planted_feet_do_not_slide_at_speeds_in_between():
    walker = Walker(preset="classic")
    soles = walker.soles()
    for speed in 0.4, 0.85, 1.9, 2.1, 2.3, 2.5, 3.0, 3.9, 4.4, 6.6, 7.4, 8.5:
        assert walker.slide(Input(move=(0, speed / 10), run=True), soles) < 0.1, speed


@pytest.mark.parametrize("input", [FORWARD, RUN, CROUCH_WALK], ids=["walk", "run", "crouch"])
def test_footsteps_fall_as_each_foot_lands(input):
    walker = Walker()
    soles = walker.soles()
    left = walker.body()[soles, 0] < 0
    walker.settle(input)
    down, footsteps = [], []
    for tick in range(100):
        footsteps += [tick for event in walker.tick(input) if event.kind == "footstep"]
        heights = walker.body()[soles, 1]
        down.append([heights[left].min() < TOUCHING, heights[~left].min() < TOUCHING])
    landings = np.flatnonzero((np.diff(np.array(down, int), axis=0) > 0).any(axis=1)) + 1
    inner = [tick for tick in footsteps if 2 < tick < 97]
    assert len(inner) >= 2
    assert abs(len(landings) - len(footsteps)) <= 1
    assert all(np.abs(landings - tick).min() <= 1 for tick in inner)


def test_a_run_leaves_the_ground_and_a_walk_never_does():
    def highest_clearance(input):
        walker = Walker().settle(input)
        return max(walker.run(input, DT).body()[:, 1].min() for _ in range(45))

    assert highest_clearance(FORWARD) < TOUCHING
    assert highest_clearance(RUN) > 0.04


@pytest.mark.parametrize("preset", ["orbit", "adventure"])
def test_it_is_as_tall_as_its_capsule_standing_and_crouched(preset):
    walker = Walker(preset=preset)
    for input in Input(), Input(crouch=True), CROUCH_WALK:
        top = walker.settle(input).body()[:, 1].max()
        assert 0.93 < top / walker.player.character.height < 1.01


def test_no_change_of_state_makes_a_bone_jump():
    walker = Walker(preset="shooter")  # which changes speed at once
    bones = [node for node in walker.avatar.node.walk() if node.name.startswith(("Head", "Hand", "Foot"))]
    jump = Input(jump=True)
    script = [(FORWARD, 20), (Input(), 5), (Input(crouch=True), 8), (RUN, 20), (jump, 1), (Input(), 44), (jump, 1)]
    script += [(Input(crouch=True), 20), (Input(), 60)]
    places = []
    for input, ticks in script:
        for _ in range(ticks):
            walker.player.step(input, DT)
            for alpha in np.arange(1, 5) / 4:
                walker.draw(alpha, DT / 4)
                places.append([np.subtract(bone.world_position, walker.avatar.node.position) for bone in bones])
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=2) / (DT / 4)
    assert speeds.max() < 22  # m/s: a cut of 9 cm would be more, and a sprinter's foot reaches 15


def test_frames_between_two_ticks_are_all_different_poses():
    walker = Walker().settle(RUN)
    walker.player.step(RUN, DT)
    knees = []
    for alpha in 0.25, 0.5, 0.75, 1:
        walker.draw(alpha, DT / 4)
        knees.append(walker.scene.find("Shin.L").rotation)
    assert len(set(knees)) == 4


@pytest.mark.parametrize("side", [-1, 1])
def test_it_leans_into_a_turn(side):
    walker = Walker().run(RUN, 0.5).run(Input(move=(0, 1), run=True, look=(2 * side, 0)), 0.7)
    right = np.cross(walker.player.facing, (0, 1, 0))
    assert 0.1 < side * walker.bone("Head") @ right < 0.45
    assert abs(walker.settle(RUN).bone("Head") @ np.cross(walker.player.facing, (0, 1, 0))) < 0.05


@pytest.mark.parametrize(("phase", "pushing", "driving"), [(0.05, "L", "R"), (0.55, "R", "L")])
def test_a_running_jump_pushes_off_the_leg_that_leads(phase, pushing, driving):
    walker = Walker().settle(RUN)
    while abs(walker.player.animation().phase - phase) > 0.03:
        walker.tick(RUN)
    walker.tick(Input(move=(0, 1), run=True, jump=True))
    walker.run(RUN, 0.2)
    assert walker.bone(f"Shin.{driving}")[2] < walker.bone(f"Shin.{pushing}")[2] - 0.3


def test_a_longer_drop_bends_the_knees_more_and_they_straighten_again():
    def lowest_hips(drop):
        walker = Walker()
        walker.player.teleport((0, drop, 0))
        lowest = min(walker.run(Input(), DT).bone("Hips")[1] for _ in range(100))
        assert walker.bone("Hips")[1] == pytest.approx(0.95, abs=0.02)
        return lowest

    assert lowest_hips(4) < lowest_hips(0.6) - 0.08 < 0.85


def test_drawing_leaves_the_simulation_bit_for_bit_the_same():
    drawn, undrawn = Walker(preset="adventure"), Walker(preset="adventure")
    random = np.random.default_rng(0)
    for _ in range(150):
        input = Input(move=tuple(random.uniform(-0.3, 1, 2)), jump=random.random() < 0.03, look=(3, 0))
        assert [e.kind for e in drawn.player.step(input, DT)] == [e.kind for e in undrawn.player.step(input, DT)]
        for _ in range(random.integers(3)):
            drawn.draw(random.random(), random.random() / 30)
    assert drawn.player.snapshot() == undrawn.player.snapshot()
