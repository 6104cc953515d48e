import numpy as np
import pytest

from fpsgl import Camera, Material, Mesh
from tests.render.studio import colors, flat, floored

VIEW = Camera.look_at((0, 2, 2), (0, 0, 0))
GLOWING = Material((0, 0, 0), emissive=(0.3, 0.5, 1))


def inward(mesh, keep=slice(None)):
    return Mesh(mesh.vertices, mesh.indices[keep, ::-1])


def hemisphere(radius):
    ball = Mesh.sphere(radius)
    return inward(ball, ball.vertices[ball.indices][..., 1].min(axis=1) > -0.01)


def sides(size):
    box = Mesh.box((size,) * 3)
    return [(inward(box, slice(at, at + 2)), flat((at, 9, 9))) for at in range(0, 12, 2)]


def yard():
    scene = floored()
    scene.add(Mesh.box((0.2, 1, 0.2)), position=(0, 0.5, 0))
    return scene


SKIES = {
    "unlit dome": lambda scene: scene.add(inward(Mesh.sphere(100)), flat()),
    "scaled fine dome": lambda scene: scene.add(inward(Mesh.sphere(1, 96)), flat(), scale=400),
    "glowing hemisphere": lambda scene: scene.add(hemisphere(60), GLOWING),
    "small hemisphere on wider ground": lambda scene: scene.add(hemisphere(15), flat()),
    "double-sided ball": lambda scene: scene.add(Mesh.sphere(30), flat(double_sided=True)),
    "mirrored ball": lambda scene: scene.add(Mesh.sphere(30), flat(), scale=-1),
    "lit dome marked -nocol": lambda scene: scene.add(inward(Mesh.sphere(50)), name="Dome-nocol"),
    "lit dome named as a sky": lambda scene: scene.add(Mesh.sphere(9), name="NightSky.001"),
    "box": lambda scene: scene.add(Mesh.box((200, 200, 200)), flat(double_sided=True)),
    "box of six parts": lambda scene: scene.add(parts=sides(200)),
    "box of six nodes": lambda scene: [scene.add(*side) for side in sides(200)],
    "dome and clouds": lambda scene: [scene.add(hemisphere(r), flat(alpha=a)) for r, a in ((90, 0.7), (99, 1))],
}
ROOFS = {
    "unlit roof": lambda scene: scene.add(Mesh.box((90, 0.3, 90)), flat(), position=(0, 12, 0), name="Roof-nocol"),
    "skylight": lambda scene: scene.add(Mesh.plane((90, 90)), position=(0, 12, 0), name="Sky light"),
    "unlit room": lambda scene: scene.add(inward(Mesh.box((30, 8, 30))), flat()),
    "hangar": lambda scene: scene.add(inward(Mesh.box((90, 60, 90)))),
    "stone dome": lambda scene: scene.add(hemisphere(30)),
    "unlit tower": lambda scene: scene.add(Mesh.box((20, 60, 20)), flat()),
}


@pytest.mark.parametrize("sky", SKIES)
def test_a_sky_changes_neither_the_light_nor_the_sharpness_of_shadows(renderer, sky):
    scene = yard()
    bare = colors(renderer, scene, VIEW)
    SKIES[sky](scene)
    assert np.abs(colors(renderer, scene, VIEW) - bare)[20:].max() <= 1


@pytest.mark.parametrize("roof", ROOFS)
def test_a_roof_still_shades(renderer, roof):
    scene = yard()
    bare = colors(renderer, scene, VIEW)
    ROOFS[roof](scene)
    assert colors(renderer, scene, VIEW)[50:].mean() < bare[50:].mean() - 25


def test_a_dome_is_known_once_it_is_scaled_up_and_as_it_follows_the_camera(renderer):
    scene = yard()
    bare = colors(renderer, scene, VIEW)
    dome = scene.add(inward(Mesh.sphere(1)), flat())
    colors(renderer, scene, VIEW)
    dome.scale = 100
    for x in 0, 5:
        dome.position = x, 0, 0
        assert np.abs(colors(renderer, scene, VIEW) - bare)[20:].max() <= 1


@pytest.mark.parametrize("sky", ["glowing hemisphere", "box of six nodes"])
def test_an_unlit_roof_under_a_sky_still_shades(renderer, sky):
    scene = yard()
    ROOFS["unlit roof"](scene)
    roofed = colors(renderer, scene, VIEW)
    SKIES[sky](scene)
    assert np.abs(colors(renderer, scene, VIEW) - roofed)[20:].max() <= 1
