"""Writes assets/kit/."""

from pathlib import Path

from tools.kit import icons, land, sounds, things
from tools.kit.piece import export

OUTPUT = Path(__file__).parents[2] / "assets" / "kit"


def kit() -> dict[str, bytes]:
    models = {f"{name}.glb": export(parts) for name, parts in (land.pieces() | things.pieces()).items()}
    return models | icons.files() | sounds.files()


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    print(f"{OUTPUT}: {sum((OUTPUT / name).write_bytes(data) for name, data in kit().items()) / 1000:.0f} kB")
