import pickle

import numpy as np
import pytest

import fpsgl
from fpsgl import Light, Material, Mesh, Texture, bake_lighting
from fpsgl.scene import Channel, Clip
from fpsgl.scene.probes import LightProbes
from tests.lighting.rooms import QUICK, UP, light_at, matte, path_traced, room, sheet, under_sky


def baked(scene, **options):
    assert bake_lighting(scene, **QUICK | options) is scene.probes
    return scene


def random_directions(count):
    directions = np.random.default_rng(0).normal(size=(count, 3))
    return directions / np.linalg.norm(directions, axis=1)[:, None]


def test_an_empty_scene_has_the_skys_light_everywhere():
    scene = baked(under_sky(0.5))
    assert scene.probes.irradiance(random_directions(20) * 1e6, random_directions(20)) == pytest.approx(np.pi / 2, 0.01)


def test_a_glowing_room_sums_every_bounce():
    scene = under_sky()
    room(scene, matte(0.7, emissive=(1, 1, 1)))
    found = baked(scene).probes.irradiance(random_directions(50), random_directions(50)[::-1])
    assert found / np.pi == pytest.approx(1 / (1 - 0.7), rel=0.08)


def test_a_room_with_a_skylight_and_a_lamp_matches_a_path_tracer():
    scene = under_sky(0.4, sun=3)
    walls = Mesh.box((4, 3, 4))
    is_roof = (walls.vertices[walls.triangles][..., 1] > 0).all(axis=1)
    scene.add(Mesh(walls.vertices, walls.triangles[~is_roof]), matte(0.6))
    scene.add(sheet((-2, 1.5, -2), (3, 0, 0), (0, 0, 4)), matte(0.6))
    scene.add(light=Light(intensity=2), position=(-1, 0, 1))
    baked(scene, detail=0.15)
    for point, normal in (
        ((-1, -1.5, -1), UP),
        ((-2, 0, 0), (1, 0, 0)),
        ((0, 1.5, 0), (0, -1, 0)),
        ((0, 0, 0), (0, 0, 1)),
    ):
        assert light_at(scene, point, normal) == pytest.approx(path_traced(scene, 0.6, point, normal), rel=0.15)


@pytest.mark.parametrize("double_sided", [True, False])
@pytest.mark.parametrize("shape", ["box", "tower", "dome"])
def test_no_daylight_leaks_through_walls_of_no_thickness(shape, double_sided):
    mesh = {"box": Mesh.box((4, 3, 4)), "tower": Mesh.cylinder(2, 3, 24), "dome": Mesh.sphere(2, 16)}[shape]
    scene = under_sky(1, sun=10)
    inwards = Mesh(mesh.vertices, mesh.triangles[:, ::-1])
    scene.add(inwards, matte(0.7, double_sided=double_sided), rotation=(0.1, 0.3, 0.2, 0.93))
    scene.add(Mesh.plane((8, 8)), matte(0.7), position=(0, -0.7, 0))  # it runs under the walls
    world, directions = fpsgl.World(), random_directions(4000)
    world.add_mesh(*scene.triangles())
    hits = world.raycast_batch(np.zeros_like(directions), directions)
    probes = baked(scene).probes
    seen = hits.point - directions * 0.06 * probes.grid.spacing
    assert np.percentile(probes.irradiance(seen, hits.normal), 99.8) < 0.01
    assert light_at(scene, (3.6, -0.7, 3.6)).min() > 0.7


def test_a_textures_colours_bounce_from_where_they_are():
    scene, uvs = under_sky(sun=np.pi, to_sun=UP), [(0, 0), (0, 1), (1, 1), (1, 0)]
    halves = Texture(np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8))
    scene.add(sheet((-4, 0, -2), (0, 0, 4), (8, 0, 0), uvs=uvs), matte(0.8, color_map=halves))
    left, right = (light_at(baked(scene), (x, 0.5, 0), (0, -1, 0)) for x in (-2, 2))
    assert left[0] > 0.55 > 0.05 > left[2] and right[2] > 0.55 > 0.05 > right[0] and left[1] == 0


def test_a_small_bright_emitter_gives_smooth_light_by_the_inverse_square_law():
    scene = under_sky()
    scene.add(Mesh.plane((4, 4)), matte(0))
    glow = matte(0, emissive=(1, 1, 1), emissive_strength=1000, double_sided=False)
    scene.add(sheet((-0.05, 2, -0.05), (0.1, 0, 0), (0, 0, 0.1)), glow)
    points = np.linspace((-1.5, 0, 0), (1.5, 0, 0), 30)
    expected = 1000 * 0.01 * 4 / (4 + points[:, 0] ** 2) ** 2
    assert baked(scene).probes.irradiance(points, [UP] * 30)[:, 0] == pytest.approx(expected, rel=0.1)


