import math
import pickle

import numpy as np
import pytest

import fpsgl
from tests.core.geometry import block, cube, ground, landscape, mesh, ribbon, rubble
from tests.navigation.walking import turned, two_rooms, walks, world_of

WEST, EAST = (-4, 0, 3), (4, 0, 3)


def test_a_path_over_open_ground_is_a_straight_line():
    nav = fpsgl.NavMesh(world_of(ground(reach=20)))
    assert nav.path((-15, 0, 2), (11, 0, -7)).tolist() == [[-15, 0, 2], [11, 0, -7]]
    assert nav.distance((0, 0, 0), (3, 0, 4)) == pytest.approx(5)
    assert nav.path((1, 0, 1), (1, 0, 1)).shape == (2, 3)


def test_a_path_through_a_door_is_nearly_the_shortest():
    nav = fpsgl.NavMesh(world_of(two_rooms()))
    assert nav.distance(WEST, EAST) == pytest.approx(2 * math.hypot(4, 2.8), rel=0.02)


@pytest.mark.parametrize("seed", range(30))
def test_a_door_is_passed_at_any_angle_if_the_capsule_fits_and_never_if_not(seed):
    rng = np.random.default_rng(seed)
    place, thickness = (rng.uniform(0, 90) * (seed > 3), rng.uniform(-1, 1, 3)), rng.choice([0.001, 0.1, 0.4, 3])
    start, goal = turned([WEST, EAST], *place)
    fitting = fpsgl.NavMesh(world_of(turned(two_rooms(0.622, thickness, 1.83), *place)))
    assert walks(fitting, start, goal) and walks(fitting, goal, start)
    for tight in two_rooms(0.6, thickness), two_rooms(1, thickness, 1.79):
        assert fpsgl.NavMesh(world_of(turned(tight, *place))).path(start, goal) is None


@pytest.mark.parametrize("angle", [0, 17, 45])
@pytest.mark.parametrize(("riser", "tread"), [(0.18, 0.28), (0.2, 0.2), (0.3, 0.3), (0.3, 1), (0.25, 0.15)])
def test_stairs_lead_to_a_storey_over_the_floor(riser, tread, angle):
    count = round(3 / riser)
    profile = [(i * tread, (i + up) * riser) for i in range(count) for up in (0, 1)]
    top, end = count * riser, count * tread
    upper = block((end, end + 4), (top - 0.2, top), (-3, 3))
    nav = fpsgl.NavMesh(
        world_of(turned(np.concatenate([ground(reach=16), ribbon([*profile, (end, top)], (-0.6, 0.6)), upper]), angle)),
        max_drop=0,
    )
    below, above = turned([(end + 2, 0, 2), (end + 2, top, 2)], angle)
    assert walks(nav, below, above) and walks(nav, above, below)


@pytest.mark.parametrize(("height", "climbed"), [(0.3, True), (0.31, False)])
def test_a_ledge_is_a_step_up_to_the_step_height_and_then_only_a_drop(height, climbed):
    nav = fpsgl.NavMesh(world_of(ground(reach=8), block((0, 4), (0, height), (-2, 2))))
    assert (nav.path((-2, 0, 0), (2, height, 0)) is not None) == climbed
    assert walks(nav, (2, height, 0), (-2, 0, 0))


@pytest.mark.parametrize(("degrees", "climbed"), [(44.9, True), (45.5, False)])
def test_a_slope_is_walked_up_to_the_limit(degrees, climbed):
    top = 3 * math.tan(math.radians(degrees))
    nav = fpsgl.NavMesh(world_of(ribbon([(-4, 0), (0, 0), (3, top), (7, top)], (-2, 2))))
    assert (nav.path((-2, 0, 0), (5, top, 0)) is not None) == climbed
    assert walks(nav, (-2, 0, 0), (5, top, 0)) == climbed


@pytest.mark.parametrize("angle", [0, 10, 45, 77])
def test_a_narrow_beam_is_a_bridge(angle):
    parts = [block((-6, -2), (-1, 0), (-2, 2)), block((2, 6), (-1, 0), (-2, 2)), block((-2, 2), (-1, 0), (-0.05, 0.05))]
    nav = fpsgl.NavMesh(world_of(turned(np.concatenate(parts), angle)))
    assert walks(nav, *turned([(-4, 0, 1), (4, 0, 1)], angle))


