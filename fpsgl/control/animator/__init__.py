"""A rigged character that follows a player.

`Avatar` is the way in. At load, `names` matches clips to roles, `figure` scales and turns the `rig` and finds its
`legs`, `footwork` measures its steps, and `repertoire` bakes a `stance` for each height. Each frame, `animator` blends
the baked `poses`.
"""

from fpsgl.control.animator.avatar import Avatar

__all__ = ["Avatar"]
