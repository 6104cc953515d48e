import dataclasses

import numpy as np
import pytest

from fpsgl import Camera, Material, Mesh, Scene
from fpsgl.render import Quality, meshes, pass_context
from fpsgl.scene import Skin
from fpsgl.scene.transforms import compose, normalized
from tests.render.studio import ABOVE, AHEAD, CORNERS, RED, SIZE, card, colors, flat, floored, on_floor, void


@pytest.mark.parametrize("quality", ["low", "medium", "high"])
def test_a_capture_has_depth_along_the_axis_and_ids_with_the_top_row_first(renderer, quality):
    renderer.quality = quality
    scene = Scene()
    near = scene.add(card(), flat(RED), position=(-1, 1, -2))
    far = scene.add(card(), position=(450, -450, -900), scale=450)
    frame = renderer.capture(scene, AHEAD, (128, 64))
    assert (frame.color.shape, frame.color.dtype) == ((64, 128, 3), np.uint8)
    assert tuple(frame.color[2, 34]) == RED
    expected = np.zeros((64, 128), int)
    expected[:32, 32:64], expected[32:, 64:96] = near.id, far.id
    assert np.array_equal(frame.ids, expected)
    assert np.allclose(frame.depth, np.array([np.inf, 2, 900])[expected], rtol=1e-5)
    assert scene.node(frame.ids[2, 34]) is near


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize(("alpha", "depth"), [(0.3, 2), (0.7, 1)])
def test_depth_sees_through_what_is_mostly_clear(renderer, quality, alpha, depth):
    renderer.quality = quality
    scene = void()
    scene.add(card(), flat(), position=(0, 0, -2))
    scene.add(card(), flat(alpha=alpha), position=(0, 0, -1))
    assert renderer.capture(scene, AHEAD, SIZE).depth[32, 32] == pytest.approx(depth)


def test_msaa_softens_an_edge_but_invents_no_depths(renderer):
    scene = void()
    scene.add(card(), flat(), position=(0, 0, -3), rotation=(0, 0, 0.2, 1))
    assert len(np.unique(colors(renderer, scene))) == 2
    renderer.quality = dataclasses.replace(Quality.named("low"), samples=64)
    frame = renderer.capture(scene, AHEAD, SIZE)
    assert len(np.unique(frame.color)) > 3
    assert np.unique(frame.depth.round(3)).tolist() == [3, np.inf]


def test_nodes_added_moved_reshaped_and_removed_show_in_the_next_frame(renderer):
    scene = void()

    def depth():
        return renderer.capture(scene, AHEAD, SIZE).depth[32, 32]

    assert depth() == np.inf
    parent = scene.add()
    node = scene.add(Mesh.box(), position=(0, 0, -5), parent=parent)
    assert depth() == pytest.approx(4.5)
    parent.position = 0, 0, 1
    assert depth() == pytest.approx(3.5)
    node.mesh = card()
    assert depth() == pytest.approx(4)
    scene.remove(parent)
    assert depth() == np.inf


def test_instances_look_like_separate_nodes_and_both_take_one_call(renderer):
    dice = np.random.default_rng(0)
    matrices = compose(dice.uniform(-9, 9, (500, 3)) - (0, 0, 20), normalized(dice.normal(size=(500, 4))))
    separate, instanced = void(sun_intensity=0), void(sun_intensity=0)
    for matrix in matrices:
        separate.add(Mesh.box(), Material(), matrix=matrix)
    swarm = instanced.add(Mesh.box(), instances=np.zeros((500, 3)))
    colors(renderer, instanced)
    swarm.instances = matrices
    pictures = []
    for scene in separate, instanced:
        pictures.append(colors(renderer, scene, size=(320, 240)))
        assert renderer.stats.draw_calls == 1
    assert pictures[0].any()
    assert np.array_equal(*pictures)
    swarm.instances = []
    assert not colors(renderer, instanced).any()


