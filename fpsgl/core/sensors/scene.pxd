# What sensors see: placed copies of meshes, under a top-level BVH of their boxes.

from fpsgl.core.common cimport (Basis, Box, Vec3, box_grown, box_placed, cross, dot, f4, f4_along, f4_choose, f4_clamp,
                                f4_lane, f4_load, f4_splat, f4_store, fabs, int32_t, length, scaled, sub, uint32_t,
                                unit_or, vec3)
from fpsgl.core.geometry cimport BvhRef, Extent, FLOAT_ROUNDING, Leaf, Mesh, Node, extend, no_extent
from fpsgl.core.sensors.textures cimport MipChain, Sampler

cdef enum:
    COLOR_SLOT, EMISSIVE_SLOT, FINISH_SLOT, OCCLUSION_SLOT, MAP_SLOTS

cdef enum AlphaMode:
    ALPHA_OPAQUE
    ALPHA_MASK
    ALPHA_BLEND
    ALPHA_ADD

cdef enum:  # bits of an instance's flags
    IS_SEEN = 1
    CASTS_SHADOW = 2
    IS_TRANSLUCENT = 4
    IS_INSIDE_OUT = 8  # a skin whose node is mirrored: its fronts are clockwise in its own space
    IS_MIRRORED = 16  # and in the world

cdef extern from *:
    const double FLATTEST_SCALE "1e-6"
    const double FARTHEST_SURFACE "1e9"  # metres from the scene's origin, past which nothing is drawn

ctypedef struct SensorMaterial:
    float color[4]  # linear, with alpha
    float emissive[3]
    float roughness
    float metallic
    float transmission
    float occlusion_strength
    float cutoff
    float stopping  # the share of light that it stops where its alpha is 1
    int alpha_mode
    bint double_sided
    bint unlit
    bint glossy
    bint has_maps
    Sampler maps[MAP_SLOTS]

ctypedef struct SensorPart:
    int32_t material
    int32_t number  # in its node's parts
    bint casts_shadow

ctypedef struct Geometry:
    Mesh tree
    const uint32_t* triangles  # three corners and a part
    const float* normals  # these have four numbers a vertex, or are NULL
    const float* uvs
    const float* colors

ctypedef struct Instance:
    Basis axes
    Basis dual  # the inverse, transposed
    Vec3 position  # from the scene's origin
    const Geometry* geometry
    const SensorPart* parts
    float tint[4]  # linear, with its opacity
    int32_t node
    int32_t number  # in its node's instances
    int32_t body  # the id of the node by which a sensor may leave it out
    int32_t flags

ctypedef struct SensorWorld:
    Mesh top  # each of its triangles spans an instance's box
    Vec3 origin
    Instance* instances
    SensorMaterial* materials
    MipChain* images


cdef inline const uint32_t* corners_of(const Instance* instance, BvhRef triangle) noexcept nogil:
    cdef const Geometry* geometry = instance.geometry
    return geometry.triangles + 4 * <size_t>geometry.tree.leaves[~triangle >> 3].row[~triangle & 3]


cdef inline const SensorPart* part_of(const Instance* instance, BvhRef triangle) noexcept nogil:
    return &instance.parts[corners_of(instance, triangle)[3]]


cdef inline bint alpha_varies(const Instance* instance, const SensorMaterial* material) noexcept nogil:
    return material.alpha_mode != ALPHA_OPAQUE and (material.maps[COLOR_SLOT].image >= 0
                                                    or instance.geometry.colors != NULL)


cdef inline f4 effective_alpha(const SensorMaterial* material, f4 alpha) noexcept nogil:
    if material.alpha_mode == ALPHA_MASK:
        return f4_choose(f4_splat(material.cutoff), alpha, f4_splat(1), f4_splat(0))
    return f4_splat(1) if material.alpha_mode == ALPHA_OPAQUE else f4_clamp(alpha, 0, 1)


