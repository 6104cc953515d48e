"""Materials as the shaders take them, and a scene's table of them."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from fpsgl.render.device import Unit
from fpsgl.render.programs import INLINE_SOURCE, Program, ShaderError
from fpsgl.render.textures import OPAQUE_ALPHA, Textures
from fpsgl.scene import Material, Shader, Texture
from fpsgl.scene.color import srgb_to_linear
from fpsgl.scene.material import MAPS, uv_transform

MATTE_ROUGHNESS = 0.7
CLEAR_ROUGHNESS = 0.1  # up to which a pane blurs nothing, as in shaders/mesh.frag.glsl
USUAL_IOR = 1.5
SECOND_UVS, MIRROR_U, MIRROR_V, TRANSFORMED = 1, 2, 4, 8  # as in shaders/mesh.frag.glsl
_COLOR_MAPS = ("color_map", "emissive_map")
_MAP_UNITS = (*range(Unit.shadow_map), *range(Unit.layer_maps, Unit.end))
_NUMBER_TYPES = {"f": "f4", "i": "i4", "I": "u4", "d": "f8"}


class GpuMaterial(NamedTuple):
    """All of a material but its colour. Copies of a mesh in equal ones are drawn in one call."""

    defines: tuple[str, ...]
    uniforms: tuple[tuple[str, Any], ...]
    maps: tuple[Texture | None, ...]
    blended: bool
    may_be_opaque: bool  # in places, though it is blended
    double_sided: bool
    matte: bool
    grid: bool | None
    self_lit: bool
    blurs: bool  # what is seen through it
    shader: Shader | None
    own_uniforms: dict[str, Any] | None  # the material's own dictionary, which may change at any time

    @staticmethod
    def of(material: Material) -> "GpuMaterial":
        mode = material.alpha_mode or ("blend" if material.alpha < 1 else "opaque")
        lit = not material.unlit
        transmits, coated = lit and material.transmission > 0 and mode != "add", lit and material.clearcoat > 0
        used = [True, *[lit] * 4, *[transmits] * 2, *[coated] * 3]
        maps = tuple(getattr(material, name) if is_used else None for name, is_used in zip(MAPS, used, strict=True))
        defines = [f"{name.upper()} {_flags(texture)}" for name, texture in zip(MAPS, maps, strict=True) if texture]
        switches = {"UNLIT": material.unlit, "DOUBLE_SIDED": material.double_sided, "CLEARCOAT": coated}
        switches |= {"MASK": mode == "mask", "BLEND": mode == "blend", "ADDS_LIGHT": mode == "add"}
        switches["OWN_IOR"] = material.ior != USUAL_IOR
        bends = material.thickness > 0 or material.roughness > CLEAR_ROUGHNESS
        is_tinted = len(set(material.color)) > 1 or material.color_map is not None
        switches |= {"TRANSMITS": transmits, "REFRACTS": transmits and bool(bends or is_tinted or material.shader)}
        glows = any(material.emissive)
        emissive = srgb_to_linear(material.emissive) * material.emissive_strength if glows else (0.0, 0.0, 0.0)
        uniforms = {
            "u_factors": (material.alpha, material.metallic, material.roughness, material.alpha_cutoff),
            "u_strengths": (
                material.normal_scale,
                material.occlusion_strength,
                material.clearcoat_normal_scale,
                material.ior,
            ),
            "u_layer_factors": (
                material.transmission,
                material.thickness,
                material.clearcoat,
                material.clearcoat_roughness,
            ),
            "u_glass_absorption": _absorption(material) if transmits else (),
            "u_point_size": material.point_size,
            "u_emissive": tuple(emissive),
            "u_uv_transforms": np.array([uv_transform(one) for one in maps], "f4").tobytes() if any(maps) else b"",
        }
        rough = material.roughness >= MATTE_ROUGHNESS and not material.metallic
        return GpuMaterial(
            defines=(*defines, *(name for name, is_on in switches.items() if is_on)),
            uniforms=tuple((name, value) for name, value in uniforms.items() if value),
            maps=maps,
            blended=mode in ("blend", "add") or transmits,
            may_be_opaque=mode == "blend"
            and not transmits
            and (material.alpha >= OPAQUE_ALPHA or material.shader is not None),
            double_sided=material.double_sided,
            matte=rough and not (material.metallic_roughness_map or material.shader or transmits or coated),
            grid=material.grid,
            self_lit=material.unlit or glows,
            blurs=transmits and material.roughness > CLEAR_ROUGHNESS,
            shader=material.shader,
            own_uniforms=material.uniforms if material.shader else None,
        )

    @property
    def form(self) -> "GpuMaterial":
        """Without the numbers, which can change with no new program."""
        return self._replace(uniforms=(), own_uniforms=None)

    def without_blending(self) -> "GpuMaterial":
        defines = tuple(define for define in self.defines if define != "BLEND")
        return self._replace(defines=defines, blended=False, may_be_opaque=False)

    @property
    def is_plain(self) -> bool:
        """Whether a G-buffer holds all that lighting it takes."""
        return not (self.shader or {"UNLIT", "CLEARCOAT", "OWN_IOR"} & {*self.defines})

    @property
    def has_holes(self) -> bool:
        """Whether more than the mesh decides what it covers."""
        return self.blended or "MASK" in self.defines or self.shader is not None


class MaterialInputs:
    """Those of a material's numbers and maps that one program reads. A shadow's program often reads none."""

    def __init__(self, material: GpuMaterial, program: Program, is_blending: bool, late_decode: bool) -> None:
        self._material, self._program, self._late_decode = material, program, late_decode
        uniforms = *material.uniforms, ("u_is_blending", is_blending)
        self._uniforms = [(name, value) for name, value in uniforms if name in program.uniforms]
        self._maps: list[tuple[Texture, int, bool]] = []
        for name, unit, texture in zip(MAPS, _MAP_UNITS, material.maps, strict=True):
            if texture is not None and name in program.uniforms:
                program.set(name, unit)
                self._maps.append((texture, unit, name in _COLOR_MAPS))

    def apply(self, textures: Textures) -> None:
        material, program = self._material, self._program
        for name, value in self._uniforms:
            program.set(name, value)
        for texture, unit, is_color in self._maps:
            textures.bind(texture, unit, is_color, self._late_decode)
        if material.shader is not None and material.own_uniforms is not None:
            apply_uniforms(material.shader, material.own_uniforms, program, textures)


def _absorption(material: Material) -> tuple[float, ...]:
    """The coefficients of Beer's law."""
    return tuple(-np.log(srgb_to_linear(material.attenuation_color).clip(1e-6)) / material.attenuation_distance)


