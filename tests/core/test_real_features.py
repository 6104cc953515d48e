"""Things that real levels are full of."""

import numpy as np
import pytest

from tests.core.course import JUMP_HEIGHT, Course, towards
from tests.core.geometry import block, fan, fence, flight, ground, hill, landscape, ribbon

WIDE = (-30, 30)
PACES = [(0.5, 240), (4, 60), (10, 30)]


def pipe(radius, sides=12, height=None):
    turns = np.linspace(0, 360, sides + 1) + 7
    return ribbon([np.add(towards(turn, radius), (0, height or radius)) for turn in turns])


@pytest.mark.parametrize(("speed", "hz"), PACES)
@pytest.mark.parametrize("sides", [5, 8, 32])
def test_a_low_pipe_is_stepped_over_and_a_high_one_is_not(speed, hz, sides):
    for radius, passes in ((0.04, True), (0.14, True), (0.25, False), (0.5, False)):
        trail = Course(ground(), pipe(radius, sides)).stand((-1.5, 0, 0), hz).walk(speed, seconds=3 / speed)
        assert trail.grounded.all()
        assert trail.end[0] > 1.45 if passes else trail.end[0] < 0


@pytest.mark.parametrize(("speed", "hz"), PACES)
def test_a_sheet_on_edge_is_a_step_or_a_wall_by_its_height(speed, hz):
    for height, passes in ((0.05, True), (0.3, True), (0.31, False)):
        course = Course(ground(), fence([(0, -9), (0, 9)], (0, height))).stand((-1, 0, 0), hz)
        trail = course.walk(speed, seconds=2 / speed)
        assert trail.grounded.all() and (trail.end[0] > 0.98) == passes


@pytest.mark.parametrize(("speed", "hz"), PACES)
def test_a_railing_with_a_low_bar_is_not_climbed(speed, hz):
    bars = [pipe(0.02, 6, height) for height in (0.15, 0.4, 0.65, 0.9)]
    trail = Course(ground(), *bars).stand((-1, 0, 0), hz).walk(*towards(20, speed), seconds=3 / speed)
    assert trail.end[0] < 0 and trail.climb < 0.003


def test_a_skirting_board_is_not_stood_on():
    course = Course(ground(), block((0, 1), (0, 3), WIDE), block((-0.06, 0), (0, 0.25), WIDE)).stand((-1, 0, 0))
    trail = course.walk(3, 3, seconds=2)
    assert trail.climb < 0.003 and trail.end[2] == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize(("speed", "hz"), PACES)
@pytest.mark.parametrize("offset", [0, 0.1, 0.25])
def test_the_corner_of_a_low_box_and_a_low_spike_are_stepped_over(speed, hz, offset):
    base = [(0, 0, -0.05), (0.05, 0, 0), (0, 0, 0.05), (-0.05, 0, 0), (0, 0, -0.05)]
    diamond = [(-0.5, 0), (0, 0.5), (0.5, 0), (0, -0.5), (-0.5, 0)]
    box = np.concatenate([fence(diamond, (0, 0.28)), fan(*[(x, 0.28, z) for x, z in diamond[:4]])])
    for obstacle in (fan((0, 0.25, 0), *base), box):
        trail = Course(ground(), obstacle).stand((-1.5, 0, offset), hz).walk(speed, seconds=3 / speed)
        assert trail.grounded.all() and trail.end == pytest.approx((1.5, 0.01, offset), abs=0.03)


@pytest.mark.parametrize(("speed", "hz"), PACES)
def test_a_ramp_is_boarded_from_its_side_only_where_that_is_low(speed, hz):
    ramp = np.concatenate([ribbon([(0, 0), (6, 3)], (0, 4)), fan((0, 0, 0), (6, 3, 0), (6, 0, 0))])
    for x, boards in ((0.4, True), (0.9, False)):
        trail = Course(ground(), ramp).stand((x, 0, -1), hz).walk(0, speed, seconds=2 / speed)
        assert trail.grounded.all() and (trail.end[2] > 0.97) == boards


