"""Writes assets/playground.glb."""

from pathlib import Path

from tools.playground import course, grounds, harbour, houses, landscape, lighthouse, planting, toys, undercroft
from tools.playground.model import Model, export

OUTPUT = Path(__file__).parents[2] / "assets" / "playground.glb"


def island() -> Model:
    model = Model()
    for area in (landscape, grounds, course, lighthouse, houses, toys, planting, harbour, undercroft):
        area.build(model)
    return model


if __name__ == "__main__":
    print(f"{OUTPUT}: {OUTPUT.write_bytes(export(island())) / 1000:.0f} kB")