def apply_uniforms(shader: Shader, values: dict[str, Any], program: Program, textures: Textures) -> None:
    # Materials that share a shader share its program, so what one set must not linger for the next.
    for name in program.defaults.keys() - values.keys():
        program.set(name, program.defaults[name])
    units = iter(range(Unit.custom, Unit.custom_end))
    for name, value in values.items():
        uniform: Any = program.uniforms.get(name)
        if uniform is None:
            continue
        if name not in program.defaults:
            program.defaults[name] = uniform.read()
        try:
            if isinstance(value, Texture):
                if (unit := next(units, None)) is None:
                    raise ValueError(f"a shader can have at most {Unit.custom_end - Unit.custom} textures of its own")
                textures.bind(value, unit, is_color=not name.endswith("_data"))
                value = unit
            program.set(name, _packed(value, uniform))
        except (TypeError, ValueError) as error:
            raise ShaderError(f"{shader.path or INLINE_SOURCE}: uniform {name}: {error}") from None


def _packed(value: Any, uniform: Any) -> bytes:
    numbers, wanted = np.asarray(value, _NUMBER_TYPES[uniform.fmt[-1]]), uniform.dimension * uniform.array_length
    # The compiler may have dropped the tail of an array, so a list of whole elements may be longer.
    is_list = numbers.ndim > 0 and numbers.size == len(numbers) * uniform.dimension
    if value is None or numbers.size < wanted or (numbers.size > wanted and not is_list):
        raise ValueError(f"it takes {wanted} numbers, not {value!r}")
    return numbers.tobytes()


def _flags(texture: Texture) -> int:
    return (
        SECOND_UVS * texture.uv_set
        + MIRROR_U * (texture.wrap[0] == "mirror")
        + MIRROR_V * (texture.wrap[1] == "mirror")
        + TRANSFORMED * (not np.array_equal(uv_transform(texture), uv_transform(None)))
    )


class MaterialTable:
    """Materials that differ only in colour share a group, and are drawn together.

    One whose other numbers change leaves for a group of its own, so that animating them regroups nothing again.
    """

    def __init__(self) -> None:
        self.gpu_materials: dict[Material, GpuMaterial] = {}
        self.groups: dict[Material, object] = {}
        self.slots: dict[Material, int] = {}  # rows of `colors`
        self.colors = np.zeros((0, 3))  # linear
        self._revisions: dict[Material, int] = {}
        self.materials: dict[int, Material] = {}  # by slot
        self._free: list[int] = []

    def add(self, materials: Iterable[Material]) -> None:
        new = [material for material in dict.fromkeys(materials) if material not in self.slots]
        if len(new) > len(self._free):
            self._free += range(len(self.colors), 2 * len(self.colors) + len(new))
            self.colors = np.pad(self.colors, ((0, len(self.colors) + len(new)), (0, 0)))
        for material in new:
            gpu = self.gpu_materials[material] = GpuMaterial.of(material)
            self.groups[material] = (material, gpu.form) if gpu.shader else gpu
            self.slots[material] = slot = self._free.pop()
            self.materials[slot], self._revisions[material] = material, material.revision
        self._set_colors(new)

    def drop(self, slots: list[int]) -> None:
        for material in map(self.materials.pop, slots):
            del self.gpu_materials[material], self.groups[material], self.slots[material], self._revisions[material]
        self._free += slots

    def material_at(self, slot: int) -> GpuMaterial:
        return self.gpu_materials[self.materials[slot]]

    def refresh(self) -> tuple[list[Material], list[int]]:
        """The materials that changed, and the slots of those that changed their group."""
        if list(map(attrgetter("revision"), self._revisions)) == list(self._revisions.values()):
            return [], []
        changed = [material for material, revision in self._revisions.items() if material.revision != revision]
        regrouped = []
        for material in changed:
            old, new = self.gpu_materials[material], GpuMaterial.of(material)
            self.gpu_materials[material], self._revisions[material] = new, material.revision
            if (new.form, new.uniforms) != (old.form, old.uniforms) and self.groups[material] != (material, new.form):
                regrouped.append(self.slots[material])
                self.groups[material] = material, new.form
        self._set_colors(changed)
        return changed, regrouped

    def _set_colors(self, materials: list[Material]) -> None:
        colors = np.reshape([material.color for material in materials], (-1, 3))
        self.colors[[self.slots[material] for material in materials]] = srgb_to_linear(colors)
