"""Writes examples/assets/arena/."""

from pathlib import Path

from tools.arena import court, kit, robot, sounds

OUTPUT = Path(__file__).parents[2] / "examples" / "assets" / "arena"

if __name__ == "__main__":
    OUTPUT.mkdir(parents=True, exist_ok=True)
    made = {"court.glb": court.build(), "robot.glb": robot.build(), **kit.models(), **sounds.clips()}
    print(f"{OUTPUT}: {sum((OUTPUT / name).write_bytes(data) for name, data in made.items()) / 1000:.0f} kB")
