import copy
import gc

import numpy as np
import pytest

import fpsgl
from tests.core.geometry import block, fan, ground, landscape, mesh

NAN, INF, DT = float("nan"), float("inf"), 1 / 60
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 0, 1)]

MISTAKES = [
    ("world.add_mesh([(0, NAN, 0)] * 3, [(0, 1, 2)])", "vertices"),
    ("world.add_mesh(np.full((3, 3), 1e30), [(0, 1, 2)])", "vertices"),
    ("world.add_mesh(np.zeros((3, 2)), [(0, 1, 2)])", r"\[N, 3\]"),
    ("world.add_mesh('abc', [(0, 1, 2)])", "vertices"),
    ("world.add_mesh(CORNERS, [0, 1, 2])", r"\[N, 3\]"),
    ("world.add_mesh(CORNERS, [(0, 1, 3)])", "index 3"),
    ("world.add_mesh(CORNERS, [(0, 1, -1)])", "index -1"),
    ("world.add_mesh(CORNERS, [(0, 1, 2**32 + 2)])", "index"),
    ("world.add_mesh(CORNERS, [(0, 1, 1.5)])", "integers"),
    ("world.add_mesh(CORNERS, np.broadcast_to([0, 1, 2], (10**9, 3)))", "100,000,000"),
    ("world.add_mesh(np.broadcast_to([0.0, 1, 2], (10**10, 3)), [(0, 1, 2)])", "rows"),
    ("world.add_mesh(CORNERS, [(0, 1, 2)], layer=2**40)", "layer"),
    ("world.add_trigger((1, 0, 1), (0, 0, 0))", "size"),
    ("world.add_trigger((1, 1, 1), (0, 0, 0), layer='a')", "layer"),
    ("world.step(-1)", "dt"),
    ("world.step(NAN)", "dt"),
    ("world.remove(fpsgl.Character(fpsgl.World(), (0, 0, 0)))", "not in this world"),
    ("world.raycast((0, 0, 0), (0, 0, 0), 1)", "direction"),
    ("world.raycast((0, INF, 0), (0, 1, 0), 1)", "origin"),
    ("world.raycast((0, 0, 0), (0, 1, 0), -1)", "max_distance"),
    ("world.raycast((0, 0, 0), (0, 1, 0), ignore='floor')", "ignore"),
    ("world.raycast_batch([(0, 0, 0)], [(0, 0, 0)])", "row 0"),
    ("world.raycast_batch(np.ones((2, 3)), np.ones((3, 3)))", "shape"),
    ("world.sweep_capsule((0, 0, 0), 1, 1.9, (0, 1, 0))", "wider"),
    ("world.sweep_sphere((0, 0, 0), 0, (0, 1, 0))", "radius"),
    ("world.restore('text')", "bytes"),
    ("fpsgl.Character(world, (0, 0, 0), radius=1, height=1.9)", "wider"),
    ("fpsgl.Character(world, (0, 0, 0), radius=-1)", "radius"),
    ("fpsgl.Character(world, (0, 0, 0), slope_limit=91)", "slope_limit"),
    ("fpsgl.Character(world, (0, 0, 0), step_height=NAN)", "step_height"),
    ("fpsgl.Character(world, (1e30, 0, 0))", "foot"),
    ("fpsgl.Character(None, (0, 0, 0))", "World"),
    ("fpsgl.StaticMesh()", "add_"),
    ("body.__init__(world, (0, 0, 0))", "already"),
    ("body.move((0, NAN, 0), DT)", "velocity"),
    ("body.move((0, 10**400, 0), DT)", "velocity"),
    ("body.move((1, 0), DT)", "3 numbers"),
    ("body.move('xyz', DT)", "3 numbers"),
    ("body.move((1, None, 0), DT)", "velocity"),
    ("body.move((1, 0, 0), -DT)", "dt"),
    ("body.move((1, 0, 0), INF)", "dt"),
    ("body.resize(0.5)", "wider"),
    ("body.teleport((0, INF, 0))", "foot"),
    ("lift.move_to((1, 0, 0), (0, 0, 0, 0))", "rotation"),
    ("lift.move_to((NAN, 0, 0))", "position"),
    ("fpsgl.Crowd(world, [(0, 0, 0)], threads=0)", "threads"),
    ("fpsgl.Crowd(world, np.broadcast_to(0.0, (10**9, 3)))", "10,000,000"),
    ("crowd.move([(1, 0, 0)], DT)", "2 rows"),
    ("crowd.move([(1, 0, 0), (NAN, 0, 0)], DT)", "row 1"),
    ("crowd.step('default', np.ones((2, 2)), DT)", "settings"),
    ("crowd.step(fpsgl.load_settings('default'), np.ones((2, 2)), DT, jump=[True])", "jump"),
    ("crowd.teleport([5], (0, 0, 0))", "rows"),
    ("copy.copy(world)", "deepcopy"),
]


