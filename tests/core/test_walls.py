import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import fpsgl
from tests.core.course import GRAVITY, JUMP_HEIGHT, JUMP_SPEED, Course, towards
from tests.core.geometry import block, cube, fence, flight, ground, landscape, mesh, ribbon


@pytest.mark.parametrize("heading", [2, 30, 70, 88])
def test_a_wall_of_many_panels_keeps_the_speed_along_it(heading):
    course = Course(ground(), fence([(x, 0.31) for x in np.arange(-1, 20, 0.13)])).stand((0, 0, 0))
    along, into = towards(heading, 5)
    trail = course.walk(along, into, seconds=3)
    assert np.abs(trail.strides[:, 0] * 60 / along - 1).max() < 0.01


def test_tiles_a_millimetre_out_of_true_do_not_trip():
    rng = np.random.default_rng(0)
    tiles = [block((x, x + 0.499), (-1, rng.uniform(0, 0.004)), (-2, 2)) for x in np.arange(-1, 12, 0.5)]
    panels = [block((x, x + 0.5), (0, 3), (0.32 + rng.uniform(0, 0.001), 1)) for x in np.arange(-1, 12, 0.5)]
    trail = Course(*tiles, *panels).stand((0, 0, 0)).walk(4, 2, seconds=2.5)
    assert trail.grounded.all() and (trail.strides[:, 0] * 60).min() > 3.8


@pytest.mark.parametrize("angle", [8, 45, 90, 150, 176])
@pytest.mark.parametrize("hz", [20, 240])
def test_pushing_into_a_corner_is_exactly_still_and_leaving_is_free(angle, hz):
    x, z = towards(angle / 2, 20)
    course = Course(ground(), fence([(-x, z), (0, 0), (-x, -z)])).stand((-6, 0, 0.03), hz)
    assert course.walk(6, seconds=4).ends_still
    assert course.walk(-6, seconds=1 / hz).strides[0, 0] == pytest.approx(-6 / hz)


def test_a_round_room_is_followed_without_catching():
    wall = fence([towards(degrees, 3) for degrees in range(0, 361, 5)])
    course = Course(ground(), wall).stand((2.6, 0, 0))
    x, _, z = course.walk(1, seconds=0.2).end
    for _ in range(200):
        trail = course.walk(*towards(np.degrees(np.arctan2(z, x)) + 60, 5), seconds=1 / 60, check=False)
        x, _, z = trail.end
        assert np.linalg.norm(trail.strides) * 60 > 4


@pytest.mark.parametrize(("width", "fits"), [(0.625, True), (0.6, False)])
def test_a_gap_passes_a_capsule_and_its_skin(width, fits):
    jambs = block((0, 2), (0, 3), (width / 2, 4)), block((0, 2), (0, 3), (-4, -width / 2))
    trail = Course(ground(), *jambs).stand((-1, 0, 0.15)).walk(3, seconds=3)
    assert trail.end[0] > 3 if fits else trail.end[0] < 0 and trail.ends_still


@pytest.mark.parametrize("lean", [-0.3, -0.02, 0, 0.02])
def test_pressing_on_a_wall_neither_shortens_nor_lengthens_a_jump(lean):
    course = Course(ground(), ribbon([(1, 0), (1 + 5 * lean, 5)])).stand((-1, 0, 0))
    course.walk(4)
    trail = course.walk(4, seconds=1, jumps=1)
    assert trail.climb == pytest.approx(JUMP_HEIGHT, rel=0.1 if lean < -0.1 else 0.01)
    assert (~trail.grounded).sum() == pytest.approx(120 * JUMP_SPEED / GRAVITY, abs=3)


def test_a_ceiling_ends_the_rise_and_not_the_run():
    course = Course(ground(), ground(2.0)).stand((0, 0, 0))
    trail = course.walk(5, seconds=0.5, jumps=1)
    assert trail.climb == pytest.approx(0.18, abs=1e-4) and trail.end[0] == pytest.approx(2.5, abs=1e-4)


@pytest.mark.parametrize("speed", [30, 3000, 1e9])
@pytest.mark.parametrize("hz", [1, 240])
def test_nothing_gets_out_of_a_closed_room(speed, hz):
    course = Course(cube(4)).stand((0, -4, 0), hz)
    for direction in np.random.default_rng(0).normal(size=(60, 3)):
        course.body.move(direction * speed, 1 / hz)
        assert np.abs((np.array(course.body.position) - course.shift) @ course.turn + (0, 0.9, 0)).max() < 3.7


def test_a_sprint_of_a_kilometre_in_one_tick_goes_all_the_way():
    trail = Course(ground(reach=3000), seed=0).stand((0, 0, 0), hz=1).walk(1000, seconds=1)
    assert trail.end == pytest.approx((1000, 0.01, 0), abs=0.003) and trail.grounded.all()


BURIED = {
    "in the floor": (0, -0.6, 0),
    "in a corner": (2.95, -0.1, 2.9),
    "astride a thin wall": (-2.04, 0, 0),
    "through a table": (0.3, 0, -2.2),
}


