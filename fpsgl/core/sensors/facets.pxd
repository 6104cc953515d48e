# A triangle made ready for many rays from one point, and what its surface is like where a ray meets it.

from fpsgl.core.common cimport (Basis, Vec3, add, cross, dot, f4, f4_add, f4_load, f4_max, f4_mul, f4_splat, f4_store,
                                f4_sub, into, out_of, scaled, sub, uint32_t, unit_or, vec3)
from fpsgl.core.geometry cimport BvhRef, Triangle, read_triangle
from fpsgl.core.sensors.lanes cimport f4_along, f4_clamp, f4_lane, f4_of, f4_of_vector, f4_scaled
from fpsgl.core.sensors.scene cimport (ALPHA_ADD, COLOR_SLOT, EMISSIVE_SLOT, FINISH_SLOT, Geometry, IS_MIRRORED,
                                       Instance, OCCLUSION_SLOT, SensorMaterial, SensorWorld, corners_of,
                                       effective_alpha)
from fpsgl.core.sensors.textures cimport Sampler, sample_texture

ctypedef struct RayFan:
    Vec3 origin  # from the scene's
    Vec3 first  # the ray of pixel (x, y) is first + x across + y down
    Vec3 across
    Vec3 down

ctypedef struct Attribute:
    f4 first  # at the first corner
    f4 to_second
    f4 to_third

ctypedef struct Facet:
    const Instance* instance
    const SensorMaterial* material
    BvhRef triangle
    f4 planes[3]  # first, across and down of (u w, v w, w), where u and v are barycentric
    f4 face  # its unit normal on the side seen, and 1 if it is glossy
    f4 color
    Attribute normals
    Attribute uvs
    Attribute colors

ctypedef struct Fragment:
    f4 normal  # of any length; and 1 if it hides what is behind it
    f4 face
    f4 color
    f4 emissive
    f4 finish


cdef inline Attribute attribute_of(f4 a, f4 b, f4 c) noexcept nogil:
    cdef Attribute attribute
    attribute.first, attribute.to_second, attribute.to_third = a, f4_sub(b, a), f4_sub(c, a)
    return attribute


cdef inline Attribute read_attribute(const float* values, const uint32_t* corners) noexcept nogil:
    return attribute_of(f4_load(values + 4 * <size_t>corners[0]), f4_load(values + 4 * <size_t>corners[1]),
                        f4_load(values + 4 * <size_t>corners[2]))


cdef inline f4 attribute_change(const Attribute* attribute, f4 uv) noexcept nogil:
    return f4_add(f4_scaled(attribute.to_second, f4_lane(uv, 0)), f4_scaled(attribute.to_third, f4_lane(uv, 1)))


cdef inline f4 attribute_at(const Attribute* attribute, f4 uv) noexcept nogil:
    return f4_add(attribute.first, attribute_change(attribute, uv))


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
    facet.planes[0] = f4_of_vector(into(&planes, fan.first), 0)
    facet.planes[1] = f4_of_vector(into(&planes, fan.across), 0)
    facet.planes[2] = f4_of_vector(into(&planes, fan.down), 0)
    cdef Vec3 face = scaled(unit_or(planes.z, vec3(0, 1, 0)), side)
    cdef f4 hides = f4_of(0, 0, 0, material.alpha_mode != ALPHA_ADD)
    facet.face = f4_of_vector(face, material.glossy)
    facet.color = f4_mul(f4_load(material.color), f4_of(instance.tint[0], instance.tint[1], instance.tint[2], 1))
    cdef f4 normals[3]
    cdef const float* normal
    cdef int i
    for i in range(3):
        normals[i] = f4_of_vector(face, 0)
        if geometry.normals != NULL:
            normal = geometry.normals + 4 * <size_t>corners[i]
            if normal[0] != 0 or normal[1] != 0 or normal[2] != 0:
                normals[i] = f4_scaled(
                    f4_of_vector(unit_or(out_of(&instance.dual, vec3(normal[0], normal[1], normal[2])), face), 0),
                    <float>(-side if instance.flags & IS_MIRRORED else side))
        normals[i] = f4_add(normals[i], hides)
    facet.normals = attribute_of(normals[0], normals[1], normals[2])
    if geometry.colors != NULL:
        facet.colors = read_attribute(geometry.colors, corners)
    if material.has_maps:
        facet.uvs = (read_attribute(geometry.uvs, corners) if geometry.uvs != NULL
                     else attribute_of(f4_splat(0), f4_splat(0), f4_splat(0)))


