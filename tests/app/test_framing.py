"""Places, things, and the camera that shows a thing whole."""

import numpy as np
import pytest

from fpsgl import Camera, Mesh, Scene
from fpsgl.app.framing import is_place
from fpsgl.level import Level
from fpsgl.scene.framing import FILL


def boxes(*parts, scale=1):
    scene = Scene()
    for size, position in parts:
        scene.add(Mesh.box(np.multiply(size, scale)), position=np.multiply(position, scale))
    return scene


def of(mesh):
    scene = Scene()
    scene.add(mesh)
    return scene


def hills():
    x, z = np.mgrid[:20, :20] * 3.0
    cells = np.arange(400).reshape(20, 20)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (cells + np.array([[0, 1, 20], [1, 21, 20]])).reshape(-1, 3)
    return of(Mesh(np.stack([x, 2 * np.sin(x / 5) * np.cos(z / 7), z], -1).reshape(-1, 3), triangles))


def shaft():
    box = Mesh.box((3, 30, 3))
    return of(Mesh(box.vertices, box.triangles[:, ::-1]))


LEGS = [((0.05, 0.45, 0.05), (x, 0.225, z)) for x in (-0.2, 0.2) for z in (-0.2, 0.2)]
THINGS = {
    "cube": lambda scale: boxes(((1, 1, 1), (0, 0, 0)), scale=scale),
    "ball": lambda scale: of(Mesh.sphere(scale)),
    "chair": lambda scale: boxes(
        ((0.5, 0.05, 0.5), (0, 0.45, 0)), ((0.5, 0.5, 0.05), (0, 0.7, -0.2)), *LEGS, scale=scale
    ),
    "aeroplane": lambda scale: boxes(((1, 1, 10), (0, 0, 0)), ((10, 0.1, 1), (0, 0.3, 0)), scale=scale),
    "sign": lambda scale: boxes(((5, 3, 0.01), (0, 0, 0)), scale=scale),
}
PLACES = {
    "floor": lambda: of(Mesh.plane((4, 4))),
    "hills": hills,
    "shaft": shaft,
    "tower on a lawn": lambda: boxes(((40, 1, 40), (0, 0, 0)), ((5, 35, 5), (0, 18, 0))),
    "walkways": lambda: boxes(((3, 0.2, 60), (0, 0, 0)), ((60, 0.2, 3), (0, 0, 0))),
    "stepping stones": lambda: boxes(*(((3, 0.5, 3), (5 * n, n % 3, n * n % 7 * 5)) for n in range(12))),
    "corridor": lambda: boxes(((2, 0.2, 30), (0, 0, 0)), *(((0.2, 3, 30), (x, 1.5, 0)) for x in (-1, 1))),
}


@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize("name", THINGS)
def test_a_thing_of_any_size_is_no_place(name, scale):
    assert not is_place(Level(THINGS[name](scale)), 1.8)


@pytest.mark.parametrize("name", PLACES)
def test_ground_floors_and_rooms_are_places(name):
    assert is_place(Level(PLACES[name]()), 1.8)


def test_a_machine_in_millimetres_is_no_place_though_one_could_stand_inside():
    fins = (((4, 270, 270), (x, 135, 0)) for x in range(-350, 351, 25))
    covers = (((700, 270, 4), (0, 135, z)) for z in (-135, 135))
    assert not is_place(Level(boxes(*fins, *covers, ((700, 4, 40), (0, 100, 0)))), 1.8)


def test_a_spawn_node_makes_anything_a_place():
    scene = THINGS["cube"](1)
    scene.nodes[0].parent = scene.add(name="a parent that comes after its child")
    scene.add(name="spawn", position=(0, 0.5, 0))
    assert is_place(Level(scene), 1.8)


@pytest.mark.parametrize("seed", range(30))
def test_triangles_lines_and_points_fill_a_picture_of_any_shape(seed):
    random = np.random.default_rng(seed)
    points = (random.normal(size=(30, 3)) * random.uniform(0.1, 1, 3) + 5) * 10 ** random.uniform(-4, 4)
    scene, aspect = of(Mesh(points, np.arange(30).reshape(-1, seed % 3 + 1))), 10 ** random.uniform(-1, 1)
    scene.add(Mesh.box((1e5, 1e5, 1e5)), visible=False)
    camera = Camera.framing(scene, aspect)
    clip = np.c_[points, np.ones(30)] @ camera.view_matrix() @ camera.projection_matrix(aspect)
    seen = np.abs(clip[:, :3] / clip[:, 3:])
    assert (clip[:, 3] > 0).all() and seen.max() < 1
    assert seen[:, :2].max() == pytest.approx(FILL, abs=0.01)


@pytest.mark.parametrize("normal", [*np.eye(3), *-np.eye(3)])
def test_a_one_sided_sheet_is_seen_from_its_front(normal):
    across = np.roll(normal, 1)
    camera = Camera.framing(of(Mesh([(0, 0, 0), across, np.cross(normal, across)])), 1)
    assert np.dot(camera.forward, normal) < -0.4
