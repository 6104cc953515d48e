import itertools

import numpy as np
import pytest

from fpsgl import Camera, Light, Material, Mesh
from fpsgl.scene import Skin
from tests.render.studio import ABOVE, floored, on_floor, radiance, void


def lamp_over_floor(**fields):
    scene = floored(sun_intensity=0, ambient=0)
    scene.add(light=Light(**fields), position=(0, 2, 0), rotation=(-1, 0, 0, 1), name="lamp")
    return scene


def block(scene, x, z):
    """Its shadow from the lamp is at twice its x and z."""
    node = scene.add(Mesh.box((0.5, 0.1, 0.5)), position=(x, 1, z))
    node.shadow_only = True
    return node


def dark(renderer, scene, *spots):
    picture = radiance(renderer, scene, ABOVE)
    return [bool(on_floor(picture, x, z) < 1e-4) for x, z in spots]


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_lamp_lights_its_room_without_a_seam_and_nothing_outside_thin_walls(renderer, quality):
    renderer.quality, scene = quality, void(sun_intensity=0, ambient=0)
    paint = Material(roughness=1, double_sided=True, grid=False)
    scene.add(Mesh.box((4, 3, 5)), paint)
    scene.add(Mesh.box((12, 12, 12)), paint)
    light = scene.add(light=Light(), position=(0.7, 0.9, -1)).light
    for way in np.vstack([np.eye(3), -np.eye(3)]):
        light.casts_shadow = True
        assert radiance(renderer, scene, Camera.look_at(4 * way, 5 * way, fov=100)).max() == 0
        shadowed = radiance(renderer, scene, inside := Camera.look_at((0, 0, 0), way, fov=100), (256, 256))
        light.casts_shadow = False
        assert np.isclose(shadowed, radiance(renderer, scene, inside, (256, 256)), rtol=0.03).mean() > 0.99


@pytest.mark.parametrize("fields", [{}, {"kind": "spot", "inner_angle": 60, "outer_angle": 70}])
def test_shadows_follow_what_moves_and_what_goes_without_a_trail(renderer, fields):
    scene, spots = lamp_over_floor(**fields), [(0, 0), (3, 0), (-3, 0), (0, 3), (0, -3)]
    fixed, moving = block(scene, 0, 0), block(scene, 1.5, 0)
    for x, z in spots[1:]:
        moving.position = x / 2, 1, z / 2
        assert dark(renderer, scene, *spots) == [spot in ((0, 0), (x, z)) for spot in spots]
    scene.remove(fixed)
    assert dark(renderer, scene, (0, 0), (0, -3)) == [False, True]
    scene.find("lamp").position = 0, 2, -1.5
    assert dark(renderer, scene, (0, -1.5), (0, -3)) == [True, False]


def test_shadows_are_kept_while_nothing_near_the_lamp_moves(renderer):
    scene = lamp_over_floor(range=5)
    block(scene, 1, 0)
    far = block(scene, 50, 0)
    for x in range(3):
        far.position, scene.find("lamp").light.intensity = (50 + x, 1, 0), 10 + x
        assert dark(renderer, scene, (2, 0)) == [True]
    assert renderer.stats.triangles == 2


def test_a_lamp_shines_out_of_its_own_bulb(renderer):
    scene = lamp_over_floor()
    scene.add(Mesh.sphere(0.3), Material(emissive=(1, 1, 1)), position=(0, 2, 0))
    assert dark(renderer, scene, (2, 0)) == [False]


def test_a_character_casts_a_shadow_but_not_from_its_own_torch(renderer):
    scene, box = lamp_over_floor(), Mesh.box()
    body = scene.add(Mesh(box.vertices, box.indices, joints=[(0, 0, 0, 0)] * 24, weights=[(1, 0, 0, 0)] * 24))
    body.skin, body.shadow_only = Skin([joint := scene.add()]), True
    for joint.position, shaded in ((0, 0.6, 0), True), ((0, 1.8, 0), False):
        assert dark(renderer, scene, (0, 0)) == [shaded]


def test_lamps_beyond_the_budget_take_the_tiles_of_those_left_behind(renderer):
    scene = void(sun_intensity=0, ambient=0)
    scene.add(Mesh.plane((900, 40)), Material(grid=False))
    for x in range(0, 400, 20):
        scene.add(light=Light(range=5), position=(x, 2, 0))
        block(scene, x + (1 if x % 40 else -1), 0)
    for x in itertools.chain(range(0, 400, 20), (0, 20)):
        picture = radiance(renderer, scene, Camera.look_at((x, 4, 0), (x, 0, 0), fov=90))
        assert [on_floor(picture, side, 0) > 0 for side in (-2, 2)] == [x % 40 > 0, x % 40 == 0]
