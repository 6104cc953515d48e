# A triangle made ready for many rays from one point, and what its surface is like where a ray meets it.

from fpsgl.core.common cimport (Basis, Vec3, Vec3x4, add, along4, cross, dot, f4, f4_add, f4_choose, f4_clamp,
                                f4_inverse, f4_lane, f4_load, f4_mix, f4_mul, f4_of, f4_of_lanes, f4_of_vector,
                                f4_scaled, f4_splat, f4_store, f4_sub, first_three, into, memset, mul4, out_of, scaled,
                                splat4, sub, uint32_t, unit4, unit_or, vec3, vec3x4)
from fpsgl.core.geometry cimport BvhRef, Triangle, read_triangle
from fpsgl.core.sensors.scene cimport (ALPHA_ADD, COLOR_SLOT, EMISSIVE_SLOT, FINISH_SLOT, Geometry, IS_MIRRORED,
                                       Instance, OCCLUSION_SLOT, SensorMaterial, SensorWorld, corners_of,
                                       effective_alpha)
from fpsgl.core.sensors.textures cimport Rgba4, Sampler, sample_texture

ctypedef struct RayFan:
    Vec3 origin  # from the scene's
    Vec3 first  # the ray of pixel (x, y) is first + x across + y down
    Vec3 across
    Vec3 down

ctypedef struct Attribute:
    float first[4]  # at the first corner
    float to_second[4]
    float to_third[4]

ctypedef struct Facet:
    const Instance* instance
    const SensorMaterial* material
    BvhRef triangle
    float planes[3][4]  # first, across and down of (u w, v w, w), where u and v are barycentric
    float color[4]
    Attribute normals
    Attribute uvs
    Attribute colors

ctypedef struct Barycentrics:  # of four pixels in a row
    f4 u
    f4 v
    f4 per_w
    int lane  # one that is on the triangle

ctypedef struct Fragments:  # the same four's surface; nothing but lanes
    Vec3x4 normal  # of any length
    Vec3x4 color
    Vec3x4 emissive
    f4 alpha
    f4 hides  # 0 where it only adds light
    f4 unlit
    f4 glossy
    f4 occlusion
    f4 roughness
    f4 metallic
    f4 transmission


cdef inline void set_attribute(Attribute* attribute, f4 a, f4 b, f4 c) noexcept nogil:
    f4_store(attribute.first, a)
    f4_store(attribute.to_second, f4_sub(b, a))
    f4_store(attribute.to_third, f4_sub(c, a))


cdef inline void read_attribute(Attribute* attribute, const float* values, const uint32_t* corners) noexcept nogil:
    if values == NULL:
        memset(attribute, 0, sizeof(Attribute))
    else:
        set_attribute(attribute, f4_load(values + 4 * <size_t>corners[0]), f4_load(values + 4 * <size_t>corners[1]),
                      f4_load(values + 4 * <size_t>corners[2]))


cdef inline f4 attribute_change(const Attribute* attribute, int channel, f4 u, f4 v) noexcept nogil:
    return f4_add(f4_scaled(u, attribute.to_second[channel]), f4_scaled(v, attribute.to_third[channel]))


cdef inline f4 channel_at(const Attribute* attribute, int channel, const Barycentrics* at) noexcept nogil:
    return f4_add(f4_splat(attribute.first[channel]), attribute_change(attribute, channel, at.u, at.v))


cdef inline Vec3x4 vector_at(const Attribute* attribute, const Barycentrics* at) noexcept nogil:
    return vec3x4(channel_at(attribute, 0, at), channel_at(attribute, 1, at), channel_at(attribute, 2, at))


cdef inline void prepare_facet(Facet* facet, const SensorWorld* world, const Instance* instance, BvhRef triangle,
                               const RayFan* fan) noexcept nogil:
    """For a ray d, and a corner a with edges b and c from it: w = d.(b x c), u w = d.(c x a), v w = d.(a x b)."""
    cdef const Geometry* geometry = instance.geometry
    cdef const uint32_t* corners = corners_of(instance, triangle)
    cdef const SensorMaterial* material = &world.materials[instance.parts[corners[3]].material]
    cdef Triangle local
    read_triangle(&geometry.tree, triangle, vec3(0, 0, 0), &local)
    cdef Vec3 a = add(out_of(&instance.axes, local.a), sub(instance.position, fan.origin))
    cdef Vec3 b = out_of(&instance.axes, sub(local.b, local.a)), c = out_of(&instance.axes, sub(local.c, local.a))
    cdef Basis planes = Basis(cross(c, a), cross(a, b), cross(b, c))
    cdef double side = -1 if dot(planes.z, a) > 0 else 1
    facet.instance, facet.material, facet.triangle = instance, material, triangle
    f4_store(facet.planes[0], f4_of_vector(into(&planes, fan.first), 0))
    f4_store(facet.planes[1], f4_of_vector(into(&planes, fan.across), 0))
    f4_store(facet.planes[2], f4_of_vector(into(&planes, fan.down), 0))
    f4_store(facet.color,
             f4_mul(f4_load(material.color), f4_of(instance.tint[0], instance.tint[1], instance.tint[2], 1)))
    cdef Vec3 face = scaled(unit_or(planes.z, vec3(0, 1, 0)), side), normal
    cdef f4 normals[3]
    cdef int i
    if instance.flags & IS_MIRRORED:
        side = -side
    for i in range(3):
        normal = face
        if geometry.normals != NULL:
            normal = scaled(first_three(f4_load(geometry.normals + 4 * <size_t>corners[i])), side)
            normal = unit_or(out_of(&instance.dual, normal), face)
        normals[i] = f4_of_vector(normal, 0)
    set_attribute(&facet.normals, normals[0], normals[1], normals[2])
    if geometry.colors != NULL:
        read_attribute(&facet.colors, geometry.colors, corners)
    if material.has_maps:
        read_attribute(&facet.uvs, geometry.uvs, corners)


