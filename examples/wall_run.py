"""Jump at a wall from a slant while running, to run along it. Jump again to leap off."""

from dataclasses import dataclass

import numpy as np

import fpsgl
from fpsgl.app import App


@dataclass
class WallRun(fpsgl.MovementMode):
    name, state, gait = "wall_run", "run", "run"
    normal: tuple = (0, 0, 0)  # of the wall
    rise: float = 0.0

    def starts(self, player, input):
        walls = [hit.normal for hit in player.character.hits if abs(hit.normal[1]) < 0.2]
        if player.grounded or not (walls and input.run and np.hypot(*player.velocity[::2]) > 3):
            return False
        self.normal, self.rise = walls[0], min(player.velocity[1], 3)
        return self.rise > -2

    def step(self, player, input, dt):
        self.rise -= 4 * dt
        if input.jump or player.grounded or self.rise < -3 or not player.character.hits or not any(input.move):
            player.add_velocity(np.add(self.normal, (0, 1.2, 0)) * 5 * input.jump)
            return None
        along = np.cross(self.normal, (0, 1, 0))
        return np.sign(along @ player.velocity) * 8 * along - np.multiply(self.normal, 0.5) + (0, self.rise, 0)


class Game(App):
    def setup(self):
        self.player.add_mode(WallRun())


if __name__ == "__main__":
    Game().run()