@pytest.mark.parametrize("seed", range(3))
def test_culling_and_clustering_save_work_and_change_no_pixel(renderer, monkeypatch, seed):
    def picture():
        dice, scene = np.random.default_rng(seed), void(sun_intensity=0)
        soup = dice.uniform(-40, 40, (3000, 1, 3)) + dice.normal(size=(3000, 3, 3))
        scene.add(Mesh(soup.reshape(-1, 3)), flat(), rotation=dice.normal(size=4), scale=(1, -2, 1))
        specks = compose(dice.uniform(-60, 60, (4000, 3)), normalized(dice.normal(size=(4000, 4))), (0.2, 0.4, 1))
        scene.add(Mesh.box(), flat(), instances=specks)
        return renderer.capture(scene, Camera(rotation=dice.normal(size=4)), (61, 47)).depth, renderer.stats.triangles

    culled, fewer = picture()
    monkeypatch.setattr(meshes, "CLUSTER_TRIANGLES", 10**6)
    monkeypatch.setattr(pass_context, "frustum_planes", lambda to_clip: [])
    whole, more = picture()
    assert np.isfinite(whole).sum() > 100
    assert np.array_equal(culled, whole)
    assert fewer < more / 5


def test_lines_points_and_empty_meshes_are_drawn(renderer):
    scene = void()
    line = scene.add(Mesh([(-1, 0.01, -1), (1, 0.01, -1)], [(0, 1)]), flat())
    point = scene.add(Mesh([(0.51, 0.51, -1)], [(0,)]))
    scene.add(Mesh([]))
    scene.add(Mesh.box(), scale=0)
    ids = renderer.capture(scene, AHEAD, SIZE).ids
    assert ((ids[31] == line.id).all(), ids[15, 48]) == (True, point.id)


@pytest.mark.parametrize("x", [0, 5000])
def test_a_bent_mesh_is_drawn_where_the_scene_says_it_is(renderer, x):
    dice, ball, scene = np.random.default_rng(0), Mesh.sphere(1, 12), void()
    height = ball.vertices[:, 1:2] / 2 + 0.5
    mesh = Mesh(
        ball.vertices,
        ball.indices,
        joints=np.tile((0, 700, 0, 0), (len(height), 1)),
        weights=np.hstack([height, 1 - height, 0 * height, 0 * height]),
        morph_positions=ball.vertices * dice.uniform(0, 1, (40, 1, 3)),
    )
    joints = [scene.add() for _ in range(701)]
    node = scene.add(mesh, flat(), position=(0, 0, 99))
    node.skin, camera = Skin(joints), Camera((x, 0, 0))
    for _ in range(2):
        node.morph_weights = dice.uniform(0, 0.1, 40) * dice.integers(2, size=40)
        for joint in joints[0], joints[700]:
            joint.position, joint.rotation = dice.normal((x, 0, -6), 0.5), dice.normal((0, 0, 0, 4))
        baked, (vertices, triangles) = void(), scene.triangles()
        baked.add(Mesh(vertices - (x, 0, 0), triangles), flat(), position=(x, 0, 0))
        drawn, expected = (renderer.capture(one, camera, SIZE).depth for one in (scene, baked))
        assert np.isfinite(expected).sum() > 100
        assert np.isclose(drawn, expected, atol=5e-3).mean() > 0.998


def test_a_morph_brings_a_mesh_into_view_and_turns_its_normals(renderer):
    tilted, scene, expected = [(0.6, 0, 0.8)] * 4, void(), void()
    targets = {"morph_positions": [CORNERS * 0 - (0, 0, 11)], "morph_normals": [[(0.6, 0, -0.2)] * 4]}
    scene.add(card(normals=[(0, 0, 1)] * 4, **targets), position=(0, 0, 10)).morph_weights = [1]
    expected.add(card(normals=tilted), Material(grid=False), position=(0, 0, -1))
    assert np.abs(colors(renderer, scene) - colors(renderer, expected)).max() <= 1


def test_a_character_in_the_shade_has_a_dark_patch_under_it(renderer):
    scene, body = floored(sun_intensity=0), Mesh.capsule()
    count = len(body.vertices)
    node = scene.add(Mesh(body.vertices, body.indices, joints=np.zeros((count, 4), int), weights=np.ones((count, 4))))
    node.skin, node.shadow_only = Skin([scene.add(position=(1, 0.9, 0))]), True
    picture = colors(renderer, scene, ABOVE)
    assert on_floor(picture, 1, 0) < on_floor(picture, -1, 0) - 30
