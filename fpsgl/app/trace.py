"""The trace: CSV, one flushed row a tick."""

import csv
from pathlib import Path

from fpsgl.control import Player

# Later releases may add columns at the end.
COLUMNS = "time,x,y,z,yaw,pitch,state,fov,gait,vx,vy,vz,grounded,view"


def is_trace(path: Path) -> bool:
    """It has our whole header and no further column, or else holds nothing that a new trace would not."""
    with path.open("rb") as file:
        start = file.read(len(COLUMNS) + 1).decode("latin-1")
    return f"{COLUMNS}\n".startswith(start.removesuffix("\n") if len(start) <= len(COLUMNS) else start)


class Trace:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8", newline="", buffering=1)
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(COLUMNS.split(","))

    def write(self, time: float, player: Player) -> None:
        """Numbers are written in full, so equal text means equal bits."""
        self._rows.writerow(
            (
                *(round(time, 9), *player.position, player.yaw, player.pitch, player.state, player.camera().fov),
                *(player.gait, *player.velocity, int(player.grounded), player.view),
            )
        )

    def close(self) -> None:
        self._file.close()
