import numpy as np
import pytest

from fpsgl import Camera, Material, Mesh, Scene, Texture
from fpsgl.scene.color import linear_to_srgb
from tests.render.studio import (
    ABOVE,
    AHEAD,
    BLACK,
    BLUE,
    GREEN,
    QUADRANTS,
    RED,
    SIZE,
    UVS,
    WHITE,
    card,
    colors,
    flat,
    levels,
    middle,
    quadrants,
    sharp,
    showing,
    void,
)

FACING = [(0, 0, 1)] * 4


@pytest.mark.parametrize("quality", ["low", "high"])
def test_an_unlit_material_shows_exactly_its_colour_whatever_the_light_and_fog(renderer, quality):
    renderer.quality = quality
    scene, levels = void(fog_distance=1, exposure=3), np.arange(256)
    wanted = np.column_stack([levels, levels[::-1], levels * 7 % 256])
    for level, color in enumerate(wanted):
        scene.add(card(), flat(color), position=((level % 16 - 7.5) / 8, (7.5 - level // 16) / 8, -1), scale=1 / 16)
    assert np.array_equal(colors(renderer, scene)[2::4, 2::4].reshape(256, 3), wanted)


def test_an_unlit_texture_shows_exactly_its_texels(renderer):
    image = np.random.default_rng(0).integers(0, 256, (*SIZE, 3))
    assert np.abs(colors(renderer, showing(flat(color_map=sharp(image)))) - image).max() <= 1


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [RED, GREEN, BLUE, WHITE]),
        ({"offset": (0.5, 0)}, [GREEN, RED, WHITE, BLUE]),
        ({"offset": (0.5, 0), "wrap": ("clamp", "clamp")}, [GREEN, GREEN, WHITE, WHITE]),
        ({"offset": (1, 2), "wrap": ("mirror", "mirror")}, [GREEN, RED, WHITE, BLUE]),
        ({"scale": (0.5, 1)}, [RED, RED, BLUE, BLUE]),
        ({"rotation": 90}, [BLUE, RED, WHITE, GREEN]),
        ({"uv_set": 1}, [WHITE, BLUE, GREEN, RED]),
    ],
)
def test_a_texture_is_wrapped_and_transformed(renderer, fields, expected):
    assert quadrants(renderer, showing(flat(color_map=sharp(QUADRANTS, **fields)), card(uvs2=1 - UVS))) == expected


def test_a_fine_pattern_far_away_averages_in_linear_light(renderer):
    chequer = (np.indices((64, 64)).sum(axis=0) % 2 * 255).astype(np.uint8)
    picture = colors(renderer, showing(flat(color_map=Texture(chequer, scale=(7.3, 7.3)))))
    assert np.abs(picture - 255 * linear_to_srgb(0.5)).max() < 3


def test_a_lazy_image_is_read_once_however_many_textures_share_it(renderer):
    calls = []

    def image():
        calls.append(1)
        return QUADRANTS

    scene = showing(flat(color_map=Texture(image)))
    scene.add(card(), flat(color_map=Texture(image, offset=(0.5, 0))), position=(0, 0, -2))
    assert not calls
    colors(renderer, scene)
    assert len(calls) == 1


def test_vertex_colours_multiply_the_material(renderer):
    assert middle(renderer, showing(flat((255, 255, 0)), card(colors=[(0.2, 1, 1)] * 4))) == (51, 255, 0)


def test_a_mask_cuts_colour_and_depth_at_its_cutoff(renderer):
    alphas = np.dstack([QUADRANTS, [[255, 140], [110, 0]]])
    scene = showing(flat(color_map=sharp(alphas), alpha_mode="mask"))
    assert quadrants(renderer, scene) == [RED, GREEN, BLACK, BLACK]
    scene.find("card").material.alpha_cutoff = 0.9
    assert np.isfinite(renderer.capture(scene, AHEAD, SIZE).depth[16::32, 16::32]).tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize("depths", [(1, 2), (2, 1)])
def test_clear_things_blend_from_back_to_front_in_whatever_order_added(renderer, depths):
    scene = void()
    for depth in depths:
        scene.add(card(), flat(RED if depth == 1 else BLUE, alpha=0.5), position=(0, 0, -depth))
    assert middle(renderer, scene) == pytest.approx(levels(0.5, 0, 0.25), abs=1)


