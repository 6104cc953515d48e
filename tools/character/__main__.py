"""Assembles the skeleton, body and clips into assets/character.glb."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tools.character import body
from tools.character.actions import ACTIONS
from tools.character.combat import COMBAT
from tools.character.cycles import CYCLES
from tools.character.skeleton import BONES, GRIP, SIDES, Pose, offset, solve
from tools.character.traversal import TRAVERSAL
from tools.glb import Channel, Glb

OUTPUT = Path(__file__).parents[2] / "assets" / "character.glb"
CYCLE_KEYS, ACTION_KEYS = 65, 33  # a sprinting foot is down for only a fifth of its cycle, which needs close keys


def build() -> bytes:
    glb = Glb()
    nodes: dict[str, int] = {}
    for bone, (parent, _) in BONES.items():
        nodes[bone] = glb.node(bone, nodes[parent] if parent else None, translation=offset(bone))
    for side in SIDES:  # a blade runs along its +Y, and a barrel along its +Z
        glb.node(f"Grip.{side}", nodes[f"Hand.{side}"], translation=GRIP, rotation=(0.5**0.5, 0, 0, 0.5**0.5))
    inverse_binds = np.tile(np.eye(4), (len(BONES), 1, 1))
    inverse_binds[:, :3, 3] -= [place for _, place in BONES.values()]
    mesh = glb.mesh("Hiker", [body.primitive(glb.material("Hiker", roughness=0.85))])
    glb.node("Hiker", mesh=mesh, skin=glb.skin(list(nodes.values()), inverse_binds))
    for name, (seconds, pose_at) in ACTIONS.items():
        glb.animation(name, _channels(nodes, seconds, pose_at, ACTION_KEYS))
    for name, cycle in CYCLES.items():
        glb.animation(name, _channels(nodes, cycle.seconds, cycle.pose, CYCLE_KEYS))
    for name, (seconds, pose_at) in (TRAVERSAL | COMBAT).items():
        glb.animation(name, _channels(nodes, seconds, pose_at, ACTION_KEYS))
    return glb.to_bytes()


def _channels(nodes: dict[str, int], seconds: float, pose_at: Callable[[float], Pose], keys: int) -> list[Channel]:
    shares = np.linspace(0, 1, keys)
    poses = [pose_at(share) for share in shares]
    rotations = [solve(pose) for pose in poses]
    channels = [Channel(nodes["Hips"], "translation", shares * seconds, np.array([pose.position for pose in poses]))]
    for bone, node in nodes.items():
        channels.append(Channel(node, "rotation", shares * seconds, np.array([each[bone] for each in rotations])))
    return channels


if __name__ == "__main__":
    OUTPUT.write_bytes(build())
