"""An arena shooter: hold the court against three waves of robots. Click to fire, R to reload, Escape to pause."""

import math
from dataclasses import dataclass
from pathlib import Path

import fpsgl
from fpsgl.app import App, Option

ASSETS = Path(__file__).parent / "assets" / "arena"
WAVES = [(4, 0), (5, 2), (6, 5)]  # guards and runners
FIRE_KEYS = "mouse_left", "pad_right_trigger"
MAGAZINE, FIRE_SECONDS, RELOAD_SECONDS = 24, 0.13, 1.1
REACH, HEAD_HEIGHT, BLAST_RADIUS = 2.0, 1.48, 5.0
CYAN, RED, GOLD = (0.35, 0.85, 1.0), (1.0, 0.3, 0.22), (1.0, 0.8, 0.3)
SUNDOWN = fpsgl.Environment(
    sun_direction=(-0.72, 0.54, 0.42), sun_color=(1, 0.76, 0.52), sun_intensity=3.2, sky_color=(0.3, 0.42, 0.7),
    horizon_color=(0.98, 0.74, 0.6), ground_color=(0.45, 0.38, 0.36), clouds=0.35, fog_distance=260, bloom=0.5,
)  # fmt: skip


@dataclass
class Robot:
    health: float
    tint: tuple
    next_swing: float = 0.0