def test_drops_go_one_way_and_no_further_than_max_drop():
    world = world_of(ground(reach=10), block((-2, 2), (0, 2), (-2, 2)))
    nav, top, bottom = fpsgl.NavMesh(world), (0, 2, 0), (7, 0, 0)
    assert "drop" in [how for how, _ in nav.route(top, bottom)] and walks(nav, top, bottom)
    assert nav.path(bottom, top) is None and nav.distance(bottom, top) == math.inf
    assert fpsgl.NavMesh(world, max_drop=1.9).path(top, bottom) is None
    assert nav.areas[nav.reachable(top) & ~nav.reachable(top, back=True)].sum() == pytest.approx(400 - 4.6**2, rel=0.05)


def test_jumps_are_off_until_asked_for():
    world = world_of(block((-5, 0), (-9, 0), (-2, 2)), block((1.2, 6), (-9, 0.5), (-2, 2)))
    ends = (-3, 0, 0), (4, 0.5, 0)
    assert fpsgl.NavMesh(world).path(*ends) is None
    assert "jump" in [how for how, _ in fpsgl.NavMesh(world, jump_height=1).route(*ends)]
    assert fpsgl.NavMesh(world, jump_height=0.4).path(*ends) is None
    assert fpsgl.NavMesh(world, jump_height=1, jump_distance=0.5).path(*ends) is None


def test_a_door_that_closes_bars_the_way_until_it_opens():
    world = world_of(two_rooms())
    door = world.add_mesh(*mesh(block((-0.03, 0.03), (0, 2.1), (-0.5, 0.5))), kinematic=True)
    nav = fpsgl.NavMesh(world)
    assert nav.path(WEST, EAST) is None and nav.path((-0.35, 0, 0), WEST) is not None
    door.teleport((0, 2, 0))
    assert walks(nav, WEST, EAST)
    door.move_to((0, 0, 0))
    world.step(1)
    assert nav.path(WEST, EAST) is None
    door.enabled = False
    assert walks(nav, WEST, EAST)


def test_paths_go_round_a_crate_wherever_it_is_and_over_a_flat_one():
    world = world_of(ground(reach=10))
    nav, ends = fpsgl.NavMesh(world), ((-4, 0, 0), (4, 0, 0))
    world.add_box((1, 0.2, 1), (2, 0.1, 0))
    crate = world.add_box((1, 1, 3), (0, 0.5, 0), mass=1000)
    assert 8.7 < nav.distance(*ends) < 9.1 and walks(nav, *ends)
    crate.position = (0, 0.5, 5)
    assert nav.distance(*ends) == 8


def test_a_static_mesh_that_comes_or_goes_is_noticed():
    world = world_of(two_rooms())
    nav = fpsgl.NavMesh(world)
    plug = world.add_mesh(*mesh(cube(1)))
    assert nav.path(WEST, EAST) is None
    world.remove(plug)
    assert walks(nav, WEST, EAST)


@pytest.mark.parametrize("seed", range(6))
def test_paths_over_hills_and_rubble_are_walked(seed):
    rng = np.random.default_rng(seed)
    nav = fpsgl.NavMesh(world_of(landscape(rng.uniform(-0.5, 0.2, (13, 13)), 1.5), rubble(rng, 40, 8)))
    trips = [pair for pair in nav.sample(60, seed).reshape(-1, 2, 3) if nav.path(*pair) is not None]
    assert len(trips) > 20
    assert all(walks(nav, *pair) for pair in trips)


def test_samples_are_places_to_stand_and_are_spread_by_area():
    world = world_of(two_rooms(0.3))
    nav = fpsgl.NavMesh(world, bounds=((-8, -1, -6), (8, 1, 6)))
    points = nav.sample(400, seed=1)
    assert all(world.capsule_fits(point, 0.3, 1.8) for point in points) and np.allclose(points[:, 1], 0.01, atol=0.003)
    assert 160 < (points[:, 0] < 0).sum() < 240
    assert np.array_equal(points, nav.sample(400, seed=1)) and not np.array_equal(points, nav.sample(400))
    assert (nav.sample(50, reachable_from=EAST)[:, 0] > 0).all()
    assert nav.nearest((0.2, 1, 3)) == pytest.approx((0.41, 0.01, 3), abs=0.1)
    assert len(set(nav.components)) == 2


