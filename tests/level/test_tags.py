import numpy as np
import pytest

import fpsgl
from fpsgl import Level, Material, Mesh, Scene
from tests.formats.files import Gltf
from tests.level.shapes import DT, about_y, block, ground, run, stand

DOWN = (0, -1, 0)


def marked(name, extras=None, mesh=None, **placement):
    scene = ground()
    scene.add(name="spawn", position=(8, 0, 8))
    node = scene.add(mesh or Mesh.box(), name=name, **{"position": (0, 2, 0)} | placement)
    node.extras = extras or {}
    return Level(scene), node


@pytest.mark.parametrize(
    ("name", "extras", "kind", "drawn"),
    [
        ("Wall", {}, fpsgl.StaticMesh, True),
        ("Wall-proper", {"mass": 0}, fpsgl.StaticMesh, True),
        ("Fern-nocol", {}, None, True),
        ("Fern-NoCol.003", {}, None, True),
        ("Fern", {"Collision": "None"}, None, True),
        ("Fern", {"collision": False}, None, True),
        ("Ramp-colonly", {}, fpsgl.StaticMesh, False),
        ("Ramp", {"collision": "only"}, fpsgl.StaticMesh, False),
        ("Crate-prop", {}, fpsgl.Prop, True),
        ("Crate", {"mass": 4}, fpsgl.Prop, True),
        ("Exit-trigger", {}, fpsgl.Trigger, False),
        ("Exit", {"collision": "trigger"}, fpsgl.Trigger, False),
    ],
)
def test_a_suffix_or_extras_say_what_a_node_is(name, extras, kind, drawn):
    level, node = marked(name, extras)
    collider = level.colliders.get(name)
    assert (collider and type(collider), node.visible) == (kind, drawn)
    assert level.node(collider) is (node if kind else None)
    blocks = kind in (fpsgl.StaticMesh, fpsgl.Prop)
    assert level.world.raycast((0, 9, 0), DOWN).point[1] == pytest.approx(2.5 if blocks else 0)


@pytest.mark.parametrize(
    ("name", "extras", "mass"),
    [("A-prop", {}, 10), ("A-prop-25kg", {}, 25), ("A-Prop-0.5KG", {}, 0.5), ("A-prop-9kg", {"mass": "2,5"}, 2.5)],
)
def test_a_prop_takes_its_mass_from_its_name_or_extras(name, extras, mass):
    assert marked(name, extras)[0].colliders["A"].mass == pytest.approx(mass)


def test_copies_keep_their_number_when_the_suffix_goes():
    assert marked("Crate-prop-5kg.002")[0].colliders["Crate.002"].name == "Crate.002"


@pytest.mark.parametrize(
    ("extras", "cause"),
    [
        ({"collision": "trigegr"}, "'trigegr' is not one of"),
        ({"collision": "prop", "mass": -1}, "mass must be a number"),
        ({"mass": 1, "shape": "cone"}, "'cone' is not box or sphere"),
        ({"plays": "Opn"}, "plays 'Opn', which is no clip"),
    ],
)
def test_a_mistyped_mark_gives_a_warning_that_names_the_node(extras, cause):
    with pytest.warns(fpsgl.LoadWarning, match=f"node 'Thing'.* {cause}"):
        marked("Thing", extras)


def test_children_inherit_a_mark_unless_they_have_their_own():
    scene = ground()
    tree = scene.add(Mesh.box(), name="Tree-colonly")
    scene.add(Mesh.box(), name="Root", parent=tree)
    crown = scene.add(Mesh.box(), name="Crown-nocol", parent=tree)
    leaf = scene.add(Mesh.box(), name="Leaf", parent=crown)
    assert {collider.name for collider in Level(scene).colliders.values()} == {"ground", "Tree", "Root"}
    drawn = [node for node in tree.walk() if node.parts and all(up.visible for up in (node, *node.ancestors()))]
    assert drawn == [crown, leaf]


@pytest.mark.parametrize(
    ("mesh", "corner"), [(Mesh.box(), True), (Mesh.cylinder(), True), (Mesh.sphere(0.5, 12), False)]
)
def test_only_a_round_prop_is_a_sphere(mesh, corner):
    level, _ = marked("Thing-prop", mesh=mesh)
    assert (level.world.raycast((0.45, 9, 0.45), DOWN).collider.name == "Thing") == corner


def test_a_prop_falls_with_its_mesh_whatever_its_origin_parent_and_scale():
    scene = ground()
    shelf = scene.add(position=(1, 2, 3), rotation=about_y(30), scale=(-2, 2, 2))
    box = Mesh.box((1, 0.5, 0.25))
    crate = scene.add(Mesh(box.vertices + np.array([1, 1, 0]), box.indices), name="Crate-prop", parent=shelf)
    before = scene.triangles([crate])[0]
    level = Level(scene)
    level.pose()
    assert scene.triangles([crate])[0] == pytest.approx(before)
    run(level, 3)
    level.pose()
    assert scene.triangles([crate])[0] == pytest.approx(before - (0, before[:, 1].min(), 0), abs=0.05)