@pytest.mark.parametrize("name", BURIED)
def test_a_buried_spawn_comes_free_nearby_in_one_move(name):
    things = block((-3, 3), (0, 4), (-3, 3)), block((-2.1, -2), (0, 4), (-3, 3)), block((0, 1), (0.7, 0.75), (-3, -2))
    course = Course(*things).put(BURIED[name])
    trail = course.walk(seconds=0.5)
    assert np.linalg.norm(trail.end - BURIED[name]) < 0.8 and trail.end[1] > 0 and course.body.grounded


def test_a_spawn_with_no_room_is_crushed_and_can_walk_out():
    course = Course(ground(), block((-4, 4), (1.6, 1.7), (-4, 4))).put((0, 0.01, 0))
    course.walk(seconds=0.2, check=False)
    assert course.body.crushed
    assert course.walk(5, seconds=1.5, check=False).end[0] > 7 and not course.body.crushed


def test_a_wall_added_through_a_character_puts_it_aside():
    course = Course(ground(), seed=0).stand((0, 0, 0))
    course.world.add_mesh(*mesh(fence([(0.1, -3), (0.1, 3)])))
    assert course.walk(seconds=0.1).end[0] == pytest.approx(-0.21, abs=1e-4)


def test_removing_the_floor_starts_a_fall():
    course = Course(ground(), seed=0).stand((0, 0, 0))
    course.world.remove(course.body.ground)
    assert course.walk(check=False).end[1] < -9


def test_flags_and_hits_say_what_was_touched():
    course = Course(ground(), ground(2.0), seed=0).stand((0, 0, 0))
    body, level = course.body, course.body.ground
    wall = course.world.add_mesh(*mesh(fence([(1, -3), (1, 3)])), name="wall")
    assert body.move((60, 0, 30), 1 / 60) == fpsgl.Collision.SIDES | fpsgl.Collision.BELOW
    assert [(hit.collider, hit.normal) for hit in body.hits] == [(wall, (-1, 0, 0)), (level, (0, 1, 0))]
    assert body.hits[0].point[0] == pytest.approx(1) and body.hits[1].point == pytest.approx((0.69, 0, 0.5))
    assert body.velocity == pytest.approx((0.69 * 60, 0, 30))
    assert body.move((0, 60, 0), 1 / 60) == fpsgl.Collision.ABOVE and body.ground is None


def test_tracing_shows_the_probes_of_a_step():
    course = Course(ground(), block((1, 5), (0, 0.2), (-3, 3)), seed=0).stand((0.65, 0, 0))
    course.body.tracing = True
    course.body.move((5, 0, 0), 1 / 60)
    probe = course.body.probes[0]
    assert not probe.blocked and probe.start[0] < 1 < probe.end[0] and probe.start[1] == pytest.approx(0.211)


def test_standing_up_waits_for_headroom():
    course = Course(ground(), block((1, 3), (1.3, 2), (-3, 3))).stand((0, 0, 0))
    body = course.body
    assert body.resize(1.2)
    foot = course.walk(2).end
    assert not body.resize(1.8) and body.height == 1.2 and (course.walk(seconds=0.1).end == foot).all()
    course.walk(2)
    assert body.resize(1.8) and body.height == 1.8


def test_layers_and_masks_decide_what_blocks():
    course = Course(ground(), seed=0)
    wall = course.world.add_mesh(*mesh(fence([(1, -3), (1, 3)])), layer=2)

    def is_blocked():
        return course.stand((0, 0, 0)).walk(3).end[0] < 1

    assert is_blocked()
    course.body.mask = ~2
    assert not is_blocked()
    wall.layer = 6
    assert is_blocked()
    wall.enabled = False
    assert not is_blocked()


def test_many_meshes_walk_like_one():
    soup = landscape(np.random.default_rng(0).uniform(0, 0.07, (40, 40)), 0.1)
    whole, pieces = Course(soup, seed=0), Course(ground(-50), seed=0)
    for triangle in soup:
        pieces.world.add_mesh(*mesh(triangle))
    first, second = (course.stand((-1.5, 0.2, 0)).walk(2, 0.4, seconds=1.5).points for course in (whole, pieces))
    assert (first == second).all()


def test_a_static_move_allocates_nothing():
    body = Course(ground(), flight(0.2, 0.3, 9), fence([(0, 1), (9, 1)]), seed=0).stand((-1, 0, 0)).body
    velocities = iter([(4.0, -1.0, 2.0), (4.0, 1.0, 2.0)] * 100)
    tracemalloc.start()
    for velocity in velocities:
        body.move(velocity, 0.01)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak == 0 and body.position[0] > 1


@pytest.mark.parametrize("nook", json.loads(Path(__file__).with_name("nooks.json").read_text(encoding="utf-8")))
def test_pushing_into_a_nook_that_deflects_both_ways_comes_to_rest(nook):
    """The soak found these in random clutter."""
    course = Course(np.reshape(nook["triangles"], (-1, 3, 3)), seed=0, **nook["capsule"]).put(nook["foot"], nook["hz"])
    course.body.move((0, 0, 0), 0)
    assert course.walk(*nook["wish"], seconds=80 / nook["hz"]).ends_still and course.body.grounded
