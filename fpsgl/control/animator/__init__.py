"""A rigged character that follows a player.

`Avatar` is the way in. At load, `names` matches clips to roles and `repertoire` bakes them on the `rig`, measuring
walks and runs with `footwork`. Each frame, `animator` blends the baked `poses`.
"""

from fpsgl.control.animator.avatar import Avatar

__all__ = ["Avatar"]