@pytest.mark.parametrize(("speed", "hz"), PACES)
@pytest.mark.parametrize("heading", [60, 85, 90])
def test_stairs_are_crossed_sideways_without_slowing(speed, hz, heading):
    course = Course(ground(), flight(0.17, 0.3, 30)).stand((2.95, 1.75, 0), hz)
    for turn in (0, 180):
        wish = towards(heading + turn, speed)
        trail = course.walk(*wish, seconds=5 / speed)
        assert trail.grounded.all() and np.abs(trail.strides[:, ::2] * hz - wish).max() < 0.01 * speed


@pytest.mark.parametrize(("speed", "hz"), PACES)
def test_a_kerb_then_a_ledge_are_each_measured_from_their_own_foot(speed, hz):
    course = Course(ground(), block((0, 9), (0, 0.25), WIDE), block((0.4, 9), (0, 0.6), WIDE)).stand((-1, 0, 0), hz)
    trail = course.walk(speed, seconds=3 / speed)
    assert trail.end == pytest.approx((0.09, 0.26, 0), abs=0.003)


@pytest.mark.parametrize(("speed", "hz"), PACES)
def test_a_hill_that_steepens_stops_the_walk_where_it_passes_the_limit(speed, hz):
    profile = [(4 * np.sin(turn), 4 - 4 * np.cos(turn)) for turn in np.radians(np.arange(0, 91, 4))]
    trail = Course(ground(), ribbon(profile)).stand((-1, 0, 0), hz).walk(speed, seconds=12 / speed)
    assert trail.grounded.all() and trail.ends_still and 1 < trail.end[1] < 1.13


def test_a_dome_is_walked_down_until_it_is_too_steep_and_then_slid_off():
    trail = Course(ground(), pipe(3, 60)).stand((0, 6, 0)).walk(2, seconds=3)
    assert trail.grounded[trail.points[1:, 0] < 2.2].all() and trail.end[1] < 0.011
    assert not trail.grounded[(trail.points[1:, 0] > 2.55) & (trail.points[1:, 1] > 0.02)].any()


@pytest.mark.parametrize("sides", [3, 4, 16])
def test_a_funnel_holds_a_character_still_and_can_be_jumped_in(sides):
    rim = [towards(turn, 2) for turn in np.linspace(0, 360, sides + 1)]
    course = Course(fan((0, 0, 0), *[(x, 4, z) for x, z in rim])).put((0.2, 3, 0.1))
    assert course.walk(seconds=2).ends_still and course.body.grounded
    assert course.walk(3, 1).ends_still
    assert course.walk(jumps=1).climb == pytest.approx(JUMP_HEIGHT, abs=0.01)


def test_a_narrow_beam_is_walked_along_off_centre():
    course = Course(block((-1, 20), (-0.1, 0), (-0.02, 0.02))).stand((0, 0, 0.25))
    trail = course.walk(6, seconds=2)
    assert trail.grounded.all() and trail.end[0] == pytest.approx(12, abs=0.01)


def test_the_foot_of_a_steep_slope_is_followed_at_the_pace_along_it():
    trail = Course(ground(), hill(50)).stand((-0.5, 0, -9)).walk(3, 4, seconds=3)
    assert trail.grounded.all() and trail.climb < 0.003 and trail.end[2] == pytest.approx(3, abs=0.01)


def test_a_hillside_is_walked_up_along_a_wall_and_under_eaves():
    slope = landscape(np.fromfunction(lambda x, z: 0.3 * x + 0.1 * z, (40, 40)), 0.5)
    for lean in (-0.3, 0, 0.3):
        wall = fence([(-20, 1), (20, 1)], (0, 20))
        wall[..., 2] += lean * (wall[..., 1] - 7.8 - 0.6 * wall[..., 0])
        trail = Course(slope, wall).stand((-5, 4.9, -0.5)).walk(4, 2, seconds=2.5)
        assert trail.grounded.all() and trail.end[0] == pytest.approx(5, abs=0.05)
