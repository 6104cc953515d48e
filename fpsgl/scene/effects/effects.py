"""One scene's effects, and their clock."""

import math
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene import transforms, values
from fpsgl.scene.effects.decals import MOST_DECALS, Decal, DecalLayer, SceneGraph, Surfaces
from fpsgl.scene.effects.images import IMAGES
from fpsgl.scene.effects.particles import Emitter, ParticleSystem
from fpsgl.scene.effects.placed import Lasting, Placed, place
from fpsgl.scene.effects.quads import Quads, axes_round
from fpsgl.scene.effects.sprites import Flash, Label, Particles, Sprite, Tracer, aspect_of
from fpsgl.scene.effects.styles import LARGEST, MOST_PARTICLES, ParticleStyle, styles_of
from fpsgl.scene.lighting import Light
from fpsgl.scene.node import Node
from fpsgl.scene.values import Array, Numbers, Vector

L = TypeVar("L", bound=Lasting)
AnyCamera = TypeVar("AnyCamera", bound=Any)

UP, WARM = (0.0, 1.0, 0.0), (1.0, 0.78, 0.45)
DECAL_DEPTH = 0.25  # of its size, on each side of the surface
SHAKE_DEGREES = 2.5  # at a strength of 1
STRONGEST_SHAKE = 4.0
SHAKE_HERTZ = (8.3, 13.9), (9.7, 15.1), (6.1, 11.3)  # two waves each for yaw, pitch and roll


