"""Hold the left mouse button to hook what is under the crosshair, swing on the rope and reel in."""

import numpy as np

import fpsgl
from fpsgl.app import App


class Grapple(fpsgl.MovementMode):
    name, anchor = "grapple", None

    def starts(self, player, input):
        hit = "hook" in input.actions and player.aim(40)
        self.anchor = hit.point if hit else None
        return bool(hit)

    def step(self, player, input, dt):
        rope = np.subtract(self.anchor, player.position) - (0, 1, 0)
        pull = rope / max(np.linalg.norm(rope), 1)
        velocity = player.velocity + (30 * pull - (0, 14, 0) + np.multiply(player.move_direction(input), 6)) * dt
        velocity -= pull * min(velocity @ pull, 0)  # the rope does not stretch
        return velocity * (1 - 0.8 * dt) if "hook" in input.actions else None


class Game(App):
    def setup(self):
        self.hook, self.hud.keys = Grapple(), {"mouse_left": "Hook"}
        self.player.add_mode(self.hook)

    def draw(self, camera, alpha):
        if self.player.mode == "grapple":
            self.renderer.debug.line(np.subtract(camera.position, (0, 0.4, 0)), self.hook.anchor, (1, 0.8, 0.4))
        super().draw(camera, alpha)


if __name__ == "__main__":
    Game(settings=fpsgl.load_settings().replace({"keys.hook": "mouse_left"})).run()
