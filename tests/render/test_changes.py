"""A scene that was changed between two frames looks as it would had it been drawn for the first time."""

from types import SimpleNamespace

import numpy as np
import pytest

from fpsgl import Camera, Environment, Light, Material, Mesh, NodeGroup, Scene
from fpsgl.scene import Skin
from fpsgl.scene.transforms import compose
from fpsgl.scene.view_model import ViewModel
from tests.render.studio import QUADRANTS, card, colors, sharp

EYE = Camera.look_at((0, 5, 7), (0, 0, 0))
FACING_UP = -0.7, 0, 0, 0.7
HOLES = np.dstack([QUADRANTS, [[255, 0], [0, 255]]])


def yard():
    scene, held, box = Scene(), ViewModel(), Mesh.box()
    scene.environment.grid = False
    scene.add(Mesh.plane((12, 12)))
    crate = scene.add(Mesh.box((2, 1, 2)), Material((0.9, 0.6, 0.3)), position=(-3, 1, 0))
    joint, bound = scene.add(position=(3, 1, 0), rotation=FACING_UP), {"joints": [(0, 0, 0, 0)] * 4}
    skinned = scene.add(card(**bound, weights=[(1, 0, 0, 0)] * 4))
    skinned.skin = Skin([joint])
    cutout = Material(color_map=sharp(HOLES), alpha_mode="mask")
    return SimpleNamespace(
        scene=scene,
        crate=crate,
        joint=joint,
        skinned=skinned,
        copies=scene.add(box, instances=[(-1, 0.5, -3), (1, 0.5, -3)], instance_colors=[(1, 0, 0), (0, 1, 0)]),
        morphed=scene.add(card(morph_positions=np.ones((1, 4, 3))), position=(3, 1, -3), rotation=FACING_UP),
        fence=scene.add(card(), cutout, position=(0, 1, 0), rotation=FACING_UP),
        lamp=scene.add(light=Light(intensity=30), position=(-1, 3, 1)),
        decal=scene.effects.add_decal("scorch", (-3, 1.5, 0), size=2, angle=0),
        sprite=scene.effects.add_sprite(sharp(QUADRANTS), crate, offset=(0, 2, 0)),
        tool=held.add(box, position=(1, -1, -4)),
        camera=Camera(EYE.position, EYE.rotation, view_model=held),
    )


def sets(path, value):
    def change(thing):
        *owners, name = path.split(".")
        for owner in owners:
            thing = getattr(thing, owner)
        setattr(thing, name, value(thing) if callable(value) else value)

    return pytest.param(change, id=path)


def outgrow_the_node_table(y):
    for _ in range(100):
        y.scene.add()
    y.crate.position = -3, 1, 2


def replace_a_node_in_its_row(y):
    y.scene.remove(y.crate)
    y.scene.add(Mesh.sphere(1), position=(-3, 1, 0))


def sway(y):
    y.camera.view_model.kick(1, 40)
    y.camera.view_model.update(0.05, y.camera.rotation)


def fade_a_decal(y):
    y.decal.seconds = 1
    y.scene.effects.update(0.9)


CHANGES = [
    sets("crate.position", (-2, 2, 2)),
    sets("crate.yaw", 40),
    sets("crate.scale", (-1, 2, 1)),
    sets("crate.matrix", compose((-2, 1, 1))),
    sets("crate.visible", False),
    sets("crate.casts_shadow", False),
    sets("crate.shadow_only", True),
    sets("crate.opacity", 0.4),
    sets("crate.tint", (0, 0, 1)),
    sets("crate.mesh", Mesh.sphere(0.5)),
    sets("crate.material", Material((0, 1, 1))),
    sets("crate.material.color", (0, 1, 0)),
    sets("crate.material.metallic", 1),
    sets("crate.material.alpha", 0.5),
    sets("crate.parent", lambda crate: crate.scene.add(position=(1, 0, 2))),
    sets("joint.position", (2, 2, 2)),
    sets("skinned.skin", None),
    sets("skinned.tint", (1, 0, 0)),
    sets("morphed.morph_weights", [1]),
    sets("copies.position", (0, 0, 6)),
    sets("copies.instances", [(-2, 0.5, 3), (2, 0.5, 3)]),
    sets("copies.instances", [(0, 0.5, 3)]),
    sets("copies.instance_colors", [(0, 0, 1, 1), (1, 1, 0, 0.5)]),
    sets("copies.instance_colors", None),
    sets("fence.material.alpha_cutoff", 0),
    sets("fence.material.color_map", sharp(HOLES[::-1])),
    sets("lamp.position", (2, 3, 2)),
    sets("lamp.visible", False),
    sets("lamp.light.color", (1, 0, 0)),
    sets("lamp.light.intensity", 3),
    sets("lamp.light.kind", "directional"),
    sets("lamp.light.casts_shadow", False),
    sets("scene.environment", Environment(sun_direction=(-1, 1, 0), grid=False)),
    sets("scene.environment.sun_direction", (-1, 1, 0)),
    sets("scene.environment.sun_color", (1, 0, 0)),
    sets("scene.environment.sun_intensity", 0.5),
    sets("scene.environment.sky_color", (1, 0, 0)),
    sets("scene.environment.horizon_color", (1, 0, 0)),
    sets("scene.environment.ground_color", (1, 0, 0)),
    sets("scene.environment.ambient", 0.1),
    sets("scene.environment.fog_distance", 8),
    sets("decal.color", (1, 0, 0)),
    sets("decal.image", "star"),
    sets("sprite.image", "star"),
    sets("tool.position", (-1, -1, -4)),
    sets("camera.view_model.fov", 80),
    pytest.param(lambda y: y.decal.remove(), id="remove_a_decal"),
    pytest.param(lambda y: y.fence.material.color_map.update(HOLES[::-1].astype("u1")), id="update_a_cutout"),
    pytest.param(lambda y: y.sprite.image.update(QUADRANTS[::-1]), id="update_a_sprite"),
    pytest.param(lambda y: y.fence.mesh.update(vertices=y.fence.mesh.vertices * 2), id="update_a_mesh"),
    pytest.param(lambda y: NodeGroup([y.crate, y.joint]).set([(0, 2, 3), (3, 1, 3)]), id="move_a_group"),
    outgrow_the_node_table,
    replace_a_node_in_its_row,
    sway,
    fade_a_decal,
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_between_frames_shows_in_the_next(renderer, change):
    drawn, new = yard(), yard()
    before = colors(renderer, drawn.scene, drawn.camera)
    change(drawn)
    change(new)
    after = colors(renderer, drawn.scene, drawn.camera)
    assert (after != before).any()
    assert np.array_equal(after, colors(renderer, new.scene, new.camera))
