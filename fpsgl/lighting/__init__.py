"""Baked global illumination: a scene and rays in, light probes on the scene out. No GL."""

from fpsgl.lighting.background import BackgroundBake
from fpsgl.lighting.baker import bake_lighting

__all__ = ["BackgroundBake", "bake_lighting"]
