import numpy as np
import pytest

import fpsgl
from fpsgl import LidarSensor, Material, Mesh
from tests.render.studio import card, flat, sharp, showing, void

HERE, AHEAD = [(0, 0, 0)], [(0, 0, 0, 1)]


def test_beams_run_from_left_to_right_with_the_middle_one_ahead():
    scene = void()
    for position in (0, 0, 2), (-3, 0, 0), (0, 0, -4), (5, 0, 0):
        scene.add(Mesh.box((2, 2, 2)), position=position)
    scans = LidarSensor(scene, 4, [60, 0], outputs=["ranges", "ids", "normals"]).capture(HERE, AHEAD)
    assert np.allclose(scans.ranges, [[[np.inf] * 4, [1, 2, 3, 4]]])
    assert scans.ids.tolist() == [[[0] * 4, [1, 2, 3, 4]]]
    assert np.allclose(scans.normals[0, 1], [(0, 0, -1), (1, 0, 0), (0, 0, 1), (-1, 0, 0)])


@pytest.mark.parametrize("samples", [90, 181, 721])
def test_ranges_are_those_of_the_worlds_own_rays_among_turned_and_stretched_things(samples):
    random, scene, world = np.random.default_rng(3), void(), fpsgl.World()
    for _ in range(60):
        scale = random.uniform(0.3, 3, 3) * random.choice([-1, 1], 3)
        position = random.uniform(3, 9, 3) * random.choice([-1, 1], 3)
        scene.add(Mesh.cylinder(segments=9), position=position, rotation=random.normal(size=4), scale=scale)
    world.add_mesh(*scene.triangles())
    lidar = LidarSensor(scene, samples, np.arange(-80, 81, 10), threads=3)
    camera = fpsgl.Camera((1, 0, 0), (1, 2, 3, 4))
    rays = lidar.directions.reshape(-1, 3) @ camera.view_matrix()[:3, :3].T
    expected = world.raycast_batch(np.tile(camera.position, (len(rays), 1)), rays).distance
    assert np.isfinite(expected).mean() > 0.1
    assert np.isclose(lidar.capture([camera.position], [camera.rotation]).ranges.ravel(), expected, 1e-4).mean() > 0.999


@pytest.mark.parametrize("scale", [1, 1e-8])
def test_close_beams_along_the_axes_meet_a_room_of_any_scale(scale):
    (scene := void()).add(Mesh.sphere(3 / scale), Material(double_sided=True), scale=scale)
    ranges = LidarSensor(scene, 720, [90, 0, -90], far=1e9).capture(HERE, AHEAD).ranges
    assert np.allclose(ranges, 3, rtol=0.02)


def test_beams_leave_a_speck_from_inside_towards_its_trees_unused_boxes():
    (scene := void()).add(Mesh.cylinder(segments=9), scale=1e-12)
    diagonal = np.degrees(np.arctan(0.5**0.5))
    assert np.isinf(LidarSensor(scene, 720, [diagonal], far=1e9).capture(HERE, AHEAD).ranges).all()


def test_beams_pass_holes_glass_backs_and_their_own_body():
    scene = showing(flat(alpha_mode="mask", color_map=sharp([[(255, 0), (255, 255)]])))
    scene.add(card(), Material(transmission=1), position=(0, 0, -0.5))
    scene.add(card(), position=(0, 0, -0.7), rotation=(0, 1, 0, 0))
    body, wall = scene.add(card(), position=(0, 0, -0.2)), scene.add(card(), position=(0, 0, -3), scale=9)
    ids = LidarSensor(scene, 3, [0], 90, outputs="ids").capture(HERE, AHEAD, bodies=[body]).ids
    assert ids[0, 0, ::2].tolist() == [wall.id, scene.find("card").id]


@pytest.mark.parametrize("options", [{"samples": 0}, {"elevations": []}, {"elevations": [91]}, {"outputs": "color"}])
def test_a_bad_setting_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        LidarSensor(void(), **options)
