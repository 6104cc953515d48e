"""The parts of glTF's JSON that we read. msgspec checks a file against them, and says where it departs."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, field

from fpsgl.formats.limits import MAGNITUDE

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]
Number: TypeAlias = Annotated[float, Meta(ge=-MAGNITUDE, le=MAGNITUDE)]
Vec2: TypeAlias = tuple[Number, Number]
Vec3: TypeAlias = tuple[Number, Number, Number]
Vec4: TypeAlias = tuple[Number, Number, Number, Number]
Name: TypeAlias = str | int


class Struct(msgspec.Struct, rename="camel"):
    pass


def extension(name: str) -> Any:
    return field(default=None, name=name)


def table(extras: Any) -> dict[str, Any]:
    """Extras may be any JSON, but only an object has named properties."""
    return extras if isinstance(extras, dict) else {}


class Meshopt(Struct):
    buffer: Count
    byte_length: Count
    byte_stride: Count
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Count = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class Draco(Struct):
    buffer_view: Count
    attributes: dict[str, Count]


class ImageChoice(Struct):
    source: Count | None = None


class TextureTransform(Struct):
    offset: Vec2 = (0, 0)
    rotation: Number = 0
    scale: Vec2 = (1, 1)
    tex_coord: Count | None = None


class TextureInfoExtensions(Struct):
    transform: TextureTransform = field(default_factory=TextureTransform, name="KHR_texture_transform")


class TextureInfo(Struct):
    index: int  # some exporters write -1 for none
    tex_coord: int = 0
    scale: Number = 1
    strength: Number = 1
    extensions: TextureInfoExtensions = field(default_factory=TextureInfoExtensions)


class SpecularGlossiness(Struct):
    diffuse_factor: Vec4 = (1, 1, 1, 1)
    diffuse_texture: TextureInfo | None = None
    specular_factor: Vec3 = (1, 1, 1)
    glossiness_factor: Number = 1
    specular_glossiness_texture: TextureInfo | None = None


class EmissiveStrength(Struct):
    emissive_strength: Number = 1


class Transmission(Struct):
    transmission_factor: Number = 0
    transmission_texture: TextureInfo | None = None


class Volume(Struct):
    thickness_factor: Number = 0
    thickness_texture: TextureInfo | None = None
    attenuation_color: Vec3 = (1, 1, 1)
    attenuation_distance: Number | None = None


class Ior(Struct):
    ior: Number = 1.5


class Clearcoat(Struct):
    clearcoat_factor: Number = 0
    clearcoat_texture: TextureInfo | None = None
    clearcoat_roughness_factor: Number = 0
    clearcoat_roughness_texture: TextureInfo | None = None
    clearcoat_normal_texture: TextureInfo | None = None


class LightChoice(Struct):
    light: Count


class Instancing(Struct):
    attributes: dict[str, Count] = {}


class Visibility(Struct):
    visible: bool = True


class Pointer(Struct):
    pointer: str


class Extensions(Struct):
    """Of everything but the document and a texture's use."""

    meshopt: Meshopt | None = extension("EXT_meshopt_compression")
    khronos_meshopt: Meshopt | None = extension("KHR_meshopt_compression")
    draco: Draco | None = extension("KHR_draco_mesh_compression")
    webp: ImageChoice | None = extension("EXT_texture_webp")
    avif: ImageChoice | None = extension("EXT_texture_avif")
    dds: ImageChoice | None = extension("MSFT_texture_dds")
    basisu: ImageChoice | None = extension("KHR_texture_basisu")
    unlit: dict[str, Any] | None = extension("KHR_materials_unlit")
    specular_glossiness: SpecularGlossiness | None = extension("KHR_materials_pbrSpecularGlossiness")
    emission: EmissiveStrength = field(default_factory=EmissiveStrength, name="KHR_materials_emissive_strength")
    transmission: Transmission = field(default_factory=Transmission, name="KHR_materials_transmission")
    volume: Volume = field(default_factory=Volume, name="KHR_materials_volume")
    ior: Ior = field(default_factory=Ior, name="KHR_materials_ior")
    clearcoat: Clearcoat = field(default_factory=Clearcoat, name="KHR_materials_clearcoat")
    light: LightChoice | None = extension("KHR_lights_punctual")
    instancing: Instancing | None = extension("EXT_mesh_gpu_instancing")
    visibility: Visibility | None = extension("KHR_node_visibility")
    pointer: Pointer | None = extension("KHR_animation_pointer")


