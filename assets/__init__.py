"""Presets, the playground, the character and sounds, installed as fpsgl.assets."""