cdef inline f4 barycentrics(const Facet* facet, int x, int y, float* per_w) noexcept nogil:
    cdef f4 planes = f4_along(f4_along(facet.planes[0], facet.planes[2], f4_splat(y)), facet.planes[1], f4_splat(x))
    per_w[0] = 1 / f4_lane(planes, 2)
    return f4_clamp(f4_scaled(planes, per_w[0]), 0, 1)


cdef inline void texture_coordinates(const Facet* facet, f4 uv, float per_w, float* uvs) noexcept nogil:
    """As `sample_texture` takes them. The change of u = U / w is (dU - u dw) / w."""
    cdef int axis
    cdef f4 change
    f4_store(uvs, attribute_at(&facet.uvs, uv))
    for axis in range(1, 3):
        change = f4_scaled(f4_sub(facet.planes[axis], f4_scaled(uv, f4_lane(facet.planes[axis], 2))), per_w)
        f4_store(uvs + 4 * axis, attribute_change(&facet.uvs, change))


cdef inline f4 map_value(const SensorWorld* world, const Facet* facet, int slot, const float* uvs) noexcept nogil:
    cdef const Sampler* sampler = &facet.material.maps[slot]
    return sample_texture(&world.images[sampler.image], sampler, uvs)


cdef inline f4 facet_color(const SensorWorld* world, const Facet* facet, f4 uv, const float* uvs) noexcept nogil:
    cdef f4 color = facet.color
    if facet.instance.geometry.colors != NULL:
        color = f4_mul(color, attribute_at(&facet.colors, uv))
    if facet.material.maps[COLOR_SLOT].image >= 0:
        color = f4_mul(color, map_value(world, facet, COLOR_SLOT, uvs))
    return color


cdef inline float facet_alpha(const SensorWorld* world, const Facet* facet, int x, int y) noexcept nogil:
    cdef float uvs[12]
    cdef float per_w
    cdef f4 uv = barycentrics(facet, x, y, &per_w)
    if facet.material.has_maps:
        texture_coordinates(facet, uv, per_w, uvs)
    return effective_alpha(facet.material, f4_lane(facet_color(world, facet, uv, uvs), 3))


cdef inline void write_normal(const Facet* facet, int x, int y, float* out) noexcept nogil:
    cdef float per_w
    cdef f4 mixed = attribute_at(&facet.normals, barycentrics(facet, x, y, &per_w))
    cdef Vec3 normal = unit_or(vec3(f4_lane(mixed, 0), f4_lane(mixed, 1), f4_lane(mixed, 2)), vec3(0, 1, 0))
    out[0], out[1], out[2] = <float>normal.x, <float>normal.y, <float>normal.z


cdef inline void read_fragment(const SensorWorld* world, const Facet* facet, int x, int y,
                               Fragment* fragment) noexcept nogil:
    cdef const SensorMaterial* material = facet.material
    cdef float uvs[12]
    cdef float per_w, occlusion
    cdef f4 uv = barycentrics(facet, x, y, &per_w), value
    fragment.normal, fragment.face = attribute_at(&facet.normals, uv), facet.face
    fragment.emissive, fragment.finish = f4_load(material.emissive), f4_load(material.finish)
    if material.has_maps:
        texture_coordinates(facet, uv, per_w, uvs)
        if material.maps[EMISSIVE_SLOT].image >= 0:
            fragment.emissive = f4_mul(fragment.emissive, map_value(world, facet, EMISSIVE_SLOT, uvs))
        if material.maps[FINISH_SLOT].image >= 0:
            value = f4_max(map_value(world, facet, FINISH_SLOT, uvs), f4_of(1, 0, 0, 1))
            fragment.finish = f4_mul(fragment.finish, value)
        if material.maps[OCCLUSION_SLOT].image >= 0:
            occlusion = 1 + (f4_lane(map_value(world, facet, OCCLUSION_SLOT, uvs), 0) - 1) * material.occlusion_strength
            fragment.finish = f4_mul(fragment.finish, f4_of(occlusion, 1, 1, 1))
    fragment.color = facet_color(world, facet, uv, uvs)
