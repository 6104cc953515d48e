"""A small game: gather the gems and shoot the balloons, and the chapel's door unlocks on the prize."""

import math

import numpy as np

from fpsgl import Camera, Event, Material, Mesh, Prop
from fpsgl.app import App
from fpsgl.audio import Clip

GEMS = [(0, 1, 10), (-4, 1, 4), (4, 1, -5), (-4, 1, -6)]
BALLOONS = [(-4, 4, 7), (0, 5, 0), (5, 4.5, 4)]
PRIZE = (-13.2, 1, 1.5)
GEM = Material((0.05, 0.7, 0.5), emissive=(0, 0.15, 0.1), metallic=0.5, roughness=0.2)
GOLD = Material((1, 0.8, 0.2), emissive=(0.5, 0.35, 0), metallic=1, roughness=0.3)
RED = Material((0.9, 0.15, 0.2), roughness=0.25)

RATE = 44100
SECONDS = np.arange(RATE // 3) / RATE
CHIME = Clip(0.4 * np.sin(2 * np.pi * 1320 * SECONDS) * np.exp(-14 * SECONDS), RATE)
BANG = Clip(np.random.default_rng(0).uniform(-0.5, 0.5, len(SECONDS)) * np.exp(-40 * SECONDS), RATE)


class Game(App):
    def setup(self) -> None:
        level, gem, balloon = self.level, Mesh.box((0.35, 0.35, 0.35)), Mesh.sphere(0.45)
        self.gems = [level.add_trigger((0.8, 0.8, 0.8), place, GEM, gem) for place in GEMS]
        self.balloons = [level.add_solid(balloon, place, RED) for place in BALLOONS]
        self.prize = level.add_trigger((1, 1, 1), PRIZE, GOLD, Mesh.sphere(0.3))
        self.hud.keys = {"mouse_left": "Shoot"}
        self.keep_score()

    def keep_score(self) -> None:
        unlocked = not self.gems and not self.balloons
        self.level.colliders["Doorstep"].enabled = unlocked  # in the level's file, this trigger opens the door
        self.hud.text = "The door is unlocked" if unlocked else f"Gems {len(self.gems)}   Balloons {len(self.balloons)}"

    def tick(self, dt: float) -> None:
        turn = math.sin(self.time) / math.sqrt(3)  # about the cube's long diagonal
        for gem in self.gems:
            gem.rotation = turn, turn, turn, math.cos(self.time)

    def on_event(self, event: Event) -> None:
        if event.kind == "enter" and event.collider in self.gems:
            self.gems.remove(event.collider)
            self.level.remove(event.collider)
            self.audio.play(CHIME)
            self.keep_score()
        elif event.kind == "enter" and event.collider is self.prize:
            self.level.remove(self.prize)
            self.audio.play(CHIME, pitch=1.5)
            self.hud.text = f"You won in {self.time:.1f} s"

    def on_key(self, name: str) -> None:
        if name in ("mouse_left", "pad_right_trigger"):
            self.shoot(self.player.camera())

    def shoot(self, aim: Camera) -> None:
        self.audio.play(BANG)
        hit = self.world.raycast(aim.position, aim.forward, 100, ignore=self.player.character)
        if hit and hit.collider in self.balloons:
            self.balloons.remove(hit.collider)
            self.level.remove(hit.collider)
            self.keep_score()
        elif hit and isinstance(hit.collider, Prop):
            hit.collider.apply_impulse(np.multiply(aim.forward, 25), hit.point)


if __name__ == "__main__":
    Game(title="fpsgl - a small game").run()
