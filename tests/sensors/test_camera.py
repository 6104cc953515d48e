import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pytest

import fpsgl
from fpsgl import CameraSensor, LidarSensor, Material, Mesh, Scene, Texture
from tests.render.studio import BLUE, GREEN, QUADRANTS, RED, card, flat, sharp, showing, void

EVERYTHING = "color", "depth", "ids", "normals", "parts", "instances"
HERE, AHEAD = [(0, 0, 0)], [(0, 0, 0, 1)]


def look(scene, **options):
    return CameraSensor(scene, outputs=EVERYTHING, **options).capture(HERE, AHEAD)


def same(first, second):
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in EVERYTHING)


@pytest.fixture(scope="module")
def level():
    return fpsgl.load_level(str(files("fpsgl.assets") / "playground.glb"))


def scattered(level, count):
    random = np.random.default_rng(0)
    return level.spawn + random.uniform((-8, 1, -8), (8, 3, 8), (count, 3)), random.normal(size=(count, 4))


def test_a_card_fills_the_view_with_its_texture_upright():
    scene = showing(flat(color_map=sharp(QUADRANTS)))
    views = look(scene)
    assert np.array_equal(views.color[0], QUADRANTS.repeat(32, 0).repeat(32, 1))
    assert np.allclose(views.depth, 1) and np.allclose(views.normals, (0, 0, 1))
    assert (views.ids == scene.find("card").id).all()


def test_an_empty_scene_and_an_empty_batch():
    views = look(Scene())
    assert np.isposinf(views.depth).all() and not views.ids.any() and not views.normals.any()
    assert (views.parts == -1).all() and (views.instances == -1).all()
    assert CameraSensor(Scene(), (5, 3)).capture([], []).color.shape == (0, 3, 5, 3)


def test_ids_go_down_to_a_part_and_an_instance():
    scene, small = void(), Mesh.box((0.5, 0.5, 0.5))
    raised = Mesh(small.vertices + np.array([0, 1, 0]), small.indices)
    parts = [(Mesh(small.vertices, small.indices[:, :2]), flat()), (small, flat(RED)), (raised, flat(GREEN, alpha=0.9))]
    node = scene.add(parts=parts, instances=[(-1, 0, -2), (1, 0, -2)])
    views, at = look(scene), (0, [32, 32, 16, 16], [16, 48, 16, 48])
    assert views.ids[at].tolist() == [node.id] * 4
    assert (views.parts[at].tolist(), views.instances[at].tolist()) == ([1, 1, 2, 2], [0, 1, 0, 1])


@pytest.mark.parametrize("size", [(1, 1), (3, 70), (67, 5), (130, 66)])
def test_no_pixel_slips_between_the_triangles_of_a_closed_room(size):
    scene, random = void(), np.random.default_rng(1)
    scene.add(Mesh.sphere(5, 64), Material(double_sided=True))
    rotations = np.vstack([AHEAD, random.normal(size=(19, 4))])
    positions = np.vstack([HERE, random.uniform(-2, 2, (19, 3))])
    assert CameraSensor(scene, size, 120, outputs="ids").capture(positions, rotations).ids.all()


def test_depth_is_that_of_the_worlds_own_rays_among_random_triangles():
    random, scene, world, size = np.random.default_rng(2), void(), fpsgl.World(), (70, 40)
    corners = random.uniform(-6, 6, (900, 1, 3)) + random.normal(size=(900, 3, 3)) * random.lognormal(
        -1, 1, (900, 1, 1)
    )
    scene.add(mesh := Mesh(corners.reshape(-1, 3)), Material(double_sided=True))
    world.add_mesh(mesh.vertices, mesh.triangles)
    positions, rotations = random.uniform(-6, 6, (12, 3)), random.normal(size=(12, 4))
    views = CameraSensor(scene, size, near=1e-3).capture(positions, rotations)
    pixels = np.indices(size[::-1]).reshape(2, -1).T[:, ::-1] + 0.5
    for depth, position, rotation in zip(views.depth, positions, rotations, strict=True):
        origins, rays = (camera := fpsgl.Camera(position, rotation, 90)).ray(pixels, size)
        expected = world.raycast_batch(origins, rays).distance * (rays @ camera.forward)
        assert np.isclose(depth.ravel(), expected, rtol=1e-3).mean() > 0.999


