"""GLSL sources, installed as fpsgl.shaders."""
