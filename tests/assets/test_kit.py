"""The kit's pieces are what its script makes."""

import numpy as np

from fpsgl import load_scene
from tools.kit import things
from tools.kit.__main__ import OUTPUT
from tools.kit.land import island
from tools.kit.piece import export


def test_the_shipped_pieces_are_what_the_script_makes(tmp_path):
    for name, parts in {"islet": island(2, seed=1), "coin": things.coin(), "lift": things.lift()}.items():
        (tmp_path / "made.glb").write_bytes(export(parts))
        made, shipped = load_scene(tmp_path / "made.glb"), load_scene(OUTPUT / f"{name}.glb")
        assert np.allclose(np.sort(made.triangles()[0], 0), np.sort(shipped.triangles()[0], 0), atol=1e-5)
