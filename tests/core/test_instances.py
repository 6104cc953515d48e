"""Colliders that share one mesh behave as copies of it would."""

import gc
import math
import pickle

import numpy as np
import pytest

import fpsgl
from fpsgl import Mesh, TriangleMesh, World
from fpsgl.scene import transforms

BOX, BALL = Mesh.box((1, 1, 1)), Mesh.sphere(0.5)


def shared(mesh=BOX):
    return TriangleMesh(mesh.vertices, mesh.triangles)


def yawed(degrees):
    return transforms.quat_from_euler(math.radians(degrees))


@pytest.mark.parametrize("scale", [0.01, 0.4, 1, 7, 300])
def test_rays_and_sweeps_meet_an_instance_where_they_meet_a_copy(scale):
    random = np.random.default_rng(1)
    vertices, triangles = BALL.vertices * (6, 2, 4) / scale, BALL.triangles
    position, rotation = random.uniform(-1, 1, 3), transforms.quat_normalized(random.normal(size=4))
    instanced, copied = World(), World()
    instanced.add_instance(TriangleMesh(vertices, triangles), position, rotation, scale)
    copied.add_mesh(transforms.transform(vertices, transforms.compose(position, rotation, [scale] * 3)), triangles)
    hits = 0
    for start, end in zip(random.normal(size=(150, 3)) * 6, random.normal(size=(150, 3)) * 1.5, strict=True):
        for ask in (
            lambda world, start, way: world.raycast(start, way),
            lambda world, start, way: world.sweep_capsule(start, 0.3, 1.8, way),
        ):
            found, wanted = ask(instanced, start, end - start), ask(copied, start, end - start)
            assert (found is None) == (wanted is None)
            if wanted:
                hits += 1
                assert found.distance == pytest.approx(wanted.distance, abs=1e-4)
    assert hits > 100


@pytest.mark.parametrize("position", [(0, 0, 0), (3, 0, 2)])
def test_a_player_and_props_rest_on_a_turned_and_scaled_instance(position):
    world = World()
    world.add_instance(shared(), position, yawed(45), 20)
    box, ball = world.add_box((1, 1, 1), (position[0] + 12, 12, position[2])), world.add_sphere(0.5, (0, 12, 5))
    player = fpsgl.Player(world, (0, 11, 0))
    for _ in range(120):
        world.step(1 / 60)
        player.step(fpsgl.Input(move=(0, 1)), 1 / 60)
    assert player.grounded
    assert player.position[2] < -6
    assert [player.position[1], box.position[1], ball.position[1]] == pytest.approx([10, 10.5, 10.5], abs=0.02)


def test_copies_share_memory_even_through_a_pickle_and_outlive_the_mesh():
    world, mesh = World(), shared(BALL)
    world.add_instance(mesh)
    one = world.nbytes
    for x in range(1, 200):
        world.add_instance(mesh, (3 * x, 0, 0), yawed(x), 1 + x % 2, kinematic=x % 2 == 0)
    del mesh
    again = pickle.loads(pickle.dumps(world))
    again.restore(world.snapshot())
    del world
    gc.collect()
    assert again.nbytes == one
    assert again.raycast((9, 5, 0), (0, -1, 0)).distance == pytest.approx(4, abs=0.01)


def test_a_platform_keeps_its_first_rotation_and_reshapes_alone():
    world, mesh = World(), shared()
    lift, other = (world.add_instance(mesh, (x, 0, 0), yawed(30), kinematic=True) for x in (0, 5))
    lift.move_to((0, 1, 0))
    world.step(1 / 60)
    assert lift.rotation == pytest.approx(yawed(30))
    lift.set_mesh(BOX.vertices * 2, BOX.triangles)
    assert [world.raycast((x, 9, 0), (0, -1, 0)).point[1] for x in (0, 5)] == pytest.approx([2, 0.5])
    assert other.world is world


def test_bad_instances_are_refused():
    world, mesh = World(), shared()
    for options in ({"scale": 0}, {"scale": math.nan}, {"scale": 2, "kinematic": True}, {"position": (1e9, 0, 0)}):
        with pytest.raises(ValueError, match=r"scale|position"):
            world.add_instance(mesh, **options)
    with pytest.raises(ValueError, match="never given"):
        world.add_instance(TriangleMesh.__new__(TriangleMesh))
    with pytest.raises(TypeError, match="never changes"):
        mesh.__init__(BALL.vertices, BALL.triangles)
    world.add_instance(TriangleMesh(np.empty((0, 3)), np.empty((0, 3), int)), scale=2)
    assert world.raycast((0, 1, 0), (0, -1, 0)) is None
