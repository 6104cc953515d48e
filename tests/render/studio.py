"""Small scenes whose pixels can be worked out by hand."""

import math

import numpy as np

from fpsgl import Camera, Material, Mesh, Scene, Texture
from fpsgl.scene.color import linear_to_srgb

SIZE = 64, 64
AHEAD = Camera(fov=90)  # a card 1 m away fills its view exactly
ABOVE = Camera.look_at((0, 4, 0), (0, 0, 0), fov=90)  # sees the floor from -4 to 4 m, at 8 pixels a metre
RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)
QUADRANTS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)


def card(**attributes):
    """2 m square, facing +Z."""
    return Mesh(CORNERS, [(0, 1, 2), (0, 2, 3)], **{"uvs": UVS, **attributes})


def flat(color=WHITE, **fields):
    return Material(np.divide(color, 255), unlit=True, **fields)


def sharp(image, **fields):
    return Texture(np.asarray(image, np.uint8), mag_filter="nearest", min_filter="nearest", mipmaps=None, **fields)


def void(**environment):
    """An empty scene with a black background, and no fog or fill light."""
    scene = Scene()
    for name, value in {"background": BLACK, "fog_distance": math.inf, "fill": 0, **environment}.items():
        setattr(scene.environment, name, value)
    return scene


def showing(material, mesh=None, **environment):
    scene = void(**environment)
    scene.add(mesh or card(), material, position=(0, 0, -1), name="card")
    return scene


def floored(**environment):
    scene = void(**environment)
    scene.add(Mesh.plane((40, 40)), Material(grid=False), name="floor")
    return scene


def colors(renderer, scene, camera=AHEAD, size=SIZE):
    return renderer.capture(scene, camera, size).color.astype(int)


def levels(*linear):
    return tuple(255 * linear_to_srgb(linear))


def radiance(renderer, scene, camera=AHEAD, size=SIZE):
    return renderer.capture(scene, camera, size, linear=True).linear


def middle(renderer, scene, camera=AHEAD):
    return tuple(colors(renderer, scene, camera)[32, 32])


def quadrants(renderer, scene):
    """Top left, top right, bottom left, bottom right."""
    return [tuple(pixel) for pixel in colors(renderer, scene)[16::32, 16::32].reshape(4, 3)]


def on_floor(picture, x, z):
    """The green level at a point of the floor, in a picture from ABOVE."""
    return picture[int(32 + 8 * z), int(32 + 8 * x), 1]
