import copy
import math
import pickle

import numpy as np
import pytest

from fpsgl import Material, Mesh, NodeGroup, Scene
from fpsgl.scene import Channel, Clip, Skin
from fpsgl.scene.transforms import compose, decompose, normalized, quat_multiply

QUARTER_TURN = (0, math.sqrt(0.5), 0, math.sqrt(0.5))


def test_a_child_is_scaled_then_turned_then_moved_by_its_parent():
    scene = Scene()
    parent = scene.add(position=(10, 0, 0), rotation=QUARTER_TURN, scale=2)
    assert scene.add(parent=parent, position=(0, 0, -1)).world_position == pytest.approx((8, 0, 0))


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_leave_world_matrices_equal_to_the_product_up_the_chain(seed):
    dice, scene = np.random.default_rng(seed), Scene()
    for step in range(300):
        nodes = scene.nodes
        node, other = (nodes[dice.integers(len(nodes))] if nodes else None for _ in range(2))
        match dice.integers(8) if nodes else 0:
            case 0 | 1 | 2:
                scene.add(parent=node, position=dice.normal(size=3))
            case 3:
                node.position = dice.normal(size=3)
            case 4:
                node.rotation, node.scale = dice.normal(size=4), dice.uniform(0.8, 1.2, 3)
            case 5:
                node.matrix = compose(dice.normal(size=3), normalized(dice.normal(size=4)), (-1, 1, 1))
            case 6 if other not in node.walk():
                node.parent = other
            case 7 if len(node.children) < 2:
                scene.remove(node)
        for node in scene.nodes if step % 20 == 0 else ():
            expected = np.eye(4)
            for link in (node, *node.ancestors()):
                expected = expected @ compose(link.position, link.rotation, link.scale)
            assert np.allclose(node.world_matrix, expected)


def test_a_chain_deeper_than_pythons_recursion_limit_works():
    scene, node = Scene(), None
    for _ in range(3000):
        node = scene.add(parent=node, position=(1, 0, 0))
    assert node.world_position == (3000, 0, 0)
    scene.remove(scene.roots[0])
    assert scene.nodes == []


def test_matrices_come_apart_into_what_made_them_even_when_mirrored_or_flat():
    dice = np.random.default_rng(0)
    scales = dice.choice([-2, -0.5, 1, 3], (200, 3)) * np.where(np.arange(200)[:, None] % 2, (1, 0, 1), 1)
    matrices = compose(dice.normal(size=(200, 3)), normalized(dice.normal(size=(200, 4))), scales)
    assert np.allclose(compose(*decompose(matrices)), matrices)


def test_a_quaternion_product_turns_by_the_second_first():
    first, second = normalized(np.random.default_rng(0).normal(size=(2, 4)))
    origin = (0, 0, 0)
    assert np.allclose(compose(origin, quat_multiply(first, second)), compose(origin, second) @ compose(origin, first))


def test_a_sheared_matrix_is_kept_exactly():
    sheared = np.eye(4)
    sheared[1, 0] = 0.5
    assert np.array_equal(Scene().add(matrix=sheared).world_matrix, sheared)