cdef inline float greatest_alpha(const SensorMaterial* material) noexcept nogil:
    return f4_lane(effective_alpha(material, f4_splat(material.color[3])), 0)


cdef inline Vec3 unflattened(Vec3 axis, Vec3 second, Vec3 third) noexcept nogil:
    """A scale of zero along one axis still leaves something to see, so it needs an inverse."""
    return axis if dot(axis, axis) > 0 else scaled(unit_or(cross(second, third), axis), FLATTEST_SCALE)


cdef inline bint place_instance(Instance* instance, const double* matrix, Vec3 origin, Box* box) noexcept nogil:
    """From a 4 x 4 matrix with its translation last. False if there is nothing to see."""
    cdef Vec3 x = vec3(matrix[0], matrix[1], matrix[2]), y = vec3(matrix[4], matrix[5], matrix[6])
    cdef Vec3 z = vec3(matrix[8], matrix[9], matrix[10])
    x, y, z = unflattened(x, y, z), unflattened(y, z, x), unflattened(z, x, y)
    cdef double volume = dot(x, cross(y, z))
    if not 1e-60 < fabs(volume) < 1e60:
        return False
    instance.axes = Basis(x, y, z)
    instance.dual = Basis(scaled(cross(y, z), 1 / volume), scaled(cross(z, x), 1 / volume),
                          scaled(cross(x, y), 1 / volume))
    instance.position = sub(vec3(matrix[12], matrix[13], matrix[14]), origin)
    if (volume < 0) != (instance.flags & IS_INSIDE_OUT != 0):
        instance.flags |= IS_MIRRORED
    box[0] = box_placed(instance.geometry.tree.bounds, &instance.axes, instance.position)
    cdef double reach = length(box.low) + length(box.high)
    box[0] = box_grown(box[0], 2 * FLOAT_ROUNDING * reach)
    return reach < 2 * FARTHEST_SURFACE


cdef inline Extent refit_part(Geometry* geometry, BvhRef part, const float* vertices) noexcept nogil:
    """Moves a tree's triangles to new vertices, of four numbers each, and its boxes with them."""
    cdef Extent whole = no_extent(), child
    cdef Leaf* leaf
    cdef Node* node
    cdef const float* vertex
    cdef int lane, corner, axis
    for lane in range(4):
        if part < 0:
            leaf = &geometry.tree.leaves[~part >> 3]
            for corner in range(3 if leaf.row[lane] >= 0 else 0):
                vertex = vertices + 4 * <size_t>geometry.triangles[4 * <size_t>leaf.row[lane] + corner]
                extend(&whole, f4_load(vertex), f4_load(vertex))
                for axis in range(3):
                    leaf.corner[corner][axis][lane] = vertex[axis]
        elif geometry.tree.nodes[part].child[lane]:
            node = &geometry.tree.nodes[part]
            child = refit_part(geometry, node.child[lane], vertices)
            extend(&whole, child.low, child.high)
            for axis in range(3):
                node.low[axis][lane], node.high[axis][lane] = f4_lane(child.low, axis), f4_lane(child.high, axis)
    return whole


cdef inline void skin_vertex(const float* matrices, const uint32_t* joints, const float* weights, float* position,
                             float* normal) noexcept nogil:
    """Linear blend skinning, in place."""
    cdef f4 rows[4]
    cdef int row, i
    for row in range(4):
        rows[row] = f4_splat(0)
        for i in range(4):
            rows[row] = f4_along(rows[row], f4_load(matrices + 16 * joints[i] + 4 * row), f4_splat(weights[i]))
    cdef f4 turned = f4_splat(0)
    for row in range(3):
        rows[3] = f4_along(rows[3], rows[row], f4_splat(position[row]))
        turned = f4_along(turned, rows[row], f4_splat(normal[row]))
    f4_store(position, rows[3])
    f4_store(normal, turned)