def test_the_sun_in_an_environment_map_gives_smooth_light():
    scene, panorama = under_sky(1), np.full((32, 64, 3), 0.1)
    panorama[8, 20] = 500
    scene.environment.map = panorama
    scene.add(Mesh.plane((4, 4)), matte(0.5))
    polar = 8.5 * np.pi / 32
    expected = 0.1 * np.pi + 500 * (np.pi / 32) ** 2 * np.sin(polar) * np.cos(polar)
    found = baked(scene).probes.irradiance(np.linspace((-1.5, 0, 0), (1.5, 0, 1), 30), [UP] * 30)
    assert np.ptp(found) < 0.04 * expected and found.mean() == pytest.approx(expected, rel=0.25)


def test_a_spot_light_bounces_only_from_where_it_points_and_its_bulb_does_not_hide_it():
    scene = under_sky()
    scene.add(Mesh.plane((12, 4)), matte(0.8))
    spot = scene.add(Mesh.sphere(0.1, 8), light=Light("spot", outer_angle=25), position=(0, 2, 0))
    spot.look_at((3, 0, 0))
    lit, unlit = (light_at(baked(scene), (x, 0.6, 0), (0, -1, 0))[0] for x in (3, -3))
    assert lit > 0.03 and unlit < lit / 30


HOLES = Texture(np.array([[(9, 9, 9, 0), (9, 9, 9, 255)]], np.uint8), scale=(20, 20))


@pytest.mark.parametrize(
    ("fields", "share"),
    [
        ({}, 0),
        ({"alpha": 0.25}, 0.75),
        ({"transmission": 1}, 0.9),
        ({"alpha_mode": "mask", "color_map": HOLES}, 0.5),
        ({"alpha_mode": "opaque", "color_map": HOLES}, 0),
    ],
)
def test_glass_and_leaves_let_their_share_through(fields, share):
    scene = under_sky(1)
    room(scene, matte(0, **fields))
    assert light_at(baked(scene)) == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize("reason", ["hidden", "excluded", "animated", "sky"])
def test_what_moves_or_stands_for_the_sky_blocks_nothing(reason):
    scene = under_sky(1)
    scene.add(Mesh.box((0.2, 0.2, 0.2)), position=(0, -1, 0))
    holder = scene.add(visible=reason != "hidden")
    room(scene, parent=holder, scale=3, name="Skybox" if reason == "sky" else "")
    if reason == "animated":
        scene.animations = [Clip("rise", [Channel(holder, "position", np.array([0.0, 1]), np.zeros((2, 3)))])]
    assert light_at(baked(scene, exclude=[holder] * (reason == "excluded"))) == pytest.approx(1, abs=0.05)


def test_a_room_on_a_vast_plain_far_from_the_origin_gets_fine_probes_and_the_rest_coarse_ones():
    scene, place = under_sky(1), np.array([500_000.0, 0, -300_000])
    scene.add(Mesh.plane((4000, 4000)), matte(0.5), position=place + 1000 * np.array([1, 0, 1]))
    room(scene, position=place)
    probes = baked(scene, focus=place).probes
    assert probes.grid.spacing <= 1.1 and probes.blocks.nbytes < 4e6
    assert light_at(scene, place).max() < 0.01
    for offset in (9, 0, 0), (-700, 0, 2500), (2900, 0, 40):
        assert light_at(scene, place + offset) == pytest.approx(1, abs=0.08)


def test_the_result_is_the_same_on_any_number_of_threads_and_pickles():
    scene = under_sky(1, sun=2)
    room(scene, matte(0.5, alpha=0.5))
    one, three = (pickle.loads(pickle.dumps(baked(scene, threads=count).probes)) for count in (1, 3))
    assert np.array_equal(one.blocks, three.blocks) and one.blocks.any()


@pytest.mark.parametrize("seed", range(6))
def test_any_soup_of_triangles_gives_finite_light(seed):
    random, scene = np.random.default_rng(seed), under_sky(1, sun=3)
    corners = random.normal(size=(45, 3)) * 10.0 ** random.integers(-4, 3, 3)
    corners[:21] = corners[random.integers(5, size=21)]  # degenerate, and copies
    scene.add(Mesh(corners), Material(emissive=(1, 0, 0), double_sided=bool(seed % 2)), scale=(1, -1, seed % 3))
    scene.add(light=Light(intensity=1e20), position=corners[0])
    assert np.isfinite(baked(scene, detail=0.01).probes.irradiance(corners, corners)).all()


@pytest.mark.parametrize("options", [{"detail": 0}, {"threads": 0}, {"focus": (0, np.nan, 0)}, {"exclude": ["door"]}])
def test_bad_arguments_are_refused_and_change_nothing(options):
    scene = under_sky()
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        bake_lighting(scene, **options)
    assert scene.probes is None


@pytest.mark.parametrize("link", [0, 1, -3])
def test_probes_whose_links_lead_nowhere_are_refused(link):
    probes = baked(under_sky()).probes
    with pytest.raises(ValueError, match="links"):
        LightProbes(probes.grid, np.array([[0, 0, link - 4 * (link < 0), link]], "i4"), probes.blocks)