@pytest.mark.parametrize(
    ("attribute", "value"),
    [
        ("position", (1, 2)),
        ("position", (1, math.nan, 3)),
        ("position", "abc"),
        ("rotation", (0, 0, 0, 0)),
        ("scale", math.inf),
        ("matrix", compose((1, 2, 3)).T),
        ("opacity", 2),
        ("instances", np.zeros((4, 2))),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(attribute, value):
    node = Scene().add(position=(4, 5, 6))
    with pytest.raises(ValueError, match=attribute):
        setattr(node, attribute, value)
    assert np.array_equal(node.world_matrix, compose((4, 5, 6)))


def test_a_failed_add_leaves_no_node_behind():
    scene = Scene()
    with pytest.raises(ValueError, match="not in this scene"):
        scene.add(Mesh.box(), parent=Scene().add())
    assert scene.nodes == []


def test_a_node_cannot_go_under_its_own_descendant():
    scene = Scene()
    top = scene.add()
    with pytest.raises(ValueError, match="own ancestor"):
        top.parent = scene.add(parent=scene.add(parent=top))


def test_a_removed_node_and_its_group_cannot_move_the_node_that_takes_its_place():
    scene = Scene()
    gone = scene.add(name="gone")
    group = NodeGroup([gone])
    scene.remove(gone)
    newcomer = scene.add()
    with pytest.raises(ValueError, match="removed"):
        gone.position = 1, 1, 1
    with pytest.raises(ValueError, match="removed"):
        group.set([(1, 1, 1)])
    assert (newcomer.position, scene.find("gone"), scene.node(gone.id)) == ((0, 0, 0), None, None)


def test_a_group_is_posed_whole_or_not_at_all():
    scene = Scene()
    hip = scene.add()
    group = NodeGroup([hip, scene.add(parent=hip)])
    group.set([(1, 0, 0), (0, 0, -1)], [np.multiply(QUARTER_TURN, 3), (0, 0, 0, 1)])
    with pytest.raises(ValueError, match="rotations"):
        group.set(np.ones((2, 3)), np.zeros((2, 4)))
    assert np.allclose(group.world_matrices[:, 3, :3], [(1, 0, 0), (0, 0, 0)])


def test_triangles_take_in_instances_parts_and_mirrors_and_still_face_out():
    scene = Scene()
    parts = [(Mesh.box(), Material()), (Mesh([(0, 0, 0), (1, 0, 0)], [(0, 1)]), Material())]
    scene.add(parts=parts, instances=[(0, 0, 0), (5, 0, 0)], scale=(-1, 1, 1), visible=False)
    vertices, triangles = scene.triangles()
    assert (len(triangles), vertices[:, 0].min()) == (24, -5.5)
    assert np.linalg.det(vertices[triangles]).sum() / 6 == pytest.approx(2)


def rigged(weight=1):
    scene = Scene()
    joint = scene.add(name="joint", parent=scene.add())
    skinned = {"joints": np.zeros((3, 4), int), "weights": [(weight, 0, 0, 0)] * 3}
    body = scene.add(Mesh(np.eye(3), morph_positions=np.ones((1, 3, 3)), **skinned), name="body", position=(9, 9, 9))
    body.skin = Skin([joint])
    scene.animations.append(Clip("rise", [Channel(joint, "position", [0, 2], [(0, 0, 0), (0, 2, 0)])]))
    return scene


def test_triangles_follow_joints_and_morphs_and_not_the_skinned_node():
    scene = rigged()
    scene.animations[0].apply(1)
    scene.find("body").morph_weights = [0.5]
    assert np.allclose(scene.triangles()[0], np.eye(3) + np.array([0.5, 1.5, 0.5]))


def test_weights_that_do_not_sum_to_one_give_the_same_shape_anywhere():
    model, scene = rigged(weight=1.9), Scene()
    scene.add_scene(model, position=(0, 0, -11))
    assert np.allclose(scene.triangles()[0], model.triangles()[0] - (0, 0, 11))


@pytest.mark.parametrize("weight", [0.4, 1.9])
def test_triangles_use_the_normalised_weights_that_are_drawn(weight):
    assert np.allclose(rigged(weight=weight).triangles()[0], rigged().triangles()[0])


def test_a_copy_brings_its_clips_unless_told_not_to_and_takes_them_when_removed():
    model, scene = rigged(), Scene()
    first, second = scene.add_scene(model), scene.add_scene(model)
    assert scene.add_scene(model, animations=False).animations
    assert scene.animations == first.animations + second.animations
    scene.remove(first.root)
    assert scene.animations == second.animations
    assert len(Scene().add_scene(scene).animations) == 1


def test_each_copy_of_a_model_has_its_own_joints_and_clips():
    model, scene = rigged(), Scene()
    left, right = (scene.add_scene(model, position=(x, 0, 0)) for x in (-5, 5))
    right.animations[0].apply(1)
    assert np.allclose(scene.triangles(left.root.walk())[0], np.eye(3) - (5, 0, 0))
    assert np.allclose(scene.triangles(right.root.walk())[0], np.eye(3) + np.array([5, 1, 0]))
    assert model.find("joint").position == (0, 0, 0)


def test_a_skin_with_too_few_joints_is_refused():
    scene = Scene()
    node = scene.add(Mesh(np.eye(3), joints=np.ones((3, 4), int), weights=np.ones((3, 4))))
    with pytest.raises(ValueError, match="joint 1"):
        node.skin = Skin([node])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copied_scene_moves_on_its_own(duplicate):
    scene = rigged()
    twin = duplicate(scene)
    twin.find("joint").position = 0, 3, 0
    assert np.allclose(twin.triangles()[0] - scene.triangles()[0], (0, 3, 0))


def test_yaw_turns_left_and_keeps_the_pitch():
    node = Scene().add()
    node.look_at((0, 1, -1))
    node.yaw = 90
    assert node.yaw == pytest.approx(90)
    assert -node.world_matrix[2, :3] == pytest.approx([-(0.5**0.5), 0.5**0.5, 0])


@pytest.mark.parametrize("target", [(4, -2, 1), (1, 9, 3), (-5, 2, 3)])
def test_a_node_looks_at_a_point_in_the_world_whatever_its_parent_does(target):
    scene = Scene()
    node = scene.add(parent=scene.add(position=(1, 2, 3), rotation=(0.3, 0.5, 0.1, 1), scale=(1, 2, 3)))
    wanted = np.subtract(target, (1, 2, 3)) / np.linalg.norm(np.subtract(target, (1, 2, 3)))
    for model_front, sign in (False, -1), (True, 1):
        node.look_at(target, model_front=model_front)
        axis = node.world_matrix[2, :3]
        assert sign * axis / np.linalg.norm(axis) == pytest.approx(wanted)
