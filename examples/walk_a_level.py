"""Walk a level: python walk_a_level.py castle.glb

With no file, it opens the built-in playground.
"""

import sys

import fpsgl
from fpsgl.app import play

# `play("castle.glb")` is all that it takes. This one also gives the player a higher jump and a wider view.
settings = fpsgl.load_settings("default").replace({"gaits.standing.jump_speed": 9.0, "camera.fov": 75})
play(sys.argv[1] if len(sys.argv) > 1 else None, settings=settings)
