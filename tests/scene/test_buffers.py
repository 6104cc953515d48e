import ast
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pytest

import fpsgl.scene
from fpsgl import Mesh, Scene


def test_a_reader_finds_just_the_rows_that_changed_since_it_last_looked():
    scene = Scene()
    parent, other = scene.add(), scene.add()
    child = scene.add(parent=parent, position=(1, 0, 0))
    before = scene.buffers()
    parent.position, parent.opacity, other.mesh = (0, 2, 0), 0.5, Mesh.box()
    now = scene.buffers()
    assert set(now.ids[now.row_revisions > before.revision]) == {parent.id, child.id}
    assert set(now.ids[now.row_layout_revisions > before.layout_revision]) == {other.id}
    assert (now.world[child.row, 3, :3].tolist(), now.opacity[child.row]) == ([1, 2, 0], 0.5)
    assert scene.buffers()[:2] == now[:2]


def test_a_reader_cannot_write_to_the_scene():
    for buffer in Scene().buffers()[2:]:
        with pytest.raises(ValueError, match="read-only"):
            buffer[0] = np.zeros_like(buffer[0])


def test_the_scenes_modules_import_in_one_direction_even_for_annotations():
    imports = {}
    for path in Path(fpsgl.scene.__file__).parent.glob("[!_]*.py"):
        found = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        names = [f"{node.module}.{alias.name}".split(".") for node in found for alias in node.names]
        imports[path.stem] = {name[2] for name in names if name[:2] == ["fpsgl", "scene"]}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("table") < order.index("node") < order.index("scene")