def test_a_faded_model_shows_only_its_nearest_surface(renderer):
    scene = void()
    model = scene.add()
    for depth, color in (2, BLUE), (1, RED):
        scene.add(card(), flat(color), position=(0, 0, -depth), parent=model)
    model.opacity = 0.25
    assert middle(renderer, scene) == pytest.approx(levels(0.25, 0, 0), abs=1)


def test_a_back_shows_only_if_double_sided_and_is_then_lit_as_a_front(renderer):
    scene = showing(Material(grid=False), card(normals=FACING), sun_direction=(0, 0.2, 1))
    node, front = scene.find("card"), middle(renderer, scene)
    node.rotation = 0, 1, 0, 0
    assert middle(renderer, scene) == BLACK
    node.material.double_sided = True
    assert middle(renderer, scene) == pytest.approx(front, abs=1)


def test_mirrored_and_plain_copies_of_one_mesh_look_alike(renderer):
    scene = void()
    nodes = [scene.add(Mesh.sphere(), position=(x, 0, -2)) for x in (-1, 1)]
    plain = colors(renderer, scene)
    nodes[0].scale = -1, 1, 1
    assert np.abs(colors(renderer, scene) - plain).mean() < 0.1


@pytest.mark.parametrize("tangents", [None, [(1, 0, 0, 1)] * 4])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_normal_map_lights_a_card_as_that_normal_would(renderer, tangents, mirror):
    tilt, sun = np.array([0.48, 0.6, 0.64]), (0.5, 0.6, 0.6)
    bumps = Material(normal_map=sharp([[(tilt * 127.5 + 127.5).round()]]))
    mapped = showing(bumps, card(normals=FACING, tangents=tangents), sun_direction=sun)
    mapped.find("card").scale = mirror, 1, 1
    modelled = showing(Material(grid=False), card(normals=[tilt * (mirror, 1, 1)] * 4), sun_direction=sun)
    assert middle(renderer, mapped) == pytest.approx(middle(renderer, modelled), abs=2)


def test_an_occlusion_map_dims_the_ambient_light_and_an_emissive_map_needs_none(renderer):
    maps = {"occlusion_map": sharp([[255, 0], [0, 0]]), "emissive_map": sharp([[BLACK, BLACK], [BLACK, GREEN]])}
    open_, hidden, _, glowing = quadrants(renderer, showing(Material(emissive=(0.6,) * 3, **maps), sun_intensity=0))
    assert min(open_) > 100
    assert (hidden, glowing) == (BLACK, pytest.approx((0, 153, 0), abs=1))


def test_a_finish_map_equals_the_same_factors(renderer):
    def look(**fields):
        return colors(renderer, showing(Material((0.9, 0.6, 0.3), grid=False, **fields), sun_direction=(0, 0.3, 1)))

    mapped = look(metallic=1, roughness=1, metallic_roughness_map=sharp([[(0, 102, 204)]]))
    assert np.abs(mapped - look(metallic=0.8, roughness=0.4)).max() <= 1
    assert np.abs(mapped - look(metallic=0.4, roughness=0.8)).max() > 30


def test_a_mirror_ball_reflects_the_sky_above_and_the_ground_below(renderer):
    scene = void(sky_color=(0, 0, 1), horizon_color=(0, 0, 1), ground_color=(1, 0, 0), sun_intensity=0)
    scene.add(Mesh.sphere(), Material((1, 1, 1), metallic=1, roughness=0), position=(0, 0, -1))
    picture = colors(renderer, scene)
    assert (picture[24, 32] > 200).tolist() == [0, 0, 1]
    assert (picture[40, 32] > 200).tolist() == [1, 0, 0]


def test_changing_one_of_two_equal_materials_leaves_the_other_alone(renderer):
    scene = void(sun_intensity=0, ambient=0)
    left, right = (scene.add(card(), Material(grid=False), position=(x, 0, -1)).material for x in (-1, 1))
    colors(renderer, scene)
    for glow in 0.4, 0.6:
        left.emissive = glow, 0, 0
        assert quadrants(renderer, scene)[:2] == [pytest.approx((glow * 255, 0, 0), abs=1), BLACK]
    right.unlit, right.color = True, (0, 1, 0)
    assert quadrants(renderer, scene)[1] == GREEN


