"""Models placed in a level."""

import numpy as np
import pytest

import fpsgl
from fpsgl import Input, Level, Material, Mesh, Node, Platform, Prop, Scene, StaticMesh, Trigger

DOWN = (0, -1, 0)


def plank():
    """4 m along x, standing on its origin."""
    scene = Scene()
    scene.add(Mesh.box((4, 1, 1)), Material(name="oak"), position=(0, 0.5, 0))
    return scene


def top(level, x, z=0):
    hit = level.world.raycast((x, 50, z), DOWN)
    return hit and round(hit.point[1], 4)


@pytest.fixture
def level():
    return Level(Scene())


@pytest.mark.parametrize(
    ("collision", "kind", "solid", "drawn"),
    [
        ("solid", StaticMesh, True, True),
        ("only", StaticMesh, True, False),
        ("none", Node, False, True),
        ("platform", Platform, True, True),
        ("prop", Prop, True, True),
        ("trigger", Trigger, False, True),
    ],
)
@pytest.mark.parametrize("scale", [2, (2, 2, -1)])
def test_each_kind_collides_where_it_is_drawn_and_can_be_removed(level, collision, kind, solid, drawn, scale):
    placed = level.add_model(plank(), (10, 1, 0), yaw=90, scale=scale, collision=collision)
    level.pose()
    assert type(placed) is kind
    assert (top(level, 10, 3.9), top(level, 12)) == (3 if solid else None, None)
    vertices = level.scene.triangles()[0]
    assert [*vertices.min(0)[1:], *vertices.max(0)[1:]] == pytest.approx([1, -4, 3, 4])
    assert level.model(placed).root.visible is drawn
    assert level.surface(level.world.raycast((10, 50, 0), DOWN)) == ("oak" if solid else "")
    level.remove(placed)
    assert (level.scene.nodes, level.world.colliders) == ([], [])
    with pytest.raises(ValueError, match="not one of"):
        level.remove(placed)


def test_a_thousand_copies_of_a_file_share_one_mesh_and_one_tree(level, tmp_path):
    path = tmp_path / "tile.obj"
    path.write_text("v -1 1 -1\nv -1 1 1\nv 1 1 1\nv 1 1 -1\nf 1 2 3 4\n")
    level.add_model(path, (0, 0, 0))
    one = level.world.nbytes
    for number in range(1, 1000):
        level.add_model(str(path), (9 * number, 0, 0), yaw=number, scale=1 + number / 1000)
    assert level.world.nbytes == one
    assert len({part.mesh for node in level.scene.nodes for part in node.parts}) == 1
    assert top(level, 4500) == 1.5
    assert level.colliders["tile"].name == "tile"


def test_a_models_own_tags_choose_what_is_solid_and_what_is_drawn(level):
    tree = Scene()
    tree.add(Mesh.box((5, 5, 5)), name="Leaves-nocol")
    tree.add(Mesh.box((1, 2, 1)), name="Trunk-colonly")
    level.add_model(tree)
    assert (top(level, 0), top(level, 2)) == (1, None)
    assert [node.name for node in level.scene.nodes if node.parts] == ["Leaves-nocol"]


def test_a_kit_piece_brings_its_ladder_water_and_trigger_and_takes_them_away(level):
    piece = Scene()
    piece.add(Mesh.box((1, 4, 0.1)), name="Rungs-ladder", position=(0, 2, 0))
    piece.add(Mesh.box((2, 2, 2)), name="Pool-water", position=(5, 0, 0))
    piece.add(Mesh.box((1, 1, 1)), name="Door-trigger", position=(-5, 0, 0))
    placed = level.add_model(piece, (0, 0, 10), yaw=90)
    assert (top(level, 0, 10), top(level, 0, 5), top(level, 0, 15)) == (4, None, None)
    assert level.world.water_at((0, 0, 5))
    assert level.colliders["Door"].position == pytest.approx((0, 0, 15))
    assert len(level.world.colliders) == 4
    level.remove(placed)
    assert (level.scene.nodes, level.world.colliders) == ([], [])