class Effects:
    """They only show: nothing here changes a scene's nodes, a world or a game's random numbers."""

    def __init__(self, scene: SceneGraph, decal_scene: SceneGraph) -> None:
        self._scene, self._decal_layer, self._surfaces = scene, DecalLayer(decal_scene), Surfaces()
        self.clear()

    def clear(self) -> None:
        self.time = self._shown_time = self._last_step = 0.0
        self._system = ParticleSystem()
        self._lasting: list[Lasting] = []
        self._decals: list[Decal] = []
        self._shakes: list[tuple[float, float, float]] = []  # strength, start and seconds
        self._emitted_at: dict[Emitter, Vector] = {}

    # Particles

    def burst(
        self, style: str | ParticleStyle, at: Any, direction: Numbers = UP, *, scale: float = 1, **changes: Any
    ) -> None:
        """Throws out particles once, at a point, a node, or each of [N, 3] points. `changes` are a style's fields."""
        styles, direction = styles_of(style, changes), values.direction(direction, "direction")
        scale, at = values.between(0, 1e3)(scale, "scale"), at.world_position if isinstance(at, Node) else at
        points = values.array(at, "at", (None, 3)) if np.ndim(at) == 2 else [values.vector(at, "at")]
        if (count := len(points) * sum(one.count for one in styles)) > MOST_PARTICLES:
            raise ValueError(f"a burst can have {MOST_PARTICLES:,} particles, not {count:,}")
        starts = np.column_stack([points, np.full(len(points), self.time)])
        for one in styles:
            self._system.spawn(one, starts.repeat(one.count, axis=0), direction, scale)
        self._system.tidy(self._shown_time)

    def add_emitter(
        self,
        style: str | ParticleStyle,
        at: Any,
        direction: Numbers = UP,
        *,
        rate: float = 1,
        scale: float = 1,
        offset: Numbers = (0, 0, 0),
        duration: float = math.inf,
        **changes: Any,
    ) -> Emitter:
        """Throws out the style's count of particles in each second, at a point or following a node."""
        styles = styles_of(style, changes)
        return self._add(
            Emitter(styles, at=at, direction=direction, rate=rate, scale=scale, offset=offset, seconds=duration)
        )

    def add_particles(
        self, positions: ArrayLike, colors: ArrayLike = (1, 1, 1), sizes: ArrayLike = 0.1, **options: Any
    ) -> Particles:
        """Particles that you move, by setting their arrays."""
        return self._add(Particles(positions, colors, sizes, **options))

    @property
    def particle_count(self) -> int:
        """Of bursts, emitters and arrays."""
        own = (one for one in self._lasting if isinstance(one, Particles) and not one.is_over(self.time))
        return self._system.count(self.time) + sum(len(one.positions) for one in own)

    # Sprites, lights and marks

    def add_sprite(self, image: Any, at: Any, size: float = 1, **options: Any) -> Sprite:
        """An image that faces the camera, at a point or following a node."""
        return self._add(Sprite(image, at=at, size=size, **options))

    def add_label(self, text: Any, at: Any, size: float = 0.25, **options: Any) -> Label:
        """Words that face the camera. It takes a sprite's options."""
        return self._add(Label(text, at=at, size=size, **options))

    def tracer(
        self,
        start: Numbers,
        end: Numbers,
        color: Numbers = WARM,
        width: float = 0.04,
        seconds: float = 0.1,
        glow: float = 6,
    ) -> None:
        start, end = values.vector(start, "start"), values.vector(end, "end")
        self._add(Tracer(start=start, end=end, color=color, width=width, seconds=seconds, glow=glow))

    def flash(self, at: Any, color: Numbers = WARM, intensity: float = 30, seconds: float = 0.12) -> None:
        """Lights the level for a moment, with no shadows."""
        light = Light(color=color, intensity=intensity)
        light.range = 1 + 1.5 * math.sqrt(light.intensity)  # short, since it passes through walls
        self._add(Flash(at=place(at, "at"), light=light, seconds=seconds))

    def add_decal(
        self,
        image: Any,
        point: Numbers,
        normal: Numbers = UP,
        size: float = 0.25,
        *,
        color: Numbers = (1, 1, 1),
        angle: float | None = None,
        seconds: float = math.inf,
    ) -> Decal:
        """Marks whatever is drawn at a point, and moves with it. With no `angle`, built-in images turn at random."""
        decal = Decal(image=image, color=color, seconds=seconds, born=self.time)
        centre, axes = np.array(values.vector(point, "point")), np.array(axes_round(values.direction(normal, "normal")))
        if angle is None:
            angle = self._system.random.uniform(0, 360) if isinstance(image, str) and image in IMAGES else 0
        turn = math.radians(values.between(-1e30)(angle, "angle"))
        axes[:2] = np.array([(math.cos(turn), math.sin(turn)), (-math.sin(turn), math.cos(turn))]) @ axes[:2]
        halves = np.array([aspect_of(decal.image) / 2, 0.5, DECAL_DEPTH]) * values.between(1e-4, LARGEST)(size, "size")
        decal.patches = self._surfaces.patches(self._scene, centre, axes, halves)
        self._decals = [*self._decals[1 - MOST_DECALS :], decal]
        return decal

    def shake(self, strength: float = 0.5, seconds: float = 0.4) -> None:
        """Shakes the picture, and not the aim. A shot is about 0.15, and an explosion 1."""
        strength = values.between(0, LARGEST)(strength, "strength")
        self._shakes.append((strength, self.time, values.between(1e-3, LARGEST)(seconds, "seconds")))

    # Time. An `App` calls these.

    def update(self, dt: float) -> None:
        """Lets so many seconds go by."""
        before, self._last_step = self.time, values.between(0, LARGEST)(dt, "dt")
        self._shown_time = self.time = before + dt
        if self._lasting or self._decals or self._shakes:
            # What ended in this step stays for the frames that fall within it.
            self._lasting = [one for one in self._lasting if not one.is_over(before)]
            self._decals = [one for one in self._decals if one.seconds == math.inf or not one.is_over(before)]
            self._shakes = [shake for shake in self._shakes if before < shake[1] + shake[2]]
            emitters = [one for one in self._lasting if isinstance(one, Emitter) and one.shows(before)]
            self._emitted_at = {emitter: self._emit(emitter, before) for emitter in emitters}
            self._system.tidy(before)

    def pose(self, alpha: float = 1.0) -> None:
        """Shows them as they were at a share of the last step."""
        self._shown_time = self.time - (1 - values.fraction(alpha, "alpha")) * self._last_step

    def shaken(self, camera: AnyCamera, scale: float = 1.0) -> AnyCamera:
        if not (self._shakes and scale):
            return camera
        now = self._shown_time
        left = [strength * min(max(1 - (now - start) / span, 0), 1) ** 2 for strength, start, span in self._shakes]
        size = math.radians(SHAKE_DEGREES) * min(math.hypot(*left), STRONGEST_SHAKE) * scale
        turns = 2 * math.pi * now
        angles = (size * (0.65 * math.sin(slow * turns) + 0.35 * math.sin(fast * turns)) for slow, fast in SHAKE_HERTZ)
        rotation = transforms.quat_multiply(camera.rotation, transforms.quat_from_euler(*angles))
        return replace(camera, rotation=rotation)

    # For a renderer

    def quads(self, eye: Array) -> list[Quads]:
        now = self._shown_time
        found = list(self._system.in_flight(now, eye))
        for one in self._lasting:
            if isinstance(one, Sprite | Label | Tracer | Particles) and self._shows(one):
                found.append(one.quads_at(now, eye))
        return found

    def lights(self) -> list[tuple[Light, Array]]:
        return [one.shining(self._shown_time) for one in self._lasting if isinstance(one, Flash) and self._shows(one)]

    def decal_scene(self) -> SceneGraph | None:
        if not self._decals:
            return None
        self._decal_layer.follow(self._decals, self._scene, self._shown_time)
        return self._decal_layer.scene

    def _shows(self, effect: Lasting) -> bool:
        if isinstance(effect, Placed):
            return effect.shows(self._shown_time)
        return getattr(effect, "visible", True) and not effect.is_over(self._shown_time)

    def _add(self, effect: L) -> L:
        effect.born = self.time
        self._lasting.append(effect)
        return effect

    def _emit(self, emitter: Emitter, before: float) -> Vector:
        """Spreads the births over the step, and along the way that the emitter came."""
        here = emitter.position
        start, end = (*self._emitted_at.get(emitter, here), before), (*here, self.time)
        until = min(self.time, emitter.born + emitter.seconds)
        for style in emitter.styles:
            rate, since = style.count * emitter.rate, max(before, self.time - style.seconds)
            first, last = math.ceil((since - emitter.born) * rate), math.ceil((until - emitter.born) * rate)
            if (first := max(first, last - MOST_PARTICLES)) < last:
                share = (first / rate + emitter.born - before) / self._last_step
                step = [(b - a) / (rate * self._last_step) for a, b in zip(start, end, strict=True)]
                starts = [transforms.lerp(start, end, share)]
                starts = starts if first + 1 == last else np.arange(last - first)[:, None] * step + starts
                self._system.spawn(style, starts, values.vector(emitter.direction, "direction"), emitter.scale)
        return here
