"""Times load_scene beside trimesh, on generated OBJ files and any models that it is given.

python benchmarks/loading.py [--triangles N] [MODEL ...]
"""

import argparse
import io
import logging
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import trimesh

import fpsgl

ROUNDS = 25
SECONDS = 5  # after which a model gets no further rounds


def write_terrain(path: Path, triangles: int, textured: bool) -> Path:
    side = round(math.sqrt(triangles / 2)) + 1
    x, z = np.indices((side, side)).reshape(2, -1) / 4
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1) + 1
    faces = (corner + np.array([0, 1, side, 1, side + 1, side])).reshape(-1, 3)
    text = io.StringIO()
    np.savetxt(text, np.stack([x, np.sin(x) * np.cos(z), z], axis=1), "v %.6f %.6f %.6f")
    if textured:
        np.savetxt(text, np.stack([x, z], axis=1) / x.max(), "vt %.6f %.6f")
        np.savetxt(text, np.stack([np.sin(x), np.cos(x), 0 * x], axis=1), "vn %.4f %.4f %.4f")
    np.savetxt(text, np.repeat(faces, 3 if textured else 1, axis=1), "f" + (" %d/%d/%d" if textured else " %d") * 3)
    path.write_text(text.getvalue())
    return path


def load_triangles(path: Path) -> np.ndarray:
    return fpsgl.load_scene(path).triangles()[1]


def best_times(path: Path, *loaders: Callable[[Path], object]) -> list[float]:
    """The least CPU time of each, over interleaved rounds."""
    best, deadline = [math.inf] * len(loaders), time.process_time() + SECONDS
    for finished in range(ROUNDS):
        if finished >= 2 and time.process_time() > deadline:
            break
        for column, load in enumerate(loaders):
            start = time.process_time()
            load(path)
            best[column] = min(best[column], time.process_time() - start)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--triangles", type=int, default=1_000_000, help="in each generated OBJ; 0 for none")
    options = parser.parse_args()
    logging.getLogger("trimesh").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        kinds = {"plain.obj": False, "uvs_and_normals.obj": True} if options.triangles else {}
        made = [write_terrain(Path(folder, name), options.triangles, textured) for name, textured in kinds.items()]
        print("| Model | Triangles | To a scene, ms | trimesh | To triangles in world space, ms | trimesh |")
        print("|---|--:|--:|--:|--:|--:|")
        for path in options.models + made:
            times = best_times(path, fpsgl.load_scene, trimesh.load_scene, load_triangles, trimesh.load_mesh)
            cells = [path.name, f"{len(load_triangles(path)):,}", *(f"{seconds * 1e3:,.2f}" for seconds in times)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
