"""Every figure for the core, as Markdown tables. It needs the peers: pip install ".[peers]" """

import argparse
import platform
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import fpsgl
from benchmarks.core import against_peers, overheads, scaling
from benchmarks.core.levels import from_file, generated

SECTIONS = {
    section.__name__: section
    for section in (
        against_peers.moves,
        against_peers.queries,
        against_peers.building,
        overheads.player,
        overheads.counters,
        scaling.triangles,
        scaling.characters,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument(
    "levels", nargs="*", type=Path, help="glTF or OBJ files (default: the playground and generated hills)"
)
parser.add_argument("--scale", type=float, default=1.0)
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
args = parser.parse_args()
try:
    levels = [from_file(path, args.scale) for path in args.levels]
except fpsgl.LoadError as error:
    parser.error(str(error))
levels = levels or [from_file(Path(str(files("fpsgl.assets") / "playground.glb"))), generated(100_000)]
peers = ", ".join(f"{name} {version(name)}" for name in ("rapier3d", "panda3d"))
print(f"{platform.machine()}, {fpsgl.SIMD}, Python {platform.python_version()}, {peers}")
for name in args.only:
    SECTIONS[name](levels)
