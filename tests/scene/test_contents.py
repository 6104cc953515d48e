import math

import numpy as np
import pytest

from fpsgl import Camera, Environment, Light, Material, Mesh, Scene, Shader, Texture
from fpsgl.scene import Channel, Clip
from fpsgl.scene.color import linear_to_srgb, srgb_to_linear


@pytest.mark.parametrize(
    ("mesh", "size", "volume"),
    [
        (Mesh.box((1, 2, 3)), (1, 2, 3), 6),
        (Mesh.sphere(2, 64), (4, 4, 4), 32 / 3 * math.pi),
        (Mesh.capsule(1, 5, 64), (2, 5, 2), (3 + 4 / 3) * math.pi),
        (Mesh.cylinder(1, 3, 64), (2, 3, 2), 3 * math.pi),
        (Mesh.plane((2, 5)), (2, 0, 5), 0),
    ],
)
def test_shapes_are_centred_the_right_size_and_face_the_way_of_their_normals(mesh, size, volume):
    corners = mesh.vertices[mesh.indices]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert np.allclose(mesh.bounds, np.outer((-0.5, 0.5), size), atol=1e-6)
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(volume, rel=0.01)
    assert (np.einsum("ni,nki->nk", faces, mesh.normals[mesh.indices]) > 0).all()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Mesh(np.eye(3), [(0, 1, 3)]), "indices must be from 0 to 2"),
        (lambda: Mesh(np.eye(3), [(0, 1, -1)]), "indices must be from 0 to 2"),
        (lambda: Mesh(np.eye(3), [(0.0, 1.0, 2.0)]), "integers"),
        (lambda: Mesh(np.eye(3) * 1e300), "finite"),
        (lambda: Mesh(np.eye(3), uvs=np.zeros((2, 2))), r"uvs must have shape \[3, 2\]"),
        (lambda: Mesh(np.zeros((4, 3))), "multiple of 3"),
        (lambda: Mesh(np.eye(3), colors=np.eye(3) * 300), "from 0 to 255"),
        (lambda: Mesh.capsule(1, 1), "height"),
        (lambda: Mesh.box((1, -1, 1)), "size"),
        (lambda: Material((255, 0, 0)), "from 0 to 1"),
        (lambda: Material(color_map="bricks.png"), "must be a Texture"),
        (lambda: Texture(np.zeros((2, 2, 3))), "uint8"),
        (lambda: Texture(np.zeros((0, 2, 3), np.uint8)), "uint8"),
        (lambda: Light("area"), "'spot'"),
        (lambda: Environment(sun_direction=(0, 0, 0)), "sun_direction"),
        (lambda: Shader(), "path or source"),
        (lambda: Camera(fov=math.nan), "fov"),
        (lambda: Camera.look_at((1, 1, 1), (1, 1, 1)), "differ"),
        (lambda: Channel(Scene().add(), "scale", [1, 0], np.ones((2, 3))), "rising"),
    ],
)
def test_bad_arguments_are_explained(make, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        make()


@pytest.mark.parametrize(
    "colors",
    [
        np.uint8([(255, 51, 0)] * 3),
        [(255, 51, 0, 255)] * 3,
        np.float32([(255, 51, 0)] * 3),
        np.uint16([(65535, 13107, 0)] * 3),
        [(1, 0.2, 0)] * 3,
    ],
)
def test_vertex_colours_may_be_bytes_or_fractions(colors):
    assert Mesh(np.eye(3), colors=colors).colors[0, :3] == pytest.approx((1, 0.2, 0))


def test_ones_are_full_colour_unless_they_are_uint8():
    assert Mesh(np.eye(3), colors=np.eye(3, dtype=int)).colors.max() == 1
    assert Mesh(np.eye(3), colors=np.eye(3, dtype=np.uint8)).colors.max() == pytest.approx(1 / 255)


def test_a_misspelt_material_field_is_not_silently_kept():
    with pytest.raises(AttributeError, match="colour"):
        Material().colour = 1, 0, 0


def test_a_mesh_keeps_its_own_copy_and_cannot_be_changed():
    vertices = np.eye(3, dtype="f4")
    mesh = Mesh(vertices)
    vertices[0] = 7
    assert mesh.vertices.max() == 1
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 7
    with pytest.raises(AttributeError, match="read-only"):
        mesh.vertices = vertices


def test_srgb_has_its_standard_middle_grey_and_goes_both_ways():
    levels = np.linspace(0, 1, 256)
    assert srgb_to_linear(0.5) == pytest.approx(0.21404, abs=1e-5)
    assert np.allclose(linear_to_srgb(srgb_to_linear(levels)), levels)


@pytest.mark.parametrize("way", [(0, 1, 0), (0, -1, 0), (0, 0, 1), (0.6, 0, -0.8), (-0.48, 0.8, 0.36)])
def test_a_camera_is_level_and_centres_its_target_even_straight_up(way):
    target = np.add((1, 2, 3), way)
    camera = Camera.look_at((1, 2, 3), target)
    clip = np.append(target, 1) @ camera.view_matrix() @ camera.projection_matrix(2)
    assert camera.forward == pytest.approx(way, abs=1e-9)
    assert (camera.right[1], clip[0], clip[1], clip[3]) == pytest.approx((0, 0, 0, 1), abs=1e-9)


@pytest.mark.parametrize(
    ("interpolation", "values", "expected"),
    [
        ("step", [[0], [8]], [0, 0, 0, 8, 8]),
        ("linear", [[0], [8]], [0, 0, 2, 8, 8]),
        ("cubic", [[[0], [0], [0]], [[12], [8], [0]]], [0, 0, 0.125, 8, 8]),  # (t - 1) cubed
    ],
)
def test_keys_are_interpolated_between_and_held_outside(interpolation, values, expected):
    channel = Channel(Scene().add(), "morph_weights", [1, 3], values, interpolation)
    assert channel.sample([0, 1, 1.5, 3, 9])[:, 0] == pytest.approx(expected)


def test_a_looping_rotation_turns_steadily_by_the_shorter_way():
    node = Scene().add()
    third_turn = (0, -math.sin(math.pi / 3), 0, -math.cos(math.pi / 3))
    Clip("turn", [Channel(node, "rotation", [0, 4], [(0, 0, 0, 1), third_turn])]).apply(5)
    assert node.rotation == pytest.approx((0, math.sin(math.pi / 12), 0, math.cos(math.pi / 12)))
