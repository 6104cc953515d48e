"""A dash with a cooldown, on Q: a movement mode of your own."""

from dataclasses import dataclass

import fpsgl
from fpsgl.app import App

SPEED, SECONDS, COOLDOWN = 18, 0.18, 0.6


@dataclass
class Dash(fpsgl.MovementMode):
    name = "dash"
    began: float = -COOLDOWN
    way: tuple = (0, 0, 0)

    def starts(self, player, input):
        if "dash" not in input.actions or player.time < self.began + COOLDOWN:
            return False
        self.began, self.way = player.time, player.move_direction(input) if any(input.move) else player.facing
        return True

    def step(self, player, input, dt):
        return [SPEED * x for x in self.way] if player.time < self.began + SECONDS else None

    def exit(self, player):
        player.velocity = [5 * x for x in self.way]


class Game(App):
    def setup(self):
        self.player.add_mode(Dash())
        self.hud.keys = {"q": "Dash"}


if __name__ == "__main__":
    Game(settings=fpsgl.load_settings("platformer").replace({"keys.dash": "q", "buttons.dash": "x"})).run()