@pytest.mark.parametrize(("call", "message"), MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(call, message):
    world = fpsgl.World()
    things = {
        "world": world,
        "lift": world.add_mesh(*mesh(ground()), kinematic=True),
        "body": fpsgl.Character(world, (0, 1, 0)),
        "crowd": fpsgl.Crowd(world, CORNERS[:2]),
        "copy": copy,
    }
    before = world.snapshot()
    with pytest.raises((ValueError, TypeError), match=message):
        eval(call, globals(), things)
    assert world.snapshot() == before


def test_any_three_numbers_are_a_vector_and_any_array_layout_a_mesh():
    vertices, triangles = mesh(ground())
    world = fpsgl.World()
    world.add_mesh(np.asfortranarray(vertices.astype(">f8")), np.asfortranarray(triangles.astype(np.uint8)))
    vertices[:] = 0
    body = fpsgl.Character(world, np.array([0, 1, 0], np.int16))
    for velocity in ([0, -1, 0], np.float32([0, -1, 0]), range(0, -3, -1)):
        body.move(velocity, np.float32(0.5))
    assert body.grounded and all(type(number) is float for number in body.position)


def test_characters_outlive_their_world():
    world = fpsgl.World()
    world.add_mesh(*mesh(ground()), name="floor")
    body = fpsgl.Character(world, (0, 1, 0))
    del world
    gc.collect()
    body.move((0, -100, 0), DT)
    assert body.ground.name == "floor"


def test_a_removed_character_keeps_its_position_and_refuses_to_move():
    world = fpsgl.World()
    body = fpsgl.Character(world, (1, 2, 3))
    world.remove(body)
    assert body.position == (1, 2, 3) and body.world is None
    with pytest.raises(ValueError, match="not in a world"):
        body.move((1, 0, 0), DT)


@pytest.mark.parametrize("kind", ["StaticMesh", "Platform", "Prop", "Trigger", "Character", "Crowd", "Hit"])
def test_an_object_that_was_never_initialised_does_not_crash(kind):
    blank = getattr(fpsgl, kind).__new__(getattr(fpsgl, kind))
    for name in dir(blank):
        try:
            getattr(blank, name)
        except ValueError as error:
            assert "not in a world" in str(error)
    assert kind in repr(blank)


def shrinking_shards():
    """Each is half the size of the last and half as far from the origin, which makes the deepest tree."""
    return np.array([np.add(CORNERS, (2, 0, 0)) * 2.0**-power for power in range(-20, 140)]).repeat(3, axis=0) - (
        0,
        1,
        0,
    )


HOSTILE = {
    "nothing": np.empty((0, 3, 3)),
    "a million copies": np.broadcast_to(np.float32(CORNERS), (1_000_000, 3, 3)),
    "points and lines": np.array(
        [[(1, 0, 0)] * 3, [(0, 0, -1), (1, 0, 0), (2, 0, 1)], [(0, 0, 0), (3, 0, 0), (1, 0, 1e-9)]]
    ),
    "specks": landscape(np.zeros((40, 40)), 1e-12),
    "a fan of needles": fan(
        (0, 0, 0), *[(50 * np.cos(turn), 0, 50 * np.sin(turn)) for turn in np.linspace(0, 6.28, 3000)]
    ),
    "one centre": np.array([ground(reach=reach)[0] for reach in np.linspace(1, 9, 2000)]),
    "shrinking shards": shrinking_shards().clip(None, 0.5) - np.array([0, 1, 0]),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_geometry_on_a_floor_changes_no_walk(name):
    world = fpsgl.World()
    world.add_mesh(*mesh(ground()))
    world.add_mesh(*mesh(HOSTILE[name]))
    body = fpsgl.Character(world, (-1, 0, 0.1))
    for _ in range(60):
        body.move((4, -1, 0), DT)
    assert body.position == pytest.approx((3, 0.01, 0.1), abs=0.001) and body.grounded
    assert world.nbytes < 300_000


def test_one_triangle_ten_kilometres_wide_is_ordinary_ground():
    world = fpsgl.World()
    world.add_mesh([(-5000, -500, -5000), (5000, 500, -5000), (0, 0, 5000)], [(0, 1, 2)])
    body = fpsgl.Character(world, (1000, 100.01, 0))
    for _ in range(600):
        body.move((0.1, -1, 0), DT)
        assert body.grounded
    assert body.position == pytest.approx((1001, 100.1115, 0), abs=0.002)


@pytest.mark.parametrize("seed", range(4))
def test_the_extremes_of_every_number_stay_finite(seed):
    rng, world = np.random.default_rng(seed), fpsgl.World()

    def extreme(limit):
        return rng.choice([0, 1e-320, 1e-160, 1e-9, 1, limit], 3) * rng.choice([-1, 1], 3)

    world.add_mesh(*mesh(ground(reach=1e7), block((-1, 1), (0, 2), (-1, 1))))
    lift = world.add_mesh(*mesh(block((-1e7, 1e7), (3, 4), (-1, 1))), kinematic=True)
    world.add_trigger((1e7, 1e-6, 1), (0, 1, 0))
    for _ in range(25):
        radius = rng.choice([0.02, 0.3, 5000])
        body = fpsgl.Character(world, extreme(1e7), radius, 2 * radius, rng.choice([0, 1e4]), rng.choice([0, 45, 90]))
        for _ in range(8):
            dt = rng.choice([0, 1e-320, 1e-9, DT, 1e6])
            lift.move_to(extreme(1e7), rng.normal(size=4))
            world.step(dt)
            body.move(extreme(1e12), dt)
            world.sweep_sphere(extreme(1e7), radius, extreme(1e12))
            assert np.isfinite([*body.position, *body.velocity, *body.ground_normal]).all()
        world.restore(world.snapshot())
        world.remove(body)
