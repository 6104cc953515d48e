"""glTF's animations, as clips."""

import re

from fpsgl.formats.context import LoadContext
from fpsgl.formats.gltf import schema
from fpsgl.formats.gltf.accessors import Accessors
from fpsgl.formats.gltf.container import Container
from fpsgl.formats.limits import KEY_NUMBERS
from fpsgl.scene import Channel, Clip, Node
from fpsgl.scene.animation import Interpolation, Target

TARGETS: dict[str, tuple[Target, str]] = {
    "translation": ("position", "VEC3"),
    "rotation": ("rotation", "VEC4"),
    "scale": ("scale", "VEC3"),
    "weights": ("morph_weights", "SCALAR"),
}
INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
NODE_POINTER = re.compile(r"/nodes/([0-9]{1,9})/(\w+)")


def read_clips(container: Container, accessors: Accessors, nodes: dict[int, Node]) -> list[Clip]:
    clips = []
    for number, animation in enumerate(container.document.animations):
        channels = []
        for channel in animation.channels:
            pointer = channel.target.extensions.pointer
            match = NODE_POINTER.fullmatch(pointer.pointer) if pointer else None
            index, path = (int(match[1]), match[2]) if match else (channel.target.node, channel.target.path)
            if index is None or path not in TARGETS:
                continue
            container.item(container.document.nodes, index, "node")
            sampler = container.item(animation.samplers, channel.sampler, "animation sampler")
            if index in nodes and accessors[sampler.input].count:
                channels.append(_channel(container.context, accessors, sampler, nodes[index], path))
        clips.append(Clip(str(animation.name) or f"animation {number}", channels, schema.table(animation.extras)))
    return clips


def _channel(
    context: LoadContext, accessors: Accessors, sampler: schema.AnimationSampler, node: Node, path: str
) -> Channel:
    target, kind = TARGETS[path]
    accessors.require_data(sampler.input)
    times = accessors.finite(sampler.input, "key times", "SCALAR")[:, 0]
    values = accessors.finite(sampler.output, f"{path} keys", kind)
    context.spend(KEY_NUMBERS, times.size + values.size)
    shape = (len(times), 3) if sampler.interpolation == "CUBICSPLINE" else (len(times),)
    with context.blaming(f"the keys in accessors {sampler.input} and {sampler.output} are wrong"):
        return Channel(node, target, times, values.reshape(*shape, -1), INTERPOLATIONS[sampler.interpolation])
