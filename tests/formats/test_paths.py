"""Which files a level may read, and which it lists for hot reload."""

import os
from pathlib import Path

import pytest

import fpsgl
from fpsgl.formats import load_scene_and_files
from fpsgl.formats.paths import Sandbox
from tests.formats.files import SQUARE_OBJ, Gltf, image_bytes, load_obj, only_part, pixels

PAINTED = SQUARE_OBJ + "usemtl paint\nf 1/1 2/2 3/3\n"
REFUSAL = "outside the files .* root= or --root"
needs_links = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "kit/models").mkdir(parents=True)
    return tmp_path / "kit/models"


def level_with_buffer(folder, place, uri):
    gltf = Gltf()
    gltf.square()
    place.parent.mkdir(exist_ok=True)
    place.write_bytes(gltf.binary)
    return gltf.save(folder / "a.gltf", uri)


@pytest.mark.parametrize("name", ["data", "deep/data.txt", "../data.bin", "../shapes/DATA.BIN"])
def test_a_level_reads_its_own_folder_and_the_assets_of_its_kit(folder, name):
    assert only_part(fpsgl.load_scene(level_with_buffer(folder, folder / name, name)))


@pytest.mark.parametrize("name", ["../diary.txt", "../models2/diary", "../../shape.bin"])
@pytest.mark.parametrize(
    "spell",
    [
        lambda name, place: name,
        lambda name, place: name.upper().replace("/", "\\"),
        lambda name, place: name.replace(".", "%2e").replace("/", "%2F"),
        lambda name, place: str(place),
        lambda name, place: place.as_uri(),
        lambda name, place: place.as_uri().replace("file://", "FILE://localhost"),
    ],
)
def test_a_file_further_away_needs_a_root_however_it_is_named(folder, tmp_path, name, spell):
    place = (folder / name).resolve()
    level = level_with_buffer(folder, place, spell(name, place))
    for root in None, folder:
        with pytest.raises(fpsgl.LoadError, match=REFUSAL):
            fpsgl.load_scene(level, root=root)
    assert only_part(fpsgl.load_scene(level, root=tmp_path))


@needs_links
@pytest.mark.parametrize(
    ("link", "target", "uri"), [("shape.bin", "../diary.txt", "shape.bin"), ("up", "..", "up/diary.txt")]
)
def test_a_link_is_judged_by_where_it_leads(folder, link, target, uri):
    (folder / link).symlink_to(target)
    with pytest.raises(fpsgl.LoadError, match=REFUSAL):
        fpsgl.load_scene(level_with_buffer(folder, folder / "../diary.txt", uri))


@needs_links
def test_a_level_opens_through_a_link_to_its_folder(folder, tmp_path, monkeypatch):
    level_with_buffer(folder, folder / "../shape.bin", "../shape.bin")
    (tmp_path / "shortcut").symlink_to(folder)
    monkeypatch.chdir(tmp_path)
    assert only_part(fpsgl.load_scene("shortcut/a.gltf"))


def test_a_level_in_a_home_or_top_folder_does_not_reach_everything(folder, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(folder))
    at_home, top = Sandbox(folder / "a.gltf", None), Path(folder.anchor)
    assert folder / "maps/wall.png" in at_home
    assert folder / "diary.txt" not in at_home and folder / "../neighbour/photo.png" not in at_home
    assert folder / "diary.txt" not in Sandbox(top / "a.gltf", None)
    assert folder / "photo.png" not in Sandbox(top / "levels/a.gltf", None)


def test_the_texture_beside_an_obj_serves_for_one_out_of_reach(folder, tmp_path):
    (tmp_path / "wall.png").write_bytes(image_bytes([(0, 0, 0)]))
    mtl = f"newmtl paint\nmap_Kd {tmp_path / 'wall.png'}\n"
    with pytest.warns(fpsgl.LoadWarning, match=REFUSAL):
        assert only_part(load_obj(folder, PAINTED, mtl)).material.color_map is None
    (folder / "wall.png").write_bytes(image_bytes([(0, 255, 0)]))
    assert pixels(only_part(load_obj(folder, PAINTED, mtl)).material.color_map) == [[0, 255, 0, 255]]


def test_missing_files_are_listed_so_that_they_can_be_watched(folder):
    (folder / "a.obj").write_text("mtllib a.mtl gone.mtl\n" + PAINTED)
    (folder / "a.mtl").write_text(f"newmtl paint\nmap_Kd C:\\maps\\wall.png\nmap_Ke {'long' * 99}.png\n")
    with pytest.warns(fpsgl.LoadWarning):
        files = load_scene_and_files(folder / "a.obj", 1, "y", None)[1]
    assert files[:2] == (folder / "a.obj", folder / "a.mtl")
    assert {folder / name for name in ("gone.mtl", "wall.png", "maps/wall.png", "textures/wall.png")} <= set(files)
    assert not any(path.exists() for path in files[2:])


def test_a_root_that_is_no_folder_is_named(folder):
    with pytest.raises(fpsgl.LoadError, match="nowhere: is not a folder"):
        load_obj(folder, PAINTED, root=folder / "nowhere")
