"""Skeletal animation.

An `Animator` plays any model's clips as actions, in layers that the core blends. An `AnimatedCharacter` plays them over
its `Locomotion`, and then corrects the pose by IK: `foot_ik`, `holds` and `look_at`. All copies of a model share one
`AnimationSet`: `clip_names` and `clip_classifier` give the clips their roles, `humanoid` and `retargeting` fill the
roles that are left, and `baker` bakes them into blend spaces.
"""

from fpsgl.animation.action import Action
from fpsgl.animation.animator import Animator
from fpsgl.animation.character import AnimatedCharacter, animate_all
from fpsgl.animation.clip_files import built_in_model
from fpsgl.animation.locomotion import LocomotionParameters

__all__ = ["Action", "AnimatedCharacter", "Animator", "LocomotionParameters", "animate_all", "built_in_model"]
