"""Automatic levels of detail."""

import math

import numpy as np

from fpsgl import Camera, Material, Mesh, Scene
from fpsgl.render.detail import levels_of_detail
from fpsgl.scene.transforms import face_normals, normalized


def sheet(side, **attributes):
    z, x = np.mgrid[:side, :side].reshape(2, -1) / (side - 1)
    corner = np.flatnonzero((x < 1) & (z < 1))[:, None]
    triangles = np.vstack([corner + np.array([0, side, 1]), corner + np.array([1, side, side + 1])])
    return Mesh(np.column_stack([x, 0 * x, z]), triangles, **attributes)


def drawn(renderer, scene, distance):
    target = renderer.ctx.simple_framebuffer((160, 90))
    target.use()
    renderer.draw(scene, Camera.look_at((0, 0, distance), (0, 0, 0)))
    return renderer.stats.triangles, np.frombuffer(target.read(), np.uint8).astype(int)


def test_a_far_mesh_is_drawn_with_fewer_triangles_but_captured_with_all(renderer):
    scene, ball = Scene(), Mesh.sphere()
    scene.environment.sun_intensity = 0
    for x in -0.6, 0.6:
        scene.add(ball, Material((0.8, 0.2, 0.2)), position=(x, 0, 0))
    (near, _), (far, simplified) = drawn(renderer, scene, 0.6), drawn(renderer, scene, 6)
    assert far < near / 3
    frame = renderer.capture(scene, Camera.look_at((0, 0, 6), (0, 0, 0)), (160, 90))
    assert renderer.stats.triangles == 2 * len(ball.triangles)
    assert np.abs(simplified - frame.color[::-1].ravel()).mean() < 0.3


def test_a_mesh_that_is_updated_after_it_was_simplified_is_drawn_whole(renderer):
    scene, mesh = Scene(), sheet(20)
    scene.environment.sun_intensity = 0
    scene.add(mesh)
    assert drawn(renderer, scene, 9)[0] < len(mesh.triangles)
    mesh.update(vertices=mesh.vertices * 2)
    assert drawn(renderer, scene, 9)[0] == len(mesh.triangles)


def test_a_sphere_stays_within_each_levels_error():
    ball = Mesh.sphere()
    levels = levels_of_detail(ball)
    assert len(levels) > 3
    for error, triangles in levels[1:]:
        middles = ball.vertices[triangles].mean(axis=1)
        assert np.linalg.norm(middles, axis=1).min() > 0.5 - 1.5 * error - 0.005


def test_a_flat_sheet_keeps_its_outline_and_its_facing():
    mesh = sheet(20)
    _, triangles = next(level for level in levels_of_detail(mesh) if len(level[1]) < 50)
    normals = face_normals(mesh.vertices[triangles])
    assert math.isclose(np.linalg.norm(normals, axis=1).sum() / 2, 1, abs_tol=1e-4)
    assert (normalized(normals)[:, 1] >= 0).all()


def test_a_painted_stripe_outlasts_the_plain_sheet_round_it():
    is_stripe = np.arange(400) % 20 == 9
    mesh = sheet(20, colors=np.where(is_stripe[:, None], (1.0, 0, 0), (0, 1.0, 1.0)))
    _, triangles = [level for level in levels_of_detail(mesh) if level[0] < 0.03][-1]
    assert len(triangles) < len(mesh.triangles) / 2
    assert np.ptp(mesh.vertices[triangles[is_stripe[triangles]], 2]) == 1


def test_leaves_that_are_each_too_small_to_see_are_kept():
    random = np.random.default_rng(3)
    corners = random.random((500, 1, 3)) + 0.004 * random.random((500, 3, 3))
    levels = levels_of_detail(Mesh(corners.reshape(-1, 3), np.arange(1500).reshape(-1, 3)))
    assert len(levels[-1][1]) > 150


def test_tangles_fans_and_repeated_vertices_give_valid_levels():
    random = np.random.default_rng(4)
    for count in 3, 8, 40, 400:
        vertices = random.integers(0, 6, (count, 3)) + 0.001 * random.integers(0, 2, (count, 3))
        triangles = random.integers(0, count, (600, 3))
        triangles[:200, 0] = 0
        for _, level in levels_of_detail(Mesh(vertices, triangles)):
            assert 0 <= level.min() <= level.max() < count


def test_large_triangles_are_left_alone_however_flat_they_lie(renderer):
    scene, mesh = Scene(), sheet(20)
    scene.environment.sun_intensity = 0
    scene.add(mesh, position=(-10, -1, -20), scale=20)
    assert drawn(renderer, scene, 9)[0] == len(mesh.triangles)