class Arena(App):
    demo = False

    def __init__(self, **options):
        super().__init__(ASSETS / "court.glb", title="Arena", **options)
        gun = self.view_model.add_scene(fpsgl.load_scene(ASSETS / "blaster.glb"), position=(0.21, -0.2, -0.58))
        self.muzzle = gun.root.find("Muzzle")
        self.hud.crosshair, self.hud.accent, self.hud.show_keys = "cross", CYAN, False
        self.hud.add_bar(lambda: self.health, 100, label="HEALTH", color=RED)
        self.hud.add_text(lambda: f"{self.loaded} / {self.spare}", at="bottom_right", size=48)
        self.hud.add_text(lambda: f"WAVE {self.wave}  ·  {len(self.robots) + self.coming} LEFT", at="top")
        self.hud.add_text(lambda: f"{self.score:,}", at="top_right", size=32, color=GOLD)

    def setup(self):
        self.health, self.loaded, self.spare, self.score = 100, MAGAZINE, 3 * MAGAZINE, 0
        self.wave, self.coming, self.ready_at, self.reloading = 0, 0, self.time + 0.3, False
        self.robots, self.pickups = {}, {}  # by their colliders
        self.scene.environment, self.crystal = SUNDOWN, self.scene.find("Crystal-nocol")
        barrel = ASSETS / "barrel.glb"
        self.barrels = [self.level.add_model(barrel, place, collision="prop") for place in self.places("Barrel")]
        for place in self.places("Fire"):
            self.effects.add_emitter("fire", place, scale=1.4, additive=False, glow=2.4)
            self.effects.add_emitter("sparks", place, count=4, speed=2, gravity=-1.5, seconds=1.6, size=0.03)
        self.effects.add_emitter("sparkle", self.crystal, color=CYAN, count=8, seconds=2, size=0.2)
        self.crystal.light = fpsgl.Light(color=CYAN, intensity=25, casts_shadow=False)
        self.effects.add_sprite("glow", self.crystal, 4.5, color=CYAN, additive=True)
        self.every(12, self.resupply)
        self.next_wave()

    def places(self, name):
        return [node.position for node in self.scene.nodes if node.name.startswith(name)]

    def sound(self, name, at=None):
        self.audio.play(ASSETS / f"{name}.wav", pitch=self.random.uniform(0.94, 1.06), at=at)

    def tick(self, dt):
        if any(map(self.is_down, FIRE_KEYS)):
            self.fire()
        for agent in self.robots.values():
            if self.time >= agent.data.next_swing and math.dist(agent.position, self.player.position) < REACH:
                agent.data.next_swing = self.time + 1.3
                agent.avatar.play("Sword_Swing", mask="spine", speed=0.8).at(0.33, lambda a=agent: self.strike(a))
                self.sound("swing", agent)
        for node in self.crystal, *map(self.level.node, self.pickups):
            node.yaw = 90 * self.time

    def on_key(self, name):
        if name in FIRE_KEYS:  # a click may be over before the next tick
            self.fire()
        elif name in ("r", "pad_x"):
            self.reload()
        elif name in ("escape", "pad_start"):
            sound = Option([True, False], not self.audio.muted, lambda on: setattr(self.audio, "muted", not on))
            shake = Option([True, False], bool(self.shake_scale), lambda on: setattr(self, "shake_scale", on))
            items = {"Resume": None, "Sound": sound, "Camera shake": shake, "Restart": self.restart, "Quit": self.close}
            self.hud.show_menu("Paused", items, "Click to fire. R reloads, Shift runs and Space jumps.")

    # The weapon

    def fire(self):
        if self.time < self.ready_at or self.reloading:
            return
        self.ready_at = self.time + FIRE_SECONDS
        if not self.loaded:
            self.sound("empty")
            self.reload()
            return
        self.loaded -= 1
        camera, hit = self.player.camera(), self.player.aim(100)
        muzzle = self.view_model.to_world(self.muzzle, camera)
        self.view_model.kick(back=0.035, up=2.5, roll=self.random.uniform(-2, 2))
        self.view_model.effects.burst("flash", self.muzzle, scale=0.55, color=CYAN)
        far = [start + 100 * way for start, way in zip(camera.position, camera.forward, strict=True)]
        self.effects.tracer(muzzle, hit.point if hit else far, CYAN)
        self.effects.shake(0.12, 0.15)
        self.sound("shot")
        if hit and (agent := self.robots.get(hit.collider)):
            in_the_head = hit.point[1] - agent.position[1] > HEAD_HEIGHT
            self.effects.burst("sparks", hit.point, hit.normal)
            self.hud.hit_marker(GOLD if in_the_head else (1, 1, 1))
            self.damage(agent, 50 if in_the_head else 20, hit.point)
        elif hit and hit.collider in self.barrels:
            self.explode(hit.collider)
        elif hit:
            self.effects.burst("impact", hit.point, hit.normal)
            self.effects.add_decal("hole", hit.point, hit.normal)

    def reload(self):
        def finish():
            taken = min(MAGAZINE - self.loaded, self.spare)
            self.loaded, self.spare, self.reloading = self.loaded + taken, self.spare - taken, False

        if self.spare and self.loaded < MAGAZINE and not self.reloading:
            self.reloading = True
            self.view_model.lower(RELOAD_SECONDS - 0.2)
            self.sound("reload")
            self.after(RELOAD_SECONDS, finish)

    def explode(self, barrel):
        x, y, z = centre = barrel.position
        self.barrels.remove(barrel)
        self.level.remove(barrel)
        self.effects.burst("explosion", centre, scale=1.5)
        self.effects.add_decal("scorch", (x, y - 0.5, z), size=4)
        self.effects.flash((x, y + 1, z), intensity=150, seconds=0.5)
        self.effects.shake(1, 0.7)
        self.sound("blast", centre)
        for agent in [one for one in self.robots.values() if math.dist(one.position, centre) < BLAST_RADIUS]:
            self.damage(agent, 150, agent.position)
        if math.dist(self.player.position, centre) < BLAST_RADIUS / 2:
            self.hurt(30)

    # The robots

    def next_wave(self):
        if self.wave == len(WAVES):
            self.end("Victory")
            return
        guards, runners = WAVES[self.wave]
        self.wave, self.coming = self.wave + 1, guards + runners
        self.hud.banner(f"WAVE {self.wave}", "Hold the court" if self.wave > 1 else "Click to fire. Barrels explode.")
        self.sound("wave")
        for number, runs in enumerate(self.random.permutation([False] * guards + [True] * runners)):
            self.after(1.3 * number, lambda runs=runs: self.spawn(runs))

    def spawn(self, runs):
        gates = sorted(self.places("Gate"), key=lambda gate: math.dist(gate, self.player.position))
        gate = gates[self.random.integers(1, len(gates))]  # never the nearest
        agent = self.level.add_agent(gate, ASSETS / "robot.glb", speed=5 if runs else 3)
        agent.data = Robot(60, GOLD) if runs else Robot(100, (1, 1, 1))
        agent.avatar.node.tint = agent.data.tint
        agent.follow(self.player, distance=1.4)
        self.robots[agent.character], self.coming = agent, self.coming - 1
        self.effects.burst("sparkle", agent.avatar.bone("chest"), color=RED, scale=2)

    def strike(self, agent):
        if agent.data.health > 0 and math.dist(agent.position, self.player.position) < REACH:
            self.hurt(15)

    def damage(self, agent, amount, point):
        robot, body = agent.data, agent.avatar
        robot.health -= amount
        drift = self.random.uniform((-1, 1, -1), (1, 1.6, 1))
        self.effects.add_label(amount, point, 0.2, color=GOLD, seconds=0.5, offset=(0, 0.6, 0), velocity=drift)
        self.sound("clang" if robot.health > 0 else "wreck", point)
        body.node.tint = RED
        self.after(0.08, lambda: setattr(body.node, "tint", robot.tint))
        if robot.health > 0:
            body.play("Hit", additive=True)
        else:
            self.wreck(agent)

    def wreck(self, agent):
        body = agent.avatar
        del self.robots[agent.character]
        self.score += 100 * self.wave
        agent.stop()
        agent.character.layer = 0  # shots and feet now pass through it
        body.stop()
        body.play("Death", hold=True, speed=1.4)
        self.effects.burst("explosion", body.bone("chest"), scale=0.4)
        self.effects.add_emitter("smoke", body.bone("chest"), duration=2.5, scale=0.6)
        self.after(3.5, lambda: (self.effects.burst("dust", body.bone("chest"), scale=2), self.level.remove(agent)))
        if self.random.random() < 0.5:
            self.drop("health" if self.random.random() > self.health / 130 else "ammo", agent.position)
        if not self.robots and not self.coming:
            self.after(3, self.next_wave)

    # Health and ammunition

    def drop(self, kind, foot):
        x, y, z = foot
        pickup = self.level.add_model(ASSETS / f"{kind}.glb", (x, y + 0.7, z), collision="trigger", size=[1.4] * 3)
        self.pickups[pickup] = kind
        color = CYAN if kind == "ammo" else (0.4, 1, 0.5)
        self.effects.add_sprite("glow", self.level.node(pickup), 1.6, color=color, opacity=0.5, additive=True)

    def resupply(self):
        if self.spare < MAGAZINE and "ammo" not in self.pickups.values():
            self.drop("ammo", (0, 0.4, 2.4))
            self.hud.say("Ammunition at the crystal")

    def on_event(self, event):
        if event.kind == "enter" and (kind := self.pickups.pop(event.collider, None)):
            self.spare += 2 * MAGAZINE * (kind == "ammo")
            self.health = min(self.health + 35 * (kind == "health"), 100)
            self.effects.burst("sparkle", event.collider.position)
            self.level.remove(event.collider)
            self.sound("pickup")

    def hurt(self, amount):
        self.health = max(self.health - amount, 0)
        self.hud.flash()
        self.effects.shake(0.7)
        self.sound("hurt")
        if not self.health:
            self.end("You fell")

    def end(self, title):
        self.hud.show_menu(title, {"Play again": self.restart, "Quit": self.close}, f"Score {self.score:,}", back=False)

    def restart(self):
        self.load_level(ASSETS / "court.glb")


if __name__ == "__main__":
    Arena().run()
