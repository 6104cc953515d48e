"""Skeletal animation of characters, driven by plain parameters.

`AnimatedCharacter` is one copy of a model, and its `Locomotion` blends a pose for each frame. All copies share one
`AnimationSet`: `clip_names` and `clip_classifier` give the clips their roles, and `baker` bakes them into blend spaces.
"""

from fpsgl.animation.character import AnimatedCharacter
from fpsgl.animation.locomotion import LocomotionParameters

__all__ = ["AnimatedCharacter", "LocomotionParameters"]
