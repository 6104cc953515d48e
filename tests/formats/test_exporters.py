"""Files as particular programs write them."""

import math

import numpy as np
import pytest

import fpsgl
from tests.formats.files import SQUARE, SQUARE_OBJ, Gltf, image_bytes, load_obj, only_part, pixels, soup

PAINTED = SQUARE_OBJ + "usemtl paint\nf 1/1 2/2 3/3 4/4\n"
BLENDER = "# Blender 4.1.0 MTL File: 'hut.blend'"
OLD_BLENDER = "# Blender MTL File: 'hut.blend'"
TWO_PAINTS = "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n"
SURVEY = np.array([498_765.43, 211.1, -5_432_109.87])


def paint(folder, statements, header="", obj_header=""):
    (folder / "map.png").write_bytes(image_bytes([(10, 20, 30)]))
    (folder / "grey.png").write_bytes(image_bytes([77, 99]))
    return only_part(load_obj(folder, f"{obj_header}\n{PAINTED}", f"{header}\nnewmtl paint\n{statements}\n")).material


@pytest.mark.parametrize(
    ("generator", "kind", "given", "expected"),
    [
        ("Khronos glTF Blender I/O v4.1.63", "point", 683, 1),
        ("Khronos glTF Blender I/O v3.4.50", "spot", 68.3, 0.1),
        ("Khronos glTF Blender I/O v5.0.21", "directional", 6.83, 0.01),
        ("Khronos glTF Blender I/O v3.3.27", "point", 400 * math.pi, 100),
        ("Khronos glTF Blender I/O v1.7.33", "directional", 3, 3),
        ("THREE.GLTFExporter r160", "point", 800, 800),
    ],
)
def test_a_light_has_the_units_of_its_writer(tmp_path, generator, kind, given, expected):
    gltf = Gltf()
    gltf.square(extensions={"KHR_lights_punctual": {"light": 0}})
    gltf["asset"]["generator"] = generator
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": kind, "intensity": given}]}}
    assert gltf.load(tmp_path).nodes[0].light.intensity == pytest.approx(expected)


@pytest.mark.parametrize(
    ("header", "obj_header", "exponent", "grey", "roughness"),
    [
        (BLENDER, "", 360, 0.5, 0.4),
        (BLENDER.replace(" ", "\N{NO-BREAK SPACE}"), "", 360, 0.5, 0.4),
        (OLD_BLENDER, "# Blender v3.0.1 OBJ File: ''", 360, 0.5, 0.4),
        (OLD_BLENDER, "# Blender v2.93.4 OBJ File: ''", 324, 0.5, 0.4),
        (OLD_BLENDER, "# Blender v2.79 (sub 0) OBJ File: ''", 30, 0.5, 0.5),
        ("# Exported from SketchUp", "", 30, 0.214, 0.5),
        ("", "", 30, 0.214, 0.5),
    ],
)
def test_only_blender_writes_linear_colours(tmp_path, header, obj_header, exponent, grey, roughness):
    material = paint(tmp_path, f"Kd 0.214\nKe 0.214\nNs {exponent}", header, obj_header)
    found = material.color[0], material.emissive[0], material.roughness
    assert found == pytest.approx((grey, grey, roughness), abs=1e-3)


@pytest.mark.parametrize(("header", "illum", "metallic"), [(BLENDER, 3, 0.7), (BLENDER, 2, 0), ("", 3, 0)])
def test_blender_writes_metalness_as_ambient(tmp_path, header, illum, metallic):
    assert paint(tmp_path, f"Ka 0.7 0.7 0.7\nillum {illum}", header).metallic == metallic


@pytest.mark.parametrize(
    ("header", "grey"),
    [(OLD_BLENDER, 1), ("# Exported from SketchUp", 1), ("# 3ds Max Wavefront OBJ Exporter", 1), ("", 0.5)],
)
def test_a_colour_that_its_writer_does_not_show_leaves_the_map_undimmed(tmp_path, header, grey):
    assert paint(tmp_path, "Kd 0.5 0.5 0.5\nmap_Kd map.png", header).color == (grey,) * 3


def test_maya_writes_opacity_as_a_filter(tmp_path):
    maya = "# This file uses centimeters as units for non-parametric coordinates."
    assert [paint(tmp_path, "Tf 0.25 0.25 0.25", "", header).alpha for header in (maya, "")] == [0.25, 1]


@pytest.mark.parametrize(
    ("header", "statement", "expected"),
    [
        ("", "interpolateMode NEAREST_MAGNIFICATION_TRILINEAR_MIPMAP_MINIFICATION", "nearest"),
        ("# Made in Blockbench 4.8.3", "", "nearest"),
        ("# MagicaVoxel @ Ephtracy", "", "nearest"),
        ("", "", "linear"),
    ],
)
def test_pixel_art_keeps_sharp_texels(tmp_path, header, statement, expected):
    assert paint(tmp_path, f"map_Kd map.png\n{statement}", header).color_map.mag_filter == expected


