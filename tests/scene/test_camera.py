import numpy as np
import pytest

from fpsgl import Camera, Mesh, Scene

SIZE = 320, 180


@pytest.mark.parametrize("ortho_height", [None, 7])
def test_rays_projection_and_the_matrices_agree(ortho_height):
    camera = Camera.look_at((1, 2, 3), (-4, 0, 1), fov=70, ortho_height=ortho_height)
    pixels = np.random.default_rng(0).uniform(0, SIZE, (20, 2))
    origins, directions = camera.ray(pixels, SIZE)
    points = origins + 5 * directions
    projected = camera.project(points, SIZE)
    assert projected[:, :2] == pytest.approx(pixels)
    assert projected[:, 2] == pytest.approx(5 * directions @ camera.forward)
    clip = np.column_stack([points, np.ones(20)]) @ camera.view_matrix() @ camera.projection_matrix(16 / 9)
    assert (clip[:, :2] / clip[:, 3:] * (1, -1) + 1) / 2 * SIZE == pytest.approx(pixels)


def test_a_point_behind_the_camera_has_no_pixel():
    x, y, depth = Camera().project((0, 0, 2), SIZE)
    assert np.isnan([x, y]).all()
    assert depth == -2


def test_framing_a_node_fills_the_picture_with_it_alone():
    scene = Scene()
    scene.add(Mesh.plane((100, 100)))
    box = scene.add(Mesh.box((1, 2, 3)), position=(9, 1, 4))
    camera = Camera.framing(box, side=(1, 0.2, 0))
    pixels = camera.project(scene.triangles([box])[0], SIZE)[:, :2] / SIZE
    assert 0 < pixels.min() < 0.07
    assert 0.93 < pixels.max() < 1
    assert camera.forward[0] < -0.9
