"""The parts of a glTF document that Vitrail reads. msgspec checks them, and names the place of a fault."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, field

T = TypeVar("T")

Index: TypeAlias = Annotated[int, Meta(ge=0)]
Number: TypeAlias = Annotated[float, Meta(ge=-3e38, le=3e38)]
Vec2: TypeAlias = tuple[Number, Number]
Vec3: TypeAlias = tuple[Number, Number, Number]
Vec4: TypeAlias = tuple[Number, Number, Number, Number]
Wrap: TypeAlias = Literal[33071, 33648, 10497]


def item(items: Sequence[T], index: int, what: str) -> T:
    if index >= len(items):
        raise ValueError(f"the index of {what} {index} is out of range: there are {len(items)}")
    return items[index]


class Object(msgspec.Struct, rename="camel", frozen=True, kw_only=True):
    name: str | None = None


class Buffer(Object, frozen=True):
    byte_length: Index
    uri: str | None = None


class Meshopt(Object, frozen=True):
    buffer: Index
    byte_length: Index
    byte_stride: Annotated[int, Meta(ge=2, le=256)]
    count: Annotated[int, Meta(ge=1)]
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Object, frozen=True):
    meshopt: Meshopt | None = field(name="EXT_meshopt_compression", default=None)
    ratified_meshopt: Meshopt | None = field(name="KHR_meshopt_compression", default=None)


class BufferView(Object, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=256)] = 0
    extensions: ViewExtensions = ViewExtensions()


class SparsePart(Object, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0
    component_type: Literal[5121, 5123, 5125] = 5125


class Sparse(Object, frozen=True):
    count: Index
    indices: SparsePart
    values: SparsePart


class Accessor(Object, frozen=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Object, frozen=True):
    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(Object, frozen=True):
    mag_filter: int = 9729
    min_filter: int = 9987
    wrap_s: Wrap = 10497
    wrap_t: Wrap = 10497


class Source(Object, frozen=True):
    source: Index | None = None


class TextureExtensions(Object, frozen=True):
    webp: Source = field(name="EXT_texture_webp", default=Source())
    basisu: Source = field(name="KHR_texture_basisu", default=Source())


class Texture(Source, frozen=True):
    sampler: Index | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(Object, frozen=True):
    offset: Vec2 = (0, 0)
    rotation: Number = 0
    scale: Vec2 = (1, 1)
    tex_coord: Index | None = None


class TextureUseExtensions(Object, frozen=True):
    transform: TextureTransform = field(name="KHR_texture_transform", default=TextureTransform())


class TextureUse(Object, frozen=True):
    index: Index
    tex_coord: Index = 0
    scale: Number = 1
    strength: Number = 1
    extensions: TextureUseExtensions = TextureUseExtensions()


class MetallicRoughness(Object, frozen=True):
    base_color_factor: Vec4 = (1, 1, 1, 1)
    base_color_texture: TextureUse | None = None
    metallic_factor: Number = 1
    roughness_factor: Number = 1
    metallic_roughness_texture: TextureUse | None = None


class Strength(Object, frozen=True):
    emissive_strength: Number = 1


class Transmission(Object, frozen=True):
    transmission_factor: Number = 0
    transmission_texture: TextureUse | None = None


class Volume(Object, frozen=True):
    thickness_factor: Number = 0
    thickness_texture: TextureUse | None = None
    attenuation_distance: float | None = None
    attenuation_color: Vec3 = (1, 1, 1)


class Ior(Object, frozen=True):
    ior: Number = 1.5


class Dispersion(Object, frozen=True):
    dispersion: Number = 0


class Specular(Object, frozen=True):
    specular_factor: Number = 1
    specular_texture: TextureUse | None = None
    specular_color_factor: Vec3 = (1, 1, 1)
    specular_color_texture: TextureUse | None = None


class Clearcoat(Object, frozen=True):
    clearcoat_factor: Number = 0
    clearcoat_texture: TextureUse | None = None
    clearcoat_roughness_factor: Number = 0
    clearcoat_roughness_texture: TextureUse | None = None
    clearcoat_normal_texture: TextureUse | None = None


class Sheen(Object, frozen=True):
    sheen_color_factor: Vec3 = (0, 0, 0)
    sheen_color_texture: TextureUse | None = None
    sheen_roughness_factor: Number = 0
    sheen_roughness_texture: TextureUse | None = None


class Iridescence(Object, frozen=True):
    iridescence_factor: Number = 0
    iridescence_texture: TextureUse | None = None
    iridescence_ior: Number = 1.3
    iridescence_thickness_minimum: Number = 100
    iridescence_thickness_maximum: Number = 400
    iridescence_thickness_texture: TextureUse | None = None


class Anisotropy(Object, frozen=True):
    anisotropy_strength: Number = 0
    anisotropy_rotation: Number = 0
    anisotropy_texture: TextureUse | None = None


class SpecularGlossiness(Object, frozen=True):
    diffuse_factor: Vec4 = (1, 1, 1, 1)
    diffuse_texture: TextureUse | None = None
    specular_factor: Vec3 = (1, 1, 1)
    glossiness_factor: Number = 1
    specular_glossiness_texture: TextureUse | None = None


class MaterialExtensions(Object, frozen=True):
    transmission: Transmission = field(name="KHR_materials_transmission", default=Transmission())
    volume: Volume = field(name="KHR_materials_volume", default=Volume())
    ior: Ior = field(name="KHR_materials_ior", default=Ior())
    dispersion: Dispersion = field(name="KHR_materials_dispersion", default=Dispersion())
    specular: Specular = field(name="KHR_materials_specular", default=Specular())
    clearcoat: Clearcoat = field(name="KHR_materials_clearcoat", default=Clearcoat())
    sheen: Sheen = field(name="KHR_materials_sheen", default=Sheen())
    iridescence: Iridescence = field(name="KHR_materials_iridescence", default=Iridescence())
    anisotropy: Anisotropy = field(name="KHR_materials_anisotropy", default=Anisotropy())
    glossy: SpecularGlossiness | None = field(name="KHR_materials_pbrSpecularGlossiness", default=None)
    unlit: Object | None = field(name="KHR_materials_unlit", default=None)
    strength: Strength = field(name="KHR_materials_emissive_strength", default=Strength())


class Material(Object, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Vec3 = (0, 0, 0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()
    extras: Any = None


class Draco(Object, frozen=True):
    buffer_view: Index
    attributes: dict[str, Index]


class VariantMapping(Object, frozen=True):
    material: Index
    variants: tuple[Index, ...]


class VariantMappings(Object, frozen=True):
    mappings: tuple[VariantMapping, ...] = ()


class PrimitiveExtensions(Object, frozen=True):
    variants: VariantMappings = field(name="KHR_materials_variants", default=VariantMappings())
    draco: Draco | None = field(name="KHR_draco_mesh_compression", default=None)


class Primitive(Object, frozen=True):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Object, frozen=True):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Number, ...] = ()
    extras: Any = None


class Lens(Object, frozen=True):
    znear: Number
    zfar: Number | None = None
    yfov: Number | None = None
    ymag: Number | None = None


class Camera(Object, frozen=True):
    type: Literal["perspective", "orthographic"]
    perspective: Lens | None = None
    orthographic: Lens | None = None
    extras: Any = None


class Spot(Object, frozen=True):
    inner_cone_angle: Number = 0
    outer_cone_angle: Number = 0.7853981633974483


class Light(Object, frozen=True):
    type: Literal["directional", "point", "spot"]
    color: Vec3 = (1, 1, 1)
    intensity: Number = 1
    range: Number | None = None
    spot: Spot = Spot()
    extras: Any = None


class LightUse(Object, frozen=True):
    light: Index


class Instancing(Object, frozen=True):
    attributes: dict[str, Index]


class Shown(Object, frozen=True):
    visible: bool = True


class NodeExtensions(Object, frozen=True):
    shown: Shown = field(name="KHR_node_visibility", default=Shown())
    light: LightUse | None = field(name="KHR_lights_punctual", default=None)
    instancing: Instancing | None = field(name="EXT_mesh_gpu_instancing", default=None)


class Node(Object, frozen=True):
    children: tuple[Index, ...] = ()
    matrix: Annotated[tuple[Number, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: tuple[Number, ...] = ()
    extensions: NodeExtensions = NodeExtensions()
    extras: Any = None


class Skin(Object, frozen=True):
    joints: Annotated[tuple[Index, ...], Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None


class Target(Object, frozen=True):
    path: str
    node: Index | None = None


class Channel(Object, frozen=True):
    sampler: Index
    target: Target


class Keys(Object, frozen=True):
    input: Index
    output: Index
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class Animation(Object, frozen=True):
    channels: tuple[Channel, ...] = ()
    samplers: tuple[Keys, ...] = ()


class Scene(Object, frozen=True):
    nodes: tuple[Index, ...] = ()
    extras: Any = None


class Lights(Object, frozen=True):
    lights: tuple[Light, ...] = ()


class Variants(Object, frozen=True):
    variants: tuple[Object, ...] = ()


class Extensions(Object, frozen=True):
    variants: Variants = field(name="KHR_materials_variants", default=Variants())
    lights: Lights = field(name="KHR_lights_punctual", default=Lights())


class Asset(Object, frozen=True):
    version: str | float
    generator: Any = None
    min_version: str | float = "2.0"


class Header(Object, frozen=True):
    """What says whether the rest can be read."""

    asset: Asset
    extensions_required: tuple[str, ...] = ()
    extensions_used: tuple[str, ...] = ()


class Document(Header, frozen=True):
    accessors: tuple[Accessor, ...] = ()
    animations: tuple[Animation, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    cameras: tuple[Camera, ...] = ()
    images: tuple[Image, ...] = ()
    materials: tuple[Material, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    skins: tuple[Skin, ...] = ()
    textures: tuple[Texture, ...] = ()
    extensions: Extensions = Extensions()


_STRUCTS = [each for each in globals().values() if isinstance(each, type) and issubclass(each, Object)]
# Those that the structs above have a field for, and three that need none. The XMP ones hold only credits.
SUPPORTED = sorted(
    {key for each in _STRUCTS for key in each.__struct_encode_fields__ if key[:3].isupper()}
    | {"KHR_mesh_quantization", "KHR_xmp", "KHR_xmp_json_ld"}
)
