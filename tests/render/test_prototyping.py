"""Orthographic views, things that update in place, drawing into a texture, points and saved frames."""

import io

import numpy as np
import pytest
from PIL import Image

from fpsgl import Camera, Material, Mesh
from tests.render.studio import (
    ABOVE,
    AHEAD,
    BLACK,
    BLUE,
    CORNERS,
    GREEN,
    QUADRANTS,
    RED,
    SIZE,
    WHITE,
    card,
    colors,
    flat,
    floored,
    middle,
    on_floor,
    quadrants,
    sharp,
    showing,
    void,
)


@pytest.mark.parametrize("quality", ["low", "high"])
def test_an_orthographic_view_keeps_sizes_and_has_depth_and_shadows(renderer, quality):
    renderer.quality, scene = quality, floored(sun_direction=(1, 1, 0))
    low, high = (scene.add(Mesh.box(), position=position) for position in ((2, 0.5, 2), (2, 3, -2)))
    scene.add(Mesh.box(), position=(90, 900, 0))
    frame = renderer.capture(scene, Camera.look_at((0, 300, 0), (0, 0, 0), ortho_height=8), SIZE)
    assert (frame.ids == low.id).sum() == (frame.ids == high.id).sum() == 64
    assert frame.depth[frame.ids == high.id] == pytest.approx(296.5)
    assert on_floor(frame.color, -1, -2) < on_floor(frame.color, -1, 2) - 25


@pytest.mark.parametrize("mode", ["opaque", "blend"])
def test_an_updated_mesh_moves_gains_colours_and_changes_its_count(renderer, mode):
    scene = showing(flat(alpha_mode=mode), mesh := Mesh(CORNERS + np.array((50, 0, 0)), np.zeros((0, 3), int)))
    assert middle(renderer, scene) == BLACK
    mesh.update(indices=[(0, 1, 2), (0, 2, 3)])
    assert middle(renderer, scene) == BLACK
    mesh.update(CORNERS)
    assert middle(renderer, scene) == WHITE
    for color in RED, GREEN:
        mesh.update(colors=[color] * 4)
        assert middle(renderer, scene) == color
    mesh.update(CORNERS[[0, 1, 3]] * 0.9, [(0, 1, 2)], colors=[BLUE] * 3)
    assert quadrants(renderer, scene)[1:3] == [BLACK, BLUE]


def test_the_shadow_of_a_large_mesh_follows_its_updates(renderer):
    scene, mesh = floored(sun_direction=(1, 1, 0)), Mesh.sphere(0.5, 64).copy()
    scene.add(mesh, position=(5, 5, -2))
    for z in -2, 0, 2:
        picture = colors(renderer, scene, ABOVE)
        assert [spot for spot in (-2, 0, 2) if on_floor(picture, 0, spot) < on_floor(picture, 3, 3) - 25] == [z]
        mesh.update(mesh.vertices + np.array((0, 0, 2)))


def test_a_refused_update_changes_nothing():
    with pytest.raises(ValueError, match="copy"):
        Mesh.box((1, 2, 3)).update(np.zeros((24, 3)))
    with pytest.raises(ValueError, match="indices"):
        (mesh := card()).update(CORNERS[:3])
    assert (len(mesh.vertices), mesh.revision) == (4, 0)


def test_an_updated_texture_changes_size_and_opacity_and_leaves_its_twin(renderer):
    scene, image = void(), np.array([[(*RED, 255)]], np.uint8)
    texture, twin = sharp(image), sharp(image)
    for x, each in (-1, texture), (1, twin):
        scene.add(card(), flat(color_map=each, alpha_mode="blend"), position=(x, 0, -1))
    colors(renderer, scene)
    for pixel, size, seen in (GREEN, 1, GREEN), (BLUE, 1, BLUE), (WHITE, 4, WHITE), ((*WHITE, 0), 4, BLACK):
        texture.update(np.full((size, size, len(pixel)), pixel, np.uint8))
        assert quadrants(renderer, scene)[:2] == [seen, RED]


def test_a_material_shows_what_is_drawn_into_its_texture_the_right_way_up(renderer):
    screen = sharp(np.zeros((32, 32, 3)))
    room, studio = showing(flat(color_map=screen)), showing(flat(color_map=sharp(QUADRANTS)))
    assert middle(renderer, room) == BLACK
    for source in studio, room:
        renderer.draw_to(screen, source, AHEAD)
        assert quadrants(renderer, room) == [RED, GREEN, BLUE, WHITE]


@pytest.mark.parametrize("quality", ["low", "high"])
def test_points_have_their_size_in_pixels(renderer, quality):
    renderer.quality = quality
    scene = showing(Material(unlit=True, point_size=6), Mesh([(0, 0, 0)], [(0,)]))
    frame = renderer.capture(scene, AHEAD, SIZE)
    assert frame.color.any(axis=2).sum() == (frame.ids > 0).sum() == 36


def test_a_frame_saves_itself_and_shows_in_a_notebook(renderer, tmp_path):
    frame = renderer.capture(showing(flat(color_map=sharp(QUADRANTS))), AHEAD, SIZE)
    frame.save(tmp_path / "frame.png")
    for file in tmp_path / "frame.png", io.BytesIO(frame._repr_png_()):
        with Image.open(file) as image:
            assert np.array_equal(image, frame.color)
