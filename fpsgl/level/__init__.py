"""A scene made walkable: colliders, a spawn, and platforms and props tied to their nodes."""

from fpsgl.level.level import Level, load_level
from fpsgl.level.playback import ClipPlayback

__all__ = ["ClipPlayback", "Level", "load_level"]