def test_an_empty_trigger_is_as_large_as_blender_draws_it_and_leads_back_to_its_node():
    scene = ground()
    node = scene.add(name="Exit-trigger", position=(3, 1, 0), scale=(0.5, 1, 2))
    level = Level(scene)
    body = stand(level, (0, 0.02, 0))
    body.move((3, 0, 0), 1)
    ((kind, trigger),) = body.crossings
    assert (kind, level.node(trigger), trigger.size) == ("enter", node, pytest.approx((1, 2, 4)))


def test_a_hit_and_a_footstep_know_the_material():
    scene, tile = Scene(), Mesh.plane((2, 2))
    beside = Mesh(tile.vertices + np.array([2, 0, 0]), tile.indices)
    parts = [(tile, Material(name="wood")), (beside, Material(name="sand"))]
    scene.add(parts=parts, instances=[(0, 0, 0), (0, 0, 2)])
    level = Level(scene)
    for x, z, name in (0, 0, "wood"), (0, 2, "wood"), (2, 0, "sand"), (2, 2, "sand"):
        assert level.surface(level.world.raycast((x, 1, z), DOWN)) == name
        assert level.surface_under(stand(level, (x, 0.02, z))) == name
    assert level.surface_under(fpsgl.Character(level.world, (9, 9, 9))) == level.surface(None) == ""


def test_added_things_are_drawn_where_their_colliders_are():
    level = Level(ground())
    crate = level.add_box((1, 1, 1), (3, 2, 0), material=Material(name="wood"), name="crate")
    ball = level.add_sphere(0.5, (-3, 2, 0))
    lift = level.add_platform(Mesh.box(), (0, 1, 3))
    run(level, 0.3)
    lift.move_to((0, 2, 3))
    level.step(DT)
    level.pose(0.5)
    assert level.node(lift).position == pytest.approx((0, 1.5, 3))
    for prop in crate, ball:
        assert level.node(prop).position == pytest.approx(prop.pose(0.5)[0])
        assert prop.position[1] < 1.7
    hit = level.world.raycast((3, 9, 0), DOWN)
    assert (level.node(hit.collider), level.surface(hit)) == (level.scene.find("crate"), "wood")


def test_a_pickup_vanishes_when_switched_off_and_returns_with_a_snapshot():
    level = Level(ground())
    coin = level.add_trigger((1, 1, 1), (0, 1, 0), mesh=Mesh.sphere(0.2))
    before = level.snapshot()
    coin.enabled = False
    level.pose()
    assert not level.node(coin).visible
    level.restore(before)
    level.pose()
    assert level.node(coin).visible


def test_removing_a_collider_takes_its_node_and_all_under_it():
    scene = ground()
    block(scene, (0, 2, 0), (1, 3, 1), name="top", parent=scene.add(Mesh.box(), name="base"))
    level = Level(scene)
    base = level.colliders["base"]
    level.remove(base)
    assert [node.name for node in scene.nodes] == list(level.colliders) == ["ground"]
    assert level.world.colliders == [level.colliders["ground"]]
    with pytest.raises(ValueError, match="not one of this level's"):
        level.remove(base)


def test_a_refused_addition_leaves_nothing_behind():
    level = Level(Scene())
    with pytest.raises(TypeError):
        level.add_solid(Mesh.box(), material="red")
    with pytest.raises(ValueError):
        level.add_platform(Mesh.box(), (0, 1e20, 0))
    assert level.world.colliders == level.scene.nodes == []


def test_the_floor_limit_stays_under_everything_solid():
    level = Level(ground())
    assert level.floor_limit == -11
    level.add_solid(Mesh.box(), (0, -50, 0))
    assert level.floor_limit == -60.5


def test_a_level_lists_the_files_that_it_was_read_from(tmp_path):
    gltf = Gltf()
    gltf.square(name="Wall", extras={"collision": "only"})
    (tmp_path / "a.bin").write_bytes(gltf.binary)
    level = fpsgl.load_level(gltf.save(tmp_path / "a.gltf", "a.bin"))
    assert level.files == (tmp_path / "a.gltf", tmp_path / "a.bin")
    assert not level.node(level.colliders["Wall"]).visible


@pytest.mark.parametrize(
    ("node", "cause"), [({"name": "a-nocol"}, "no solid triangles"), ({"scale": [1e20] * 3}, "cannot be made solid")]
)
def test_a_file_that_cannot_be_walked_is_refused(tmp_path, node, cause):
    gltf = Gltf()
    gltf.square(**node)
    with pytest.raises(fpsgl.LoadError, match=f"a.glb: .*{cause}"):
        fpsgl.load_level(gltf.save(tmp_path / "a.glb"))


@pytest.mark.parametrize(("value", "reports"), [(True, True), ("Yes", True), (1, True), (0, False), (None, False)])
def test_a_trigger_reports_props_if_its_extras_ask(value, reports):
    level, _ = marked("Plate-trigger", {"props": value}, position=(0, 0, 0))
    level.add_box((0.5, 0.5, 0.5), (0, 0.25, 0))
    level.step(DT)
    assert level.colliders["Plate-trigger"].occupied == reports
