"""Navigation meshes, and agents that find their own way over them."""

from fpsgl._core import NavMesh
from fpsgl.navigation.agent import Agent, Agents

__all__ = ["Agent", "Agents", "NavMesh"]
