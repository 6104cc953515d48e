import numpy as np
import pytest

from fpsgl import Camera, Material, Mesh
from fpsgl.render import sorting
from fpsgl.scene import Skin
from fpsgl.scene.color import linear_to_srgb, srgb_to_linear
from tests.render.studio import (
    ABOVE,
    AHEAD,
    BLACK,
    BLUE,
    CORNERS,
    GREEN,
    RED,
    SIZE,
    card,
    colors,
    flat,
    floored,
    levels,
    middle,
    on_floor,
    quadrants,
    sharp,
    showing,
    void,
)

RED_OVER_BLUE, BLUE_OVER_RED = (pytest.approx(levels(*mix), abs=2) for mix in ((0.5, 0, 0.25), (0.25, 0, 0.5)))


def panes(corners, tints=None, **attributes):
    """One mesh of quads, from [N, 4, 3]."""
    indices = (4 * np.arange(len(corners))[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3)
    if tints is not None:
        attributes["colors"] = np.repeat(np.divide(tints, 255), 4, axis=0)
    return Mesh(np.reshape(corners, (-1, 3)), indices, **attributes)


def at_depths(*depths):
    return np.array([CORNERS - (0, 0, depth) for depth in depths])


def glass(**fields):
    return flat(alpha=0.5, double_sided=True, **fields)


def test_a_solid_model_marked_as_blended_is_drawn_as_the_opaque_one(renderer):
    renderer.quality = "high"
    frames, image = [], [[(200, 90, 40, 255), (40, 90, 200, 252)]]
    for mode in "opaque", "blend":
        scene = floored()
        scene.add(Mesh.sphere(1), Material(color_map=sharp(image), alpha_mode=mode), position=(0, 1, 0))
        frames.append(renderer.capture(scene, ABOVE, SIZE))
    assert np.array_equal(frames[0].color, frames[1].color)
    assert np.array_equal(frames[0].depth, frames[1].depth)


@pytest.mark.parametrize("quality", ["low", "high"])
def test_crossed_cut_outs_hide_each_other_in_colour_and_depth(renderer, quality):
    renderer.quality, scene = quality, void()
    crossed = [CORNERS * 2 + np.outer(CORNERS[:, 0], (0, 0, slope)) for slope in (1, -1)]
    leaves = flat(color_map=sharp([[(255, 255)], [(255, 0)]], wrap=("clamp", "clamp")), alpha_mode="blend")
    scene.add(panes(crossed, [RED, BLUE], uvs=np.tile(card().uvs, (2, 1))), leaves, position=(0, 0, -3))
    assert quadrants(renderer, scene) == [BLUE, RED, BLACK, BLACK]
    depth = renderer.capture(scene, AHEAD, SIZE).depth
    assert depth[16, 16] == pytest.approx(depth[16, 47]) == pytest.approx(2.4, abs=0.05)


@pytest.mark.parametrize(
    ("fields", "shift"),
    [({}, 0), ({}, -3), ({"offset": (0.5, 0)}, 0.5), ({"wrap": ("mirror", "clamp"), "offset": (2, 7)}, 0)],
)
def test_an_atlas_with_a_window_keeps_its_walls_solid_and_its_window_clear(renderer, fields, shift):
    atlas = sharp(np.repeat([[(*RED, 255), (*BLUE, 100)]], 300, axis=1), **fields)
    uvs = np.vstack([card().uvs * (0.5, 1) + (left + shift, 0) for left in (0, 0.5)])
    mesh = panes([np.add(CORNERS, (x, 0, 0)) for x in (-1, 1)], uvs=uvs)
    scene = showing(flat(color_map=atlas, alpha_mode="blend"), mesh, sun_intensity=0)
    frame = renderer.capture(scene, AHEAD, SIZE)
    assert frame.color[32, 16::32].tolist() == [[255, 0, 0], [0, 0, round(levels(100 / 255)[0])]]
    assert (frame.ids[32, 16::32] > 0).tolist() == [True, False]
    assert renderer.stats.triangles == 2 + 2 * 2  # only the window is drawn twice


def test_vertex_alpha_decides_colour_and_shadow(renderer):
    scene = floored(sun_direction=(1, 1, 0))
    roof = panes([CORNERS[:, [0, 2, 1]] + (5, 5, z) for z in (-2, 2)], [(*RED, 255), (*RED, 50)])
    scene.add(roof, flat(alpha_mode="blend"))
    picture = colors(renderer, scene, ABOVE)
    assert on_floor(picture, 0, -2) < on_floor(picture, 0, 2) - 25


def test_a_blended_material_fades_and_comes_back(renderer):
    scene = showing(flat(RED, alpha_mode="blend"))
    for alpha in 1, 0.5, 0.25, 1, 0:
        scene.find("card").material.alpha = alpha
        assert middle(renderer, scene) == pytest.approx(levels(alpha, 0, 0), abs=1)


def test_parallel_panes_of_any_size_in_any_meshes_blend_in_order_from_anywhere(renderer):
    dice = np.random.default_rng(0)
    for _ in range(12):
        corners = at_depths(0, 0.05, 0.1, 0.6) * dice.uniform((0.5, 0.5, 1), (4, 4, 1), (4, 1, 3))
        corners[..., :2] += dice.uniform(-1, 1, (4, 1, 2))
        tints, scene = dice.integers(0, 256, (4, 3)), void(sun_intensity=0)
        for some in np.split(dice.permutation(4), [dice.integers(1, 4)]):
            scene.add(panes(corners[some], tints[some]), glass())
        side = dice.choice([-1, 1])
        camera, wanted = Camera.look_at((*dice.uniform(-4, 4, 2), 3 * side), (0, 0, 0)), np.zeros((*SIZE, 3))
        for pane, tint in list(zip(corners, tints, strict=True))[::-side]:
            alone = void(sun_intensity=0)
            alone.add(panes([pane]), flat(double_sided=True))
            covered = renderer.capture(alone, camera, SIZE).ids > 0
            wanted[covered] = (wanted[covered] + srgb_to_linear(tint / 255)) / 2
        assert np.abs(colors(renderer, scene, camera) - 255 * linear_to_srgb(wanted)).max() <= 3


def test_layers_in_one_plane_keep_their_order(renderer):
    for big in 0, 1:
        corners = at_depths(0, 0)
        corners[big] *= 9
        assert middle(renderer, showing(glass(), panes(corners, [BLUE, RED]))) == RED_OVER_BLUE


def test_each_instance_is_sorted_for_itself(renderer):
    scene, copies = void(), np.array([np.eye(4), np.diag([-1.0, 1, -1, 1])])
    copies[:, 3, :3] = (-1, 0, -1.2), (1, 0, -1.2)
    scene.add(panes(at_depths(-0.1, 0.1), [RED, BLUE]), glass(), instances=copies)
    assert quadrants(renderer, scene)[:2] == [RED_OVER_BLUE, BLUE_OVER_RED]


@pytest.mark.parametrize("bend", ["skin", "morph"])
def test_panes_are_sorted_as_they_are_posed(renderer, bend):
    scene, moves = void(), np.repeat([1, 0], 4)
    skinning = {"joints": np.outer(moves, (1, 0, 0, 0)), "weights": [(1, 0, 0, 0)] * 8}
    attributes = skinning if bend == "skin" else {"morph_positions": [np.outer(moves, (0, 0, -2))]}
    node, joints = scene.add(panes(at_depths(1, 2), [RED, BLUE], **attributes), glass()), [scene.add(), scene.add()]
    if bend == "skin":
        node.skin = Skin(joints, [np.eye(4)] * 2)
    assert middle(renderer, scene) == RED_OVER_BLUE
    if bend == "skin":
        joints[1].position = 0, 0, -2
    else:
        node.morph_weights = [1]
    assert middle(renderer, scene) == BLUE_OVER_RED


def test_a_ball_inside_a_ball_shows_between_its_sides_in_few_draw_calls(renderer):
    scene = void(sun_intensity=0)
    for radius, color in (1, RED), (0.7, GREEN):
        scene.add(Mesh.sphere(radius), glass(color=color), position=(0, 0, -3))
    assert middle(renderer, scene) == pytest.approx(levels(1 / 2 + 1 / 16, 1 / 4 + 1 / 8, 0), abs=2)
    assert renderer.stats.draw_calls <= 2 + sorting.SPARE_DRAW_CALLS


def test_a_swarm_of_clear_cards_is_one_draw_call(renderer):
    scene = void(sun_intensity=0)
    scene.add(card(), flat(alpha=0.5), instances=np.random.default_rng(0).uniform((-2, -2, -9), (2, 2, -5), (500, 3)))
    colors(renderer, scene)
    assert renderer.stats.draw_calls == 1


@pytest.mark.parametrize("side", [1, -1])
def test_a_fine_ball_stays_on_its_side_of_a_wide_pane(renderer, side):
    ball, camera = void(sun_intensity=0), Camera.look_at((0, 0, 3), (0, 0, 0), fov=30)
    ball.add(Mesh.sphere(0.5), flat(RED, alpha=0.5))
    covered = colors(renderer, ball, camera)[..., 0] > 0
    ball.add(card(), glass(color=BLUE), position=(0, 0, 0.7 * side), scale=30 if side > 0 else 1)
    assert np.abs(colors(renderer, ball, camera)[covered] - levels(0.25, 0, 0.5)[::side]).max() <= 2