cdef inline Barycentrics barycentrics(const Facet* facet, int x, int y, int lane) noexcept nogil:
    cdef Vec3x4 planes = along4(along4(splat4(facet.planes[0]), splat4(facet.planes[2]), f4_splat(y)),
                                splat4(facet.planes[1]), f4_add(f4_splat(x), f4_of(0, 1, 2, 3)))
    cdef Barycentrics at
    at.per_w, at.lane = f4_inverse(planes.z), lane
    at.u, at.v = f4_clamp(f4_mul(planes.x, at.per_w), 0, 1), f4_clamp(f4_mul(planes.y, at.per_w), 0, 1)
    return at


cdef inline Rgba4 map_value(const SensorWorld* world, const Facet* facet, int slot,
                            const Barycentrics* at) noexcept nogil:
    """From pixel to pixel, u = U / w changes by (dU - u dw) / w."""
    cdef const Sampler* sampler = &facet.material.maps[slot]
    cdef const float* across = facet.planes[1]
    cdef const float* down = facet.planes[2]
    cdef f4 dw = f4_of(across[2], down[2], 0, 0), per_w = f4_splat(f4_lane(at.per_w, at.lane))
    cdef f4 du = f4_mul(f4_sub(f4_of(across[0], down[0], 0, 0), f4_scaled(dw, f4_lane(at.u, at.lane))), per_w)
    cdef f4 dv = f4_mul(f4_sub(f4_of(across[1], down[1], 0, 0), f4_scaled(dw, f4_lane(at.v, at.lane))), per_w)
    cdef int first = 2 if sampler.uv_set else 0
    return sample_texture(&world.images[sampler.image], sampler,
                          channel_at(&facet.uvs, first, at), channel_at(&facet.uvs, first + 1, at),
                          attribute_change(&facet.uvs, first, du, dv), attribute_change(&facet.uvs, first + 1, du, dv))


cdef inline Rgba4 facet_color(const SensorWorld* world, const Facet* facet, const Barycentrics* at) noexcept nogil:
    cdef Rgba4 color, texel
    color.rgb, color.alpha = splat4(facet.color), f4_splat(facet.color[3])
    if facet.instance.geometry.colors != NULL:
        color.rgb = mul4(color.rgb, vector_at(&facet.colors, at))
        color.alpha = f4_mul(color.alpha, channel_at(&facet.colors, 3, at))
    if facet.material.maps[COLOR_SLOT].image >= 0:
        texel = map_value(world, facet, COLOR_SLOT, at)
        color.rgb, color.alpha = mul4(color.rgb, texel.rgb), f4_mul(color.alpha, texel.alpha)
    color.alpha = effective_alpha(facet.material, color.alpha)
    return color


cdef inline f4 facet_alpha(const SensorWorld* world, const Facet* facet, int x, int y, int lane) noexcept nogil:
    cdef Barycentrics at = barycentrics(facet, x, y, lane)
    return facet_color(world, facet, &at).alpha


cdef inline void write_normal(const Facet* facet, int x, int y, float* out) noexcept nogil:
    cdef Barycentrics at = barycentrics(facet, x, y, 0)
    cdef Vec3x4 normal = unit4(vector_at(&facet.normals, &at))
    out[0], out[1], out[2] = f4_lane(normal.x, 0), f4_lane(normal.y, 0), f4_lane(normal.z, 0)


cdef inline void read_fragments(const SensorWorld* world, const Facet* facet, int x, int y, int lane,
                                Fragments* out) noexcept nogil:
    cdef const SensorMaterial* material = facet.material
    cdef Barycentrics at = barycentrics(facet, x, y, lane)
    cdef Rgba4 value = facet_color(world, facet, &at)
    out.color, out.alpha = value.rgb, f4_scaled(value.alpha, facet.instance.tint[3])
    out.normal, out.emissive = vector_at(&facet.normals, &at), splat4(material.emissive)
    out.hides, out.unlit = f4_splat(material.alpha_mode != ALPHA_ADD), f4_splat(material.unlit)
    out.glossy, out.transmission = f4_splat(material.glossy), f4_splat(material.transmission)
    out.occlusion, out.roughness, out.metallic = f4_splat(1), f4_splat(material.roughness), f4_splat(material.metallic)
    if material.maps[EMISSIVE_SLOT].image >= 0:
        out.emissive = mul4(out.emissive, map_value(world, facet, EMISSIVE_SLOT, &at).rgb)
    if material.maps[FINISH_SLOT].image >= 0:
        value = map_value(world, facet, FINISH_SLOT, &at)
        out.roughness, out.metallic = f4_mul(out.roughness, value.rgb.y), f4_mul(out.metallic, value.rgb.z)
    if material.maps[OCCLUSION_SLOT].image >= 0:
        value = map_value(world, facet, OCCLUSION_SLOT, &at)
        out.occlusion = f4_mix(out.occlusion, value.rgb.x, f4_splat(material.occlusion_strength))


cdef inline void merge_fragments(Fragments* merged, const Fragments* other, int lanes) noexcept nogil:
    cdef f4 taken = f4_of_lanes(lanes)
    cdef size_t i
    for i in range(sizeof(Fragments) // sizeof(f4)):
        (<f4*>merged)[i] = f4_choose(taken, f4_splat(0), (<f4*>merged)[i], (<const f4*>other)[i])
