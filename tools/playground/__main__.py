"""Writes assets/playground.glb."""

from pathlib import Path

from tools.playground import course, grounds, houses, landscape, lighthouse, planting, toys
from tools.playground.model import Model, export

OUTPUT = Path(__file__).parents[2] / "assets" / "playground.glb"


def main() -> None:
    model = Model()
    for area in (landscape, grounds, course, lighthouse, houses, toys, planting):
        area.build(model)
    size = OUTPUT.write_bytes(export(model))
    print(f"{OUTPUT}: {size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