@pytest.mark.parametrize(
    ("header", "statements", "green_and_blue"),
    [
        ("", "map_Pr grey.png\nmap_Pm map.png", [77, 10]),
        ("", "map_Pr map.png\nmap_Pm map.png", [20, 30]),
        ("", "map_Pr -imfchan b map.png\nmap_Pm grey.png", [30, 77]),
        (BLENDER, "map_Ns grey.png\nmap_refl map.png", [77, 10]),
    ],
)
def test_roughness_and_metal_maps_are_packed_into_one(tmp_path, header, statements, green_and_blue):
    material = paint(tmp_path, statements, header)
    assert (pixels(material.metallic_roughness_map)[0][1:3], material.metallic) == (green_and_blue, 1)


@pytest.mark.parametrize("name", ["Wall.001 - Copy.png", "a.001 -b.png", "Brick.old #2.png", "a.png - Copy (2).png"])
@pytest.mark.parametrize("form", ["{}", "-bm 0.5 {}", "{} -bm 0.5", '"{}" -bm 0.5 # rough', "{} # was b.png"])
def test_a_dash_or_hash_in_a_texture_name_is_no_option_or_comment(tmp_path, name, form):
    (tmp_path / name).write_bytes(image_bytes())
    material = paint(tmp_path, "bump " + form.format(name))
    assert material.normal_map and material.normal_scale == (0.5 if "-bm" in form else 1)


def test_colours_written_as_bytes_are_not_white(tmp_path):
    assert paint(tmp_path, "Kd 255 51 0").color == (1, 0.2, 0)
    gltf = Gltf()
    gltf.square()["attributes"]["COLOR_0"] = gltf.accessor([(255, 55, 0, 255)] * 4, "uint8")
    assert only_part(gltf.load(tmp_path)).mesh.colors[0] == pytest.approx((1, 0.5, 0, 1), abs=0.01)


def test_many_missing_textures_give_one_line(tmp_path):
    gltf = Gltf()
    for number in range(40):
        gltf.textured_square(uri=f"wall {number}.png")
    faces = "".join(f"usemtl {number}\nf 1 2 3\n" for number in range(40))
    mtl = "".join(f"newmtl {number}\nmap_Kd wall {number}.png\n" for number in range(40))
    for load in lambda: gltf.load(tmp_path), lambda: load_obj(tmp_path, SQUARE_OBJ + faces, mtl):
        with pytest.warns(fpsgl.LoadWarning, match="'wall 0.png' does not exist.* 40 in all: 'wall 1.png'") as warned:
            load()
        assert len(warned) == 1


def sides(scene):
    parts = [part for node in scene.nodes for part in node.parts]
    return [(material.name, material.double_sided, len(mesh.triangles)) for mesh, material in parts]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("back", ["f 4 3 2 1", "f 1 4 3 2", "f 4 3 2\nf 4 2 1", "g back\nf 8 7 6 5"])
def test_faces_back_to_back_are_one_sided_and_a_lone_face_is_not(tmp_path, back, seed):
    points = np.array([*SQUARE, *SQUARE, (2, 0, 0)]) @ np.random.default_rng(seed).normal(size=(3, 3))
    text = "".join("v {:.6f} {:.6f} {:.6f}\n".format(*point) for point in points)
    scene = load_obj(tmp_path, f"{text}usemtl red\nf 1 2 3 4\nf 2 9 3\nusemtl blue\n{back}\n", TWO_PAINTS)
    assert sides(scene) == [("red", True, 1), ("red", False, 2), ("blue", False, 2)]


@pytest.mark.parametrize("other", ["usemtl blue\nf 4 3 1", "f 3 2 1", "usemtl blue\nf 1 2 3"])
def test_a_flipped_neighbour_or_a_back_of_the_same_paint_changes_nothing(tmp_path, other):
    scene = load_obj(tmp_path, f"{SQUARE_OBJ}usemtl red\nf 1 2 3\n{other}\n", TWO_PAINTS)
    assert all(double for _, double, _ in sides(scene))


def test_a_card_with_both_sides_in_one_texture_is_one_sided(tmp_path):
    (tmp_path / "a.png").write_bytes(image_bytes())
    scene = load_obj(tmp_path, PAINTED + "f 4/1 3/2 2/3 1/4\n", "newmtl paint\nmap_Kd a.png\n")
    assert sides(scene) == [("paint", False, 4)]


