import numpy as np
import pytest

import fpsgl
from fpsgl import Camera, Material, Mesh, bake_lighting
from tests.lighting.rooms import QUICK, matte, room, under_sky
from tests.render.studio import radiance


@pytest.mark.parametrize("reach", [8, 3000])
def test_the_shader_finds_the_same_light_as_the_core(renderer, reach):
    scene, camera = under_sky(1), Camera.look_at((-14, 6, 25), (0, 0, 0), fov=50)
    scene.add(Mesh.plane((reach, reach)), matte(0.5))
    for x in -12, 0:
        room(scene, matte(0.5), position=(x, 2, 0), rotation=(0.1, 0.3, 0.2, 0.93))
    bake_lighting(scene, focus=(15, 0, 0), **QUICK)
    world = fpsgl.World()
    world.add_mesh(*scene.triangles())
    rays = np.array([camera.ray((x + 0.5, y + 0.5), (64, 64))[1] for y in range(64) for x in range(64)])
    hits = world.raycast_batch(np.tile(camera.position, (len(rays), 1)), rays, 200)
    met = np.isfinite(hits.distance)
    expected = scene.probes.irradiance((hits.point - rays * 0.06 * scene.probes.grid.spacing)[met], hits.normal[met])
    drawn = radiance(renderer, scene, camera).reshape(-1, 3)[met]
    assert np.ptp(expected) > 1 and np.percentile(abs(drawn - expected * 0.5 / np.pi), 98) < 0.005


@pytest.mark.parametrize(("x", "is_dark"), [(1.7, True), (2.3, False)])
@pytest.mark.parametrize("metallic", [0, 1])
def test_a_moving_thing_has_the_light_of_its_side_of_a_wall(renderer, x, is_dark, metallic):
    room(scene := under_sky(1))
    bake_lighting(scene, **QUICK)
    scene.add(Mesh.sphere(0.2), Material((1, 1, 1), metallic=metallic, roughness=0.2), position=(x, 0, 0))
    light = radiance(renderer, scene, Camera.look_at((x, 0, 1), (x, 0, 0), fov=10)).mean()
    assert light < 0.005 if is_dark else light > 0.5