def test_neighbours_share_a_side_and_triangles_face_up():
    world = world_of(two_rooms())
    world.add_sphere(0.5, (3, 0.5, 0))
    nav = fpsgl.NavMesh(world)
    triangles, (a, b, c) = nav.triangles, nav.vertices[nav.triangles].transpose(1, 0, 2)
    assert (np.cross(b - a, c - a)[:, 1] > 0).all()
    for (row, side), other in np.ndenumerate(nav.neighbours):
        assert other == -1 or {triangles[row, side], triangles[row, (side + 1) % 3]} < set(triangles[other])


def test_a_pickle_gives_the_same_paths_and_follows_its_own_world():
    world = world_of(two_rooms())
    world.add_box((1, 1, 1), (-2, 0.5, 1.5))
    nav = fpsgl.NavMesh(world)
    twin = pickle.loads(pickle.dumps(nav))
    assert np.array_equal(twin.path(WEST, EAST), nav.path(WEST, EAST))
    twin.world.colliders[1].position = (0, 0.5, 0)
    assert twin.path(WEST, EAST) is None and nav.path(WEST, EAST) is not None


def test_a_level_far_from_the_origin_has_the_same_paths():
    shift, world = np.array((4e6, 300, -6e6)), fpsgl.World()
    vertices, triangles = mesh(two_rooms(0.63))
    world.add_mesh(vertices + shift, triangles)
    assert walks(fpsgl.NavMesh(world), WEST + shift, EAST + shift)


def test_a_wide_ground_plane_costs_few_triangles():
    nav = fpsgl.NavMesh(world_of(ground(reach=1000)))
    assert len(nav.triangles) < 50 and nav.distance((-900, 0, 0), (900, 0, 0)) == 1800


def test_an_empty_world_and_points_off_the_mesh_have_no_paths():
    empty, nav = fpsgl.NavMesh(fpsgl.World()), fpsgl.NavMesh(world_of(ground(reach=3)))
    assert empty.path(WEST, EAST) is None and empty.nearest(WEST) is None and empty.triangles.shape == (0, 3)
    assert pickle.loads(pickle.dumps(empty)).distance(WEST, EAST) == math.inf
    with pytest.raises(ValueError, match="nowhere to stand"):
        empty.sample(1)
    for point in (50, 0, 0), (0, 50, 0), (0, -9, 0):
        assert nav.path((0, 0, 0), point) is None and nav.path(point, (0, 0, 0)) is None and nav.nearest(point) is None


@pytest.mark.parametrize(
    "call",
    [
        lambda nav: nav.path((math.nan, 0, 0), EAST),
        lambda nav: nav.distance(WEST, (0, math.inf, 0)),
        lambda nav: nav.nearest((0, 0)),
        lambda nav: nav.sample(-1),
        lambda nav: fpsgl.NavMesh(nav.world, radius=0),
        lambda nav: fpsgl.NavMesh(nav.world, height=0.5),
        lambda nav: fpsgl.NavMesh(nav.world, bounds=(0, 1)),
        lambda nav: fpsgl.NavMesh(nav.world, bounds=((1, 1, 1), (0, 0, 0))),
        lambda nav: fpsgl.NavMesh(nav.world, bounds=((0, 0, 0), (1, math.nan, 1))),
        lambda nav: fpsgl.NavMesh.__new__(fpsgl.NavMesh).path(WEST, EAST),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(ValueError):
        call(fpsgl.NavMesh(world_of(ground(reach=1))))


def test_paths_wade_but_do_not_swim():
    world = world_of(ribbon([(-9, 0), (0, 0), (9, -3)], (-5, 5)))
    nav, shore, shallows, depths = fpsgl.NavMesh(world), (-5, 0, 0), (2.4, -0.8, 0), (6, -2, 0)
    world.add_trigger((9, 4, 20), (4.5, -2, 0), kind="water")
    assert walks(nav, shore, shallows) and nav.path(shore, depths) is None
    assert walks(fpsgl.NavMesh(world, wade_depth=math.inf), shore, depths)