@pytest.mark.parametrize(("x", "double"), [(0, False), (3, True)])
def test_double_sided_gltf_twins_are_one_sided_if_they_stand_together(tmp_path, x, double):
    gltf = Gltf()
    gltf.square({"name": "front", "doubleSided": True})
    back = gltf.square({"name": "back", "doubleSided": True}, translation=[x, 0, 0])
    back["indices"] = gltf.accessor([3, 2, 1, 3, 1, 0], "uint16")
    assert sides(gltf.load(tmp_path)) == [("front", double, 2), ("back", double, 2)]


def as_the_gpu_places(scene):
    (node,) = [node for node in scene.nodes if node.parts]
    matrix = node.world_matrix.astype(np.float32)
    return (node.mesh.vertices @ matrix[:3, :3]).astype(float) + matrix[3, :3]


@pytest.mark.parametrize("options", [{}, {"scale": 0.3048, "up": "z"}])
@pytest.mark.parametrize("kind", ["obj", "node", "node with a child", "vertices"])
def test_a_scan_in_survey_coordinates_keeps_its_millimetres_in_float32(tmp_path, kind, options):
    gltf, corners = Gltf(), SURVEY + SQUARE
    if kind == "vertices":
        corners = corners.astype(np.float32).astype(float)
        gltf.square()["attributes"]["POSITION"] = gltf.accessor(corners)
    else:
        gltf.square(translation=SURVEY.tolist(), children=[1] if "child" in kind else [])
        gltf.add("nodes")
    text = "".join("v {} {} {}\n".format(*corner) for corner in corners) + "f 1 2 3 4\n"
    scene = load_obj(tmp_path, text, **options) if kind == "obj" else gltf.load(tmp_path, **options)
    expected = corners[:, [0, 2, 1]] * (0.3048, 0.3048, -0.3048) if options else corners
    assert np.abs(scene.triangles()[0] - expected).max() < 1e-5
    assert np.abs(as_the_gpu_places(scene) - expected).max() < 2e-3


@pytest.mark.parametrize(("extension", "front"), [("VRM", -1), ("VRMC_vrm", 1)])
def test_a_vrm_of_either_version_faces_as_other_models_do(tmp_path, extension, front):
    gltf = Gltf()
    primitive = gltf.square(translation=[0, 0, front])
    primitive["attributes"]["TANGENT"] = -1
    primitive["targets"] = [{"POSITION": 0, "NORMAL": -1, "extras": {"name": "smile"}}]
    gltf |= {"extensions": {extension: {"humanoid": {}}}, "extensionsRequired": [extension]}
    path = gltf.save(tmp_path / "a.glb").rename(tmp_path / "a.vrm")
    assert soup(fpsgl.load_scene(path))[..., 2] == pytest.approx(1)


def test_each_copy_of_an_animated_piece_is_a_platform(tmp_path):
    gltf = Gltf()
    gltf.square(rotation=[-math.sqrt(0.5), 0, 0, math.sqrt(0.5)])
    gltf.clip(0, "translation", [0, 2], [(0, 0, 0), (0, 2, 0)])
    piece, scene = gltf.load(tmp_path), fpsgl.Scene()
    for size in 1, 2, 3:
        scene.add_scene(piece, position=(10 * size, 0, 0), rotation=(0, 1, 0, 0), scale=size)
    level = fpsgl.Level(scene)
    for _ in range(30):
        level.step(1 / 60)
    tops = [level.world.raycast((10 * size - 0.5, 9, 0.5), (0, -1, 0)).point[1] for size in (1, 2, 3)]
    assert tops == pytest.approx([0.5, 1, 1.5])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["→door", "Tür", "扉", "дверь"])
def test_a_name_is_read_as_written_in_every_text_file(tmp_path, name, encoding):
    (tmp_path / f"{name}.png").write_bytes(image_bytes())
    text, mtl = f"o {name}\n" + PAINTED.replace("paint", name), f"newmtl {name}\nmap_Kd {name}.png\n"
    assert load_obj(tmp_path, text, mtl, encoding).find(name).material.color_map
    (tmp_path / "a.gltf").write_text(f'{{"asset": {{}}, "nodes": [{{"name": "{name}"}}]}}', encoding)
    assert fpsgl.load_scene(tmp_path / "a.gltf").find(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_text_file_gets_only_its_own_message(tmp_path, caplog, encoding):
    with pytest.warns(fpsgl.LoadWarning, match="is in no MTL file"):
        load_obj(tmp_path, PAINTED, "", encoding)
    with pytest.raises(fpsgl.LoadError, match=r"is empty|has no faces"):
        load_obj(tmp_path, "", None, encoding)
    assert not caplog.records