class Extensible(Struct, kw_only=True):
    extensions: Extensions = field(default_factory=Extensions)


class Asset(Struct):
    version: str | float = "2.0"
    generator: Any = ""


class Buffer(Struct):
    byte_length: Count
    uri: str | None = None


class BufferView(Extensible):
    buffer: Count
    byte_length: Count
    byte_offset: Count = 0
    byte_stride: Count = 0


class SparseValues(Struct):
    buffer_view: Count
    byte_offset: Count = 0


class SparseIndices(SparseValues, kw_only=True):
    component_type: Literal[5121, 5123, 5125]


class Sparse(Struct):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Struct):
    component_type: Literal[5120, 5121, 5122, 5123, 5124, 5125, 5126]
    count: Count
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Count | None = None
    byte_offset: Count = 0
    normalized: bool = False
    sparse: Sparse | None = None


class MorphTarget(Struct, rename="upper"):
    position: int = -1  # VRM 0 exporters write -1 for none
    normal: int = -1


class Primitive(Extensible):
    attributes: dict[str, Count]
    indices: Count | None = None
    material: Count | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: list[MorphTarget] = []


class Mesh(Struct):
    extras: Any = None
    primitives: list[Primitive] = []
    weights: list[Number] = []
    name: Name = ""


class Image(Struct):
    uri: str | None = None
    buffer_view: Count | None = None


class Sampler(Struct):
    mag_filter: int = 9729
    min_filter: int = 9987
    wrap_s: int = 10497
    wrap_t: int = 10497


class Texture(Extensible):
    source: Count | None = None
    sampler: Count | None = None


class MetallicRoughness(Struct):
    base_color_factor: Vec4 = (1, 1, 1, 1)
    base_color_texture: TextureInfo | None = None
    metallic_factor: Number = 1
    roughness_factor: Number = 1
    metallic_roughness_texture: TextureInfo | None = None


class Material(Extensible):
    name: Name = ""
    pbr_metallic_roughness: MetallicRoughness = field(default_factory=MetallicRoughness)
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Vec3 = (0, 0, 0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    extras: Any = None


class Spot(Struct):
    inner_cone_angle: Number = 0
    outer_cone_angle: Number = 0.7853981633974483


class Light(Struct):
    type: str
    color: Vec3 = (1, 1, 1)
    intensity: Number = 1
    range: Number = 0
    spot: Spot = field(default_factory=Spot)


class Lights(Struct):
    lights: list[Light] = []


class Node(Extensible):
    name: Name = ""
    children: list[Count] = []
    mesh: Count | None = None
    skin: Count | None = None
    matrix: Annotated[list[Number], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    weights: list[Number] = []
    extras: Any = None


class Skin(Struct):
    joints: Annotated[list[Count], Meta(min_length=1)]
    inverse_bind_matrices: Count | None = None


class Target(Extensible):
    path: str
    node: Count | None = None


class Channel(Struct):
    sampler: Count
    target: Target


class AnimationSampler(Struct):
    input: Count
    output: Count
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Struct):
    channels: list[Channel] = []
    samplers: list[AnimationSampler] = []
    name: Name = ""
    extras: Any = None


class Scene(Struct):
    extras: Any = None
    nodes: list[Count] = []


class DocumentExtensions(Struct):
    punctual: Lights = field(default_factory=Lights, name="KHR_lights_punctual")
    vrm_0: Struct | None = extension("VRM")
    vrm_1: Struct | None = extension("VRMC_vrm")


class Requirements(Struct):
    """What must be understood before the rest can be judged."""

    asset: Asset
    extensions_required: list[str] = []


class Document(Requirements):
    scene: Count = 0
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    materials: list[Material] = []
    textures: list[Texture] = []
    images: list[Image] = []
    samplers: list[Sampler] = []
    skins: list[Skin] = []
    animations: list[Animation] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []
    extensions: DocumentExtensions = field(default_factory=DocumentExtensions)
