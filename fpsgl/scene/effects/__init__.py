"""Particles, sprites, decals and camera shake, as plain data with no GL. Each scene has its own, as `scene.effects`."""

from fpsgl.scene.effects.decals import Decal
from fpsgl.scene.effects.effects import Effects
from fpsgl.scene.effects.particles import Emitter
from fpsgl.scene.effects.sprites import Label, Particles, Sprite
from fpsgl.scene.effects.styles import STYLES, ParticleStyle

__all__ = ["STYLES", "Decal", "Effects", "Emitter", "Label", "ParticleStyle", "Particles", "Sprite"]