def grid_lines(renderer, scene, x=0):
    """Where a row of the floor is darkest, in metres."""
    camera = Camera.look_at((x, 2, 0.5), (x, 0, 0.5), fov=90)
    row = colors(renderer, scene, camera, (400, 400))[200, :, 1]
    dark = np.flatnonzero(row[1:-1] < np.median(row) - 8) + 1
    return sorted(set(np.round(x + (dark - 199.5) / 100, 1).tolist()) - {x - 2, x + 2})


@pytest.mark.parametrize("x", [0, 5000])
def test_a_plain_floor_gets_lines_on_the_worlds_metres_which_then_move_with_it(renderer, x):
    scene = Scene()
    floor = scene.add(Mesh.plane(), position=(x + 0.3, 0, 0), scale=20)
    assert grid_lines(renderer, scene, x) == [x - 1, x, x + 1]
    floor.position = x + 0.7, 0, 0
    scene.add()
    assert grid_lines(renderer, scene, x) == pytest.approx([x - 1.6, x - 0.6, x + 0.4, x + 1.4])


@pytest.mark.parametrize(
    ("size", "material"), [(1.2, Material()), (20, Material(grid=False)), (20, Material(color_map=sharp([[200]])))]
)
def test_props_and_textured_things_get_no_grid(renderer, size, material):
    scene = Scene()
    scene.add(Mesh.plane((size, size)), material)
    assert np.ptp(colors(renderer, scene, ABOVE)[29:35, 29:35, 1]) <= 1


def has_grid(renderer, scene):
    return len(grid_lines(renderer, scene)) == 3


@pytest.mark.parametrize(
    ("switch", "material", "expected"),
    [
        (False, Material(), False),
        (False, Material(grid=True), True),
        (True, Material(color_map=sharp([[200]])), True),
        (True, Material(grid=False), False),
    ],
)
def test_one_switch_sets_the_grid_unless_a_material_has_its_own(renderer, switch, material, expected):
    scene = Scene()
    scene.add(Mesh.plane((20, 20)), material)
    grid_lines(renderer, scene)
    scene.environment.grid = switch
    assert has_grid(renderer, scene) == expected


@pytest.mark.parametrize(
    ("count", "part", "expected"),
    [
        (20, lambda n: (Mesh.sphere(0.2 + n / 100), Material()), False),
        (20, lambda n: (Mesh.box(), Material((n / 20, 0.5, 0.5), name=f"Paint {n}")), False),
        (1, lambda n: (Mesh.plane((30, 30)), Material(color_map=sharp([[200]]))), False),
        (1, lambda n: (Mesh.box((2, 2, 2)), Material(color_map=sharp([[200]]))), True),
        (1, lambda n: (Mesh.sphere(0.5, 200), Material()), True),
        (60, lambda n: (Mesh.sphere(), Material((n / 60, 0.5, 0.5))), True),
    ],
    ids=["furnished", "painted", "textured", "one crate", "one statue", "many balls"],
)
def test_only_a_grey_box_level_gets_the_grid_unasked(renderer, count, part, expected):
    scene = Scene()
    scene.add(Mesh.plane((10, 10)))
    for number in range(count):
        scene.add(*part(number), position=(0, -3, 0))
    assert has_grid(renderer, scene) == expected
    scene.environment.grid = True
    assert has_grid(renderer, scene)


def test_a_tint_colours_one_copy_and_its_children_alone(renderer):
    scene, shared = void(), flat()
    parent = scene.add()
    for x, above in (-1, parent), (1, None):
        scene.add(card(), shared, position=(x, 0, -1), parent=above)
    for parent.tint, left in ((1, 0, 0), RED), ((1, 1, 1), WHITE):
        assert quadrants(renderer, scene)[:2] == [left, WHITE]


def test_each_instance_has_its_own_colour(renderer):
    scene = void()
    node = scene.add(card(), flat(), instances=[(-1, 0, -1), (1, 0, -1)], instance_colors=[RED, BLUE])
    assert quadrants(renderer, scene)[:2] == [RED, BLUE]
    node.instance_colors = [(0, 1, 0, 1), (1, 1, 1, 0)]
    assert quadrants(renderer, scene)[:2] == [GREEN, BLACK]
