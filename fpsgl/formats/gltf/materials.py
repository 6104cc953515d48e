"""glTF's materials and textures."""

import math
from typing import Any

from fpsgl.formats.gltf import schema
from fpsgl.formats.gltf.container import Container, describe
from fpsgl.formats.images import EncodedImage, read_image
from fpsgl.formats.limits import READ_BYTES
from fpsgl.scene import Material, Texture
from fpsgl.scene.color import linear_to_srgb
from fpsgl.scene.material import Filter, Wrap
from fpsgl.scene.transforms import saturate

NEAREST = 9728
WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
MIN_FILTERS: dict[int, tuple[Filter, Filter | None]] = {  # within a mipmap, and between them
    9728: ("nearest", None),
    9729: ("linear", None),
    9984: ("nearest", "nearest"),
    9985: ("linear", "nearest"),
    9986: ("nearest", "linear"),
}
HIGHEST_IOR = 1000.0  # stands for infinity, which KHR_materials_ior writes as 0


class MaterialReader:
    def __init__(self, container: Container) -> None:
        self._container, self._document = container, container.document
        self._materials: dict[int | None, tuple[Material, list[int]]] = {None: (Material(), [0, 1])}
        self._images: dict[object, EncodedImage | None] = {}

    def __getitem__(self, index: int | None) -> tuple[Material, list[int]]:
        """A material, and the two TEXCOORD sets that its meshes should carry."""
        if index is not None and index not in self._materials:
            self._materials[index] = self._read(self._container.item(self._document.materials, index, "material"))
        return self._materials[index]

    def _read(self, given: schema.Material) -> tuple[Material, list[int]]:
        glossy = given.extensions.specular_glossiness
        pbr = _as_metallic_roughness(glossy) if glossy else given.pbr_metallic_roughness
        glass, volume, coat = given.extensions.transmission, given.extensions.volume, given.extensions.clearcoat
        maps = {
            "color_map": pbr.base_color_texture,
            "normal_map": given.normal_texture,
            "emissive_map": given.emissive_texture,
            "occlusion_map": given.occlusion_texture,
            "metallic_roughness_map": pbr.metallic_roughness_texture,
            "transmission_map": glass.transmission_texture,
            "thickness_map": volume.thickness_texture,
            "clearcoat_map": coat.clearcoat_texture,
            "clearcoat_roughness_map": coat.clearcoat_roughness_texture,
            "clearcoat_normal_map": coat.clearcoat_normal_texture,
        }
        used = {name: info for name, info in maps.items() if info and info.index >= 0}
        uv_sets = list(dict.fromkeys(map(_uv_set, used.values())))
        uv_sets = [*uv_sets, 0][:2] if max(uv_sets, default=0) > 1 else [0, 1]
        textures: dict[str, Any] = {name: self._texture(info, uv_sets, name) for name, info in used.items()}
        lost = {name for name, texture in textures.items() if texture is None}
        glow = max(*given.emissive_factor, 1)
        extras = schema.table(given.extras)
        glows = [0 if "emissive_map" in lost else part / glow for part in given.emissive_factor]
        color, emissive, inside = linear_to_srgb([pbr.base_color_factor[:3], glows, volume.attenuation_color]).tolist()
        material = Material(
            color,
            alpha=saturate(pbr.base_color_factor[3]),
            # Factors that go with a map are mostly 1, and alone they would make all of it metal, or all of it glow.
            metallic=0 if "metallic_roughness_map" in lost else saturate(pbr.metallic_factor),
            roughness=saturate(pbr.roughness_factor),
            emissive=emissive,
            emissive_strength=min(max(given.extensions.emission.emissive_strength * glow, 0), 1e30),
            unlit=given.extensions.unlit is not None,
            alpha_mode="mask" if given.alpha_mode == "MASK" else "blend" if given.alpha_mode == "BLEND" else "opaque",
            alpha_cutoff=max(given.alpha_cutoff, 0),
            double_sided=given.double_sided,
            normal_scale=given.normal_texture.scale if given.normal_texture else 1,
            occlusion_strength=saturate(given.occlusion_texture.strength) if given.occlusion_texture else 1,
            transmission=0 if "transmission_map" in lost else saturate(glass.transmission_factor),
            ior=min(max(given.extensions.ior.ior or HIGHEST_IOR, 1), HIGHEST_IOR),
            thickness=max(volume.thickness_factor, 0),
            attenuation_color=inside,
            attenuation_distance=max(volume.attenuation_distance or math.inf, 1e-9),
            clearcoat=saturate(coat.clearcoat_factor),
            clearcoat_roughness=saturate(coat.clearcoat_roughness_factor),
            clearcoat_normal_scale=coat.clearcoat_normal_texture.scale if coat.clearcoat_normal_texture else 1,
            grid=bool(extras["grid"]) if "grid" in extras else None,
            name=str(given.name),
            extras=extras,
            **textures,
        )
        return material, uv_sets

    def _texture(self, info: schema.TextureInfo, uv_sets: list[int], role: str) -> Texture | None:
        texture = self._container.item(self._document.textures, info.index, "texture")
        others = texture.extensions
        choices = (others.webp, texture, others.avif, others.dds, others.basisu)
        sources = (choice.source for choice in choices if choice and choice.source is not None)
        image = next(filter(None, (self._image(index, role.endswith("normal_map")) for index in sources)), None)
        if image is None or _uv_set(info) not in uv_sets:
            return None
        sampler = schema.Sampler()
        if texture.sampler is not None:
            sampler = self._container.item(self._document.samplers, texture.sampler, "sampler")
        min_filter, mipmaps = MIN_FILTERS.get(sampler.min_filter, ("linear", "linear"))
        transform = info.extensions.transform
        return Texture(
            image,
            wrap=(WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")),
            mag_filter="nearest" if sampler.mag_filter == NEAREST else "linear",
            min_filter=min_filter,
            mipmaps=mipmaps,
            uv_set=uv_sets.index(_uv_set(info)),
            offset=transform.offset,
            rotation=math.degrees(transform.rotation),
            scale=transform.scale,
        )

    def _image(self, index: int, normals: bool) -> EncodedImage | None:
        container = self._container
        image = container.item(self._document.images, index, "image")
        key = image.uri if image.buffer_view is None else image.buffer_view

        def fetch() -> bytes:
            if not isinstance(key, int):
                return container.fetch(key or "")
            container.context.spend(READ_BYTES, len(container.view(key)))
            return bytes(container.view(key))

        if key not in self._images:
            self._images[key] = read_image(container.context, describe("image", index, image.uri), fetch, normals)
        return self._images[key]


def _as_metallic_roughness(glossy: schema.SpecularGlossiness) -> schema.MetallicRoughness:
    """The nearest match that needs no new images."""
    mapped = glossy.specular_glossiness_texture is not None
    metal = not mapped and max(glossy.diffuse_factor[:3]) < 0.1 < max(glossy.specular_factor) - 0.3
    return schema.MetallicRoughness(
        base_color_factor=(*glossy.specular_factor, glossy.diffuse_factor[3]) if metal else glossy.diffuse_factor,
        base_color_texture=glossy.diffuse_texture,
        metallic_factor=float(metal),
        roughness_factor=1 - glossy.glossiness_factor * (0.4 if mapped else 1),
    )


def _uv_set(info: schema.TextureInfo) -> int:
    override = info.extensions.transform.tex_coord
    return max(info.tex_coord, 0) if override is None else override