def test_near_and_far_cut_the_view():
    scene = showing(flat())
    assert [look(scene, **lens).ids.any() for lens in ({}, {"near": 1.1}, {"far": 0.9})] == [True, False, False]


def test_a_level_in_survey_coordinates_looks_as_it_does_at_the_origin():
    def seen(offset):
        scene = Scene()
        scene.add(Mesh.plane((20, 20)), position=np.add(offset, (0, -1, 0)))
        scene.add(Mesh.box(), position=np.add(offset, (0.3, 0, -2.2)))
        return CameraSensor(scene).capture([offset], AHEAD)

    near, far = seen((0, 0, 0)), seen((4.1e6, 900, -5.3e6))
    assert np.allclose(near.depth, far.depth, rtol=1e-3) and np.abs(near.color - far.color.astype(int)).mean() < 0.3


def test_only_what_is_asked_for_is_made_and_no_image_is_read_for_depth():
    def unreadable():
        raise AssertionError("the image was read")

    views = CameraSensor(showing(Material(color_map=Texture(unreadable))), outputs=["depth"]).capture(HERE, AHEAD)
    assert np.allclose(views.depth, 1) and views.color is views.ids is views.normals is None


def test_each_output_alone_is_as_it_is_among_all(level):
    cameras = scattered(level, 4)
    together = CameraSensor(level, outputs=EVERYTHING).capture(*cameras)
    sensor = CameraSensor(level)
    for name in reversed(EVERYTHING):
        assert np.array_equal(getattr(sensor.capture(*cameras, outputs=[name]), name), getattr(together, name))


def test_a_sensor_follows_every_kind_of_change():
    texture, mesh = sharp(QUADRANTS), card()
    scene = showing(material := Material(color_map=texture), mesh)
    node, lamp = scene.find("card"), scene.add(light=fpsgl.Light(intensity=1), visible=False)
    sensor = CameraSensor(scene, outputs=EVERYTHING)
    changes = [
        lambda: setattr(node, "position", (0, 0, -2)),
        lambda: setattr(node, "tint", (1, 0.5, 0.5)),
        lambda: setattr(material, "color", (0.4, 1, 1)),
        lambda: texture.update(QUADRANTS[::-1]),
        lambda: mesh.update(mesh.vertices * 0.8),
        lambda: setattr(material, "alpha", 0.7),
        lambda: setattr(node, "instances", [(0, 0, 0), (1, 0, -1)]),
        lambda: setattr(node, "instances", [(0, 0, 0), (-1, 0, -1)]),
        lambda: setattr(node, "instance_colors", [(1, 1, 1), (0, 0, 1)]),
        lambda: setattr(scene.environment, "exposure", 2),
        lambda: setattr(lamp, "visible", True),
        lambda: setattr(lamp.light, "intensity", 5),
        lambda: setattr(lamp, "position", (1, 0, -1)),
        lambda: scene.add(Mesh.box(), position=(1, 1, -2)),
        lambda: setattr(node, "shadow_only", True),
        lambda: scene.remove(scene.nodes[-1]),
    ]
    last = sensor.capture(HERE, AHEAD)
    for number, change in enumerate(changes):
        change()
        views = sensor.capture(HERE, AHEAD)
        assert not same(views, last) and same(views, look(scene)), number
        last = views


def test_a_prop_is_seen_where_the_level_was_last_posed():
    scene = void()
    scene.add(Mesh.plane((40, 40)), position=(0, -9, 0))
    level = fpsgl.Level(scene)
    node = level.node(level.add_box((1, 1, 1), (0, 0, -3)))
    sensor = CameraSensor(level)
    level.pose()
    for _ in range(30):
        level.step(1 / 60)
    assert sensor.capture(HERE, AHEAD).ids[0, 32, 32] == node.id
    level.pose()
    ids = sensor.capture(HERE, AHEAD).ids[0]
    assert ids[32, 32] != node.id == ids[46, 32]


def test_each_camera_misses_its_own_body_and_all_miss_what_is_excluded():
    scene = void()
    bodies = [scene.add(position=(0, 0, -distance)) for distance in (1, 2, 3)]
    for body, color in zip(bodies, (RED, GREEN, BLUE), strict=True):
        scene.add(card(), flat(color), parent=body)
    sensor = CameraSensor(scene)

    def middles():
        return list(map(tuple, sensor.capture(HERE * 3, AHEAD * 3, bodies=[*bodies[:2], None]).color[:, 32, 32]))

    assert middles() == [GREEN, RED, RED]
    sensor.exclude.append(bodies[0])
    assert middles() == [GREEN, BLUE, GREEN]


