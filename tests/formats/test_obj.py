import numpy as np
import pytest

import fpsgl
from fpsgl.formats.obj import statements
from tests.formats.files import SQUARE, SQUARE_OBJ, areas, image_bytes, load_obj, only_part, pixels, soup

PAINTED = SQUARE_OBJ + "usemtl paint\nf 1/1 2/2 3/3 4/4\n"
TENT = "v 0 0 0\nv 0 0 1\nv 1 1 0\nv 1 1 1\nv 2 0 0\nv 2 0 1\n{}\nf 1 2 4 3\n{}\nf 3 4 6 5\n"


@pytest.mark.parametrize(
    "face",
    [
        "f 1 2 3 4",
        "f 1/1 2/2 3/3 4/4\n",
        "vn 0 0 1\nf 1//1 2/2/1 3/3 4\n",
        "f 1// 2// 3// 4//\n",
        "f 1/1/ 2/2/ 3/3/ 4/4/\n",
        "f 1/1/9 2/2/9 3/3/9 4/4/9\n",
        "f -4/-4 -3/-3 -2/-2 -1/-1\nv 9 9 9\n",
        "\n\n  \tF\t1  2 \t3 4  # a comment, with f 1 2 3 in it\n",
        "f 1 2 \\\n  3 4\n",
        "# C:\\models\\\nf 1 2 3 4\nl 1 2\np 1\nf 1 2\nvp 0.5\n",
        "vn nan -nan(ind) -1.#IND00\nf 1//1 2//1 3//1 4//1\n",
    ],
)
def test_every_way_of_writing_a_face_gives_the_same_square(tmp_path, face):
    assert soup(load_obj(tmp_path, SQUARE_OBJ + face)).tolist() == np.array(SQUARE)[[[0, 1, 2], [0, 2, 3]]].tolist()


@pytest.mark.parametrize("vertex", ["1.5 -20 .25", "+1.5e0 -2E+1 0.25 1.0", "1,5 -20,0 0,25", "1.5, -20, 0.25"])
def test_every_way_of_writing_a_vertex_gives_the_same_point(tmp_path, vertex):
    assert soup(load_obj(tmp_path, f"v {vertex}\nv 0 0 0\nv 1 0 0\nf 1 2 3\n"))[0, 0].tolist() == [1.5, -20, 0.25]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_and_line_ending_keeps_names_and_materials(tmp_path, encoding, newline):
    text, mtl = "o Tür\n" + PAINTED.replace("paint", "Dæk #2"), "newmtl Dæk #2\nKd 1 0 0\n"
    scene = load_obj(tmp_path, text.replace("\n", newline), mtl.replace("\n", newline), encoding)
    assert (scene.find("Tür").material.name, scene.find("Tür").material.color) == ("Dæk #2", (1, 0, 0))


def test_big_endian_utf_16_is_read_with_its_mark_and_refused_without(tmp_path):
    text = "o Tür\n" + PAINTED
    assert load_obj(tmp_path, "\N{BYTE ORDER MARK}" + text, encoding="utf-16-be").find("Tür")
    with pytest.raises(fpsgl.LoadError, match="UTF-16 with no byte order mark"):
        load_obj(tmp_path, text, encoding="utf-16-be")


@pytest.mark.parametrize("seed", range(30))
def test_concave_polygons_keep_their_area_and_winding(tmp_path, seed):
    random = np.random.default_rng(seed)
    count = 4 + seed // 3
    angles = (np.arange(count) + random.uniform(0, 0.9, count)) * 2 * np.pi / count
    flat = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1) * random.uniform(0.1, 3, (count, 1))
    outline = flat @ np.linalg.qr(random.normal(size=(3, 3))).Q
    expected = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0) / 2
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in outline + 5) + "f " + " ".join(map(str, range(1, count + 1)))
    found = areas(load_obj(tmp_path, text))
    assert found.sum(axis=0) == pytest.approx(expected, abs=1e-4)
    assert (found @ expected > -1e-6).all()