@pytest.mark.parametrize(("collision", "mode"), [("ladder", "climb"), ("water", "swim")])
def test_any_model_can_be_a_ladder_or_water(level, collision, mode):
    level.add_model(plank(), (0, -1, 0), scale=(5, 1, 20))
    placed = level.add_model(plank(), (0, 0, -3), scale=(1, 9, 0.1 if mode == "climb" else 4), collision=collision)
    player = fpsgl.Player(level.world, (0, 0, 0))
    for _ in range(60):
        level.step(1 / 60)
        player.step(Input(move=(0, 1)), 1 / 60)
    assert player.mode == mode
    level.remove(placed)
    assert [type(each) for each in level.world.colliders] == [StaticMesh, fpsgl.Character]


def test_a_model_tagged_whole_is_as_its_tag_says_unless_it_is_placed_as_a_pickup(level):
    bush, coin = Scene(), Scene()
    bush.add(Mesh.box((1, 1, 1)), name="Bush-nocol")
    coin.add(Mesh.box((1, 1, 1)), name="Coin-trigger")
    assert isinstance(level.add_model(bush), Node)
    assert level.add_model(coin, collision="trigger").size == (1, 1, 1)
    assert [node.name for node in level.scene.nodes if node.parts] == ["Bush-nocol", "Coin-trigger"]


def test_a_scene_edited_between_two_copies_collides_as_each_is_drawn(level):
    piece = plank()
    level.add_model(piece)
    piece.nodes[0].position = 0, 3, 0
    level.add_model(piece, (10, 0, 0))
    assert (top(level, 0), top(level, 10)) == (1, 3.5)


def test_a_lift_carries_a_player_to_a_pickup_and_keeps_its_yaw(level):
    lift = level.add_model(plank(), (0, -30, 0), yaw=90, collision="platform")
    coin = level.add_model(plank(), (0, -26, 1.5), scale=0.1, collision="trigger", size=(1, 1, 1))
    player, events = fpsgl.Player(level.world, (0, -29, 1.5)), []
    assert level.floor_limit == -40
    for tick in range(120):
        lift.move_to((0, -30 + tick / 60, 0))
        level.step(1 / 60)
        events += player.step(Input(), 1 / 60)
    assert [event.collider for event in events if event.kind == "enter"] == [coin]


def test_a_round_prop_is_a_sphere_and_takes_its_mass(level):
    ball = Scene()
    ball.add(Mesh.sphere(1))
    prop = level.add_model(ball, scale=2, collision="prop", mass=3)
    assert prop.mass == 3
    assert top(level, 1.2) == pytest.approx(1.6, abs=0.02)


def test_remove_takes_nodes_models_and_bare_colliders(level):
    solid = level.add_model(plank())
    for thing in (
        level.node(solid),
        level.scene.add_scene(plank()),
        level.scene.add(),
        level.world.add_sphere(1, (0, 0, 0)),
    ):
        level.remove(thing)
    assert (level.scene.nodes, level.world.colliders) == ([], [])


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (plank, {"collision": "wall"}, "collision must be"),
        (plank, {"scale": 0}, "scale"),
        (plank, {"yaw": np.nan}, "yaw"),
        (plank, {"position": (1e9, 0, 0)}, "position"),
        (plank, {"mass": 2}, "mass cannot"),
        (plank, {"collision": "prop", "mass": -1}, "mass"),
        (Scene, {}, "no triangles"),
        (lambda: "missing.glb", {}, "missing.glb"),
        (lambda: Mesh.box((1, 1, 1)), {}, "path or a Scene"),
    ],
)
def test_a_bad_placement_is_refused_and_leaves_nothing(level, model, options, message):
    with pytest.raises((ValueError, TypeError, fpsgl.LoadError), match=message):
        level.add_model(model(), **options)
    assert (level.scene.nodes, level.world.colliders) == ([], [])