def test_hundreds_of_things_in_one_place_are_all_there():
    scene = void()
    nodes = [scene.add(Mesh.box(), position=(0, 0, -2)) for _ in range(200)]
    assert CameraSensor(scene, (2, 2), 10).capture(HERE * 200, AHEAD * 200, bodies=nodes).ids.all()


@pytest.mark.parametrize("scale", [(0, 0, 0), (1, 0, 0), (1e-30,) * 3, (1e30,) * 3, (1e6, 1e-9, 1)])
def test_absurd_scales_harm_nothing_else(scale):
    scene = showing(Material(color_map=Texture(QUADRANTS, scale=(1e30, 1e-30))))
    scene.add(Mesh.sphere(), Material(color_map=Texture(QUADRANTS)), scale=scale, position=(0, 0, 3))
    assert np.allclose(look(scene).depth, 1)


def test_a_card_scaled_flat_still_shows():
    scene = showing(flat())
    scene.find("card").scale = 1, 1, 0
    assert np.allclose(look(scene).depth, 1)


def test_any_number_of_threads_and_any_order_give_the_same_views(level):
    positions, rotations = scattered(level, 9)
    alone = CameraSensor(level, (70, 66), outputs=EVERYTHING).capture(positions, rotations)
    sensor = CameraSensor(level, (70, 66), threads=5, outputs=EVERYTHING)
    assert np.array_equal(sensor.capture(positions[::-1], rotations[::-1]).color[::-1], alone.color)
    with ThreadPoolExecutor(3) as pool:
        assert all(same(alone, views) for views in pool.map(sensor.capture, [positions] * 3, [rotations] * 3))


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_sees_the_same(level):
    sensor, cameras = CameraSensor(level, threads=2, outputs=EVERYTHING), scattered(level, 6)
    views = sensor.capture(*cameras)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not same(views, sensor.capture(*cameras))), daemon=True
    )
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_a_pickled_sensor_takes_its_scene_along(level):
    sensor, cameras = CameraSensor(level, (20, 12), 70, outputs=EVERYTHING), scattered(level, 3)
    assert same(sensor.capture(*cameras), pickle.loads(pickle.dumps(sensor)).capture(*cameras))


def test_no_gl_is_loaded():
    code = "import fpsgl, sys; fpsgl.CameraSensor(fpsgl.Scene()).capture([(0, 0, 0)], [(0, 0, 0, 1)])"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'moderngl' not in sys.modules"], check=True)


@pytest.mark.parametrize("kind", [CameraSensor, LidarSensor])
def test_a_batch_too_large_for_memory_is_refused_before_any_work(kind):
    with pytest.raises(MemoryError, match="1,000,000,000 views"):
        kind(Scene()).capture(np.broadcast_to(0.0, (10**9, 3)), np.broadcast_to(1.0, (10**9, 4)))


@pytest.mark.parametrize(
    ("options", "word"),
    [({"size": size}, "size") for size in (64, (0, 4), (4, 10**6), (1, 2, 3))]
    + [({"fov": 180}, "fov"), ({"threads": 0}, "threads"), ({"near": 0}, "near"), ({"far": np.nan}, "far")]
    + [
        ({"outputs": ["colour"]}, "color, depth"),
        ({"outputs": []}, "outputs"),
        ({"exclude": [Scene().add()]}, "scene"),
    ],
)
def test_a_bad_setting_is_named(options, word):
    with pytest.raises(ValueError, match=word):
        CameraSensor(Scene(), **options)


@pytest.mark.parametrize(
    ("positions", "rotations", "word"),
    [
        ((0, 0, 0), AHEAD, "positions"),
        ([(0, np.nan, 0)], AHEAD, "positions"),
        (HERE, [(0, 0, 0, 0)], "row 0 is zero"),
        (HERE, [(0, 0, 1)], "rotations"),
        (HERE * 2, AHEAD, "2 rows"),
    ],
)
def test_a_bad_camera_is_named(positions, rotations, word):
    with pytest.raises(ValueError, match=word):
        CameraSensor(Scene()).capture(positions, rotations)