@pytest.mark.parametrize("seed", range(10))
def test_shuffled_statements_read_the_same_across_block_boundaries(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(statements, "BLOCK_BYTES", 90)
    random = np.random.default_rng(seed)
    points, lines, expected = [], [], []
    for _ in range(80):
        if len(points) < 3 or random.random() < 0.5:
            points.append(random.integers(-99, 99, 3).tolist())
            lines += ["v {} {} {}".format(*points[-1]), f"vt {len(points)} 0"]
        else:
            rows = random.choice(len(points), 3, replace=False)
            expected.append([points[row] for row in rows])
            numbers = np.where(random.random(3) < 0.5, rows + 1, rows - len(points))
            lines += [f"g g{random.integers(3)}", "f " + " ".join(random.choice([f"{n}", f"{n}/{n}"]) for n in numbers)]
    assert sorted(soup(load_obj(tmp_path, "\n".join(lines))).tolist()) == sorted(expected)


def test_objects_and_groups_become_nodes(tmp_path):
    face = "f 1 2 3\n"
    scene = load_obj(tmp_path, f"{SQUARE_OBJ}o Hut\ng roof\n{face}g wall\n{face}g roof\n{face}o Hut\n{face}")
    found = [(node.name, node.parent and node.parent.name, len(scene.triangles([node])[1])) for node in scene.nodes]
    assert found == [("Hut", None, 0), ("roof", "Hut", 2), ("wall", "Hut", 1), ("Hut", None, 1)]


@pytest.mark.parametrize(("first", "second", "upright"), [("s 1", "", 2), ("s 1", "s 2", 0), ("s 1", "s off", 0)])
def test_only_faces_in_one_smoothing_group_share_normals(tmp_path, first, second, upright):
    normals = only_part(load_obj(tmp_path, TENT.format(first, second))).mesh.normals
    assert (len(normals), (normals[:, 1] > 0.999).sum()) == (8 - upright, upright)


def test_faces_without_normals_beside_ones_with_them_get_their_own(tmp_path):
    mesh = only_part(load_obj(tmp_path, SQUARE_OBJ + "vn 0 2 0\nf 1//1 2//1 3//1\nf 1 3 4\n")).mesh
    assert mesh.normals[mesh.indices].tolist() == [[[0, 1, 0]] * 3, [[0, 0, 1]] * 3]


@pytest.mark.parametrize("full", [1, 255])
def test_vertex_colours_show_undimmed(tmp_path, full):
    mesh, material = only_part(load_obj(tmp_path, f"v 0 0 0 {full} 0 0\nv 1 0 0 0 {full} 0\nv 0 1 0\nf 1 2 3\n"))
    assert (mesh.colors.tolist(), material.color) == ([[1, 0, 0], [0, 1, 0], [1, 1, 1]], (1, 1, 1))


def test_survey_coordinates_keep_their_millimetres(tmp_path):
    text = "v 500000.001 0 4000000.002\nv 500001 0 4000000\nv 500000 0 4000001\nf 1 2 3\n"
    assert soup(load_obj(tmp_path, text))[0, 0] == pytest.approx((500000.001, 0, 4000000.002), abs=1e-6, rel=0)


@pytest.mark.parametrize(
    "reference",
    [
        "maps/old wall.png",
        ".\\Maps\\OLD WALL.PNG",
        "C:\\Users\\me\\maps\\old wall.png",
        '"/home/me/maps/old wall.png"',
        "-s 1 1 1 -clamp off -bm 0.5 maps/old wall.png",
        "maps/old wall.png -bm 0.5",
    ],
)
def test_a_texture_is_found_however_its_path_was_written(tmp_path, reference):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/old wall.png").write_bytes(image_bytes())
    mesh, material = only_part(load_obj(tmp_path, PAINTED, f"newmtl paint\nKd 0 0 0\nmap_Kd {reference}\n"))
    assert (pixels(material.color_map)[0], material.color) == ([255, 0, 0, 255], (1, 1, 1))
    assert mesh.uvs[0].tolist() == [0, 1]


@pytest.mark.parametrize(("line", "alpha"), [("d 0.25", 0.25), ("Tr 0.25", 0.75), ("Tr 1", 1), ("d 1\nTr 0.5", 1)])
def test_opacity_is_read_from_either_statement(tmp_path, line, alpha):
    assert only_part(load_obj(tmp_path, PAINTED, f"newmtl paint\n{line}\n")).material.alpha == alpha


def test_an_opacity_map_cuts_holes_and_a_height_map_becomes_normals(tmp_path):
    (tmp_path / "grey.png").write_bytes(image_bytes([0, 100, 255]))
    material = only_part(load_obj(tmp_path, PAINTED, "newmtl paint\nmap_d grey.png\nbump grey.png\n")).material
    assert (material.alpha_mode, [pixel[3] for pixel in pixels(material.color_map)]) == ("mask", [0, 100, 255])
    red, green, blue, _ = pixels(material.normal_map)[1]
    assert red < 100 and green == 128 and blue > 128  # it leans away from the rise


def test_a_material_is_found_whatever_its_case_and_accent_form(tmp_path):
    text = PAINTED.replace("paint", "GRU\N{COMBINING DIAERESIS}N")
    assert only_part(load_obj(tmp_path, text, "newmtl grün\nKd 0 1 0\n")).material.color == (0, 1, 0)


def test_one_line_may_name_several_libraries_with_spaces(tmp_path):
    (tmp_path / "my first.mtl").write_text("newmtl other\n")
    (tmp_path / "second.mtl").write_text("newmtl paint\nKd 0 1 0\n")
    assert only_part(load_obj(tmp_path, "mtllib my first.mtl second.mtl\n" + PAINTED)).material.color == (0, 1, 0)


def test_a_renamed_pair_of_files_still_finds_its_materials(tmp_path):
    (tmp_path / "model.mtl").write_text("newmtl paint\nKd 0 1 0\n")
    assert only_part(load_obj(tmp_path, "mtllib untitled.mtl\n" + PAINTED)).material.color == (0, 1, 0)


@pytest.mark.parametrize(
    ("text", "mtl", "cause"),
    [
        ("mtllib gone.mtl\n" * 2 + PAINTED, None, "'gone.mtl' does not exist"),
        (PAINTED, "\x89PNG\0\0\0\1\2\3\4", "'paints.mtl' is not text"),
        (PAINTED, "newmtl other\n", "'paint' is in no MTL file"),
        (PAINTED, "newmtl paint\nmap_Kd gone.png\nbump gone.png\n", "'gone.png' does not exist"),
    ],
)
def test_a_missing_material_or_texture_gives_one_warning(tmp_path, text, mtl, cause):
    with pytest.warns(fpsgl.LoadWarning, match=cause) as warned:
        assert only_part(load_obj(tmp_path, text, mtl)).material.name == "paint"
    assert len(warned) == 1
