# A draw item: one cluster, or one instance, of one part of a node. It is what the renderer culls, sorts and draws.

from fpsgl.core.common cimport (Basis, Box, INFINITY, Vec3, absolute, add, along, component, highest, int64_t, length,
                                scaled, sqrt, sub, uint8_t, vec3)
from fpsgl.core.skeletal cimport Affine, affine_point, axes_determinant

cdef extern from *:
    const double UNBOUNDED "(1e15)"  # the half size of anything that a custom shader may move

ctypedef struct InstanceData:  # as shaders/mesh.vert.glsl takes it
    float matrix[3][4]
    float color[3]
    float fade
    float grid_offset[3]
    float node_id

ctypedef struct DrawItem:  # DRAW_ITEM in api/item_table.pxi describes it
    Vec3 centre
    Vec3 half
    Vec3 reach
    double opacity
    int64_t batch
    int64_t row
    uint8_t visible
    uint8_t blended
    uint8_t mirrored
    uint8_t clustered
    uint8_t skinned
    uint8_t custom
    uint8_t self_lit
    uint8_t deforms
    uint8_t is_sky
    uint8_t moved
    uint8_t casts_static
    uint8_t casts_dynamic
    float tint_opacity
    int64_t first_index
    int64_t index_count
    InstanceData instance
    int64_t key
    int64_t changed_at
    Box bounds
    Vec3 stretch
    Vec3 origin
    Vec3 part_size


cdef inline void place_item(DrawItem* item, Affine world) noexcept nogil:
    cdef Vec3* axes = &world.axes.x
    cdef int i
    for i in range(3):
        axes[i] = scaled(axes[i], component(item.stretch, i))
    item.mirrored = axes_determinant(&world.axes) < 0  # glTF takes even a skin's winding from its node
    if item.skinned:
        world = Affine(Basis(vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)), item.origin)
    for i in range(3):
        item.instance.matrix[i][0], item.instance.matrix[i][1] = <float>axes[i].x, <float>axes[i].y
        item.instance.matrix[i][2], item.instance.matrix[i][3] = <float>axes[i].z, <float>component(world.origin, i)
    cdef Vec3 half = scaled(sub(item.bounds.high, item.bounds.low), 0.5)
    item.centre = affine_point(&world, scaled(add(item.bounds.low, item.bounds.high), 0.5))
    item.half = along(along(scaled(absolute(axes[0]), half.x), absolute(axes[1]), half.y), absolute(axes[2]), half.z)
    item.reach = vec3(UNBOUNDED, UNBOUNDED, UNBOUNDED) if item.custom else item.half


cdef inline Vec3 half_axis(const DrawItem* item, int axis) noexcept nogil:
    """Of its oriented box, from the centre to a face."""
    if item.custom:
        return scaled(vec3(axis == 0, axis == 1, axis == 2), UNBOUNDED)
    cdef const float* row = item.instance.matrix[axis]
    return scaled(vec3(row[0], row[1], row[2]), component(sub(item.bounds.high, item.bounds.low), axis) / 2)


cdef inline double part_diagonal(const DrawItem* item) noexcept nogil:
    """Of the whole mesh that it is a cluster of, as it is placed."""
    cdef double squared = 0, side
    cdef int i, j
    for i in range(3):
        for j in range(3):
            side = component(item.part_size, i) * item.instance.matrix[i][j]
            squared += side * side
    return sqrt(squared)


cdef inline double allowed_error(const DrawItem* item, double metres, double angle, Vec3 eye) noexcept nogil:
    """In its mesh's space, for a `Tolerance` of fpsgl/render/detail.py. A skin's scale is known only by its box."""
    cdef double scale = 2 * length(item.half) / length(item.part_size) if item.skinned else 0
    cdef int i
    for i in range(0 if item.skinned else 3):
        scale = max(scale, length(vec3(item.instance.matrix[i][0], item.instance.matrix[i][1],
                                       item.instance.matrix[i][2])))
    return (metres + angle * length(highest(sub(absolute(sub(item.centre, eye)), item.half), vec3(0, 0, 0)))) / scale


cdef inline Box item_box(const DrawItem* item) noexcept nogil:
    return Box(sub(item.centre, item.half), add(item.centre, item.half))


cdef inline Box no_box() noexcept nogil:
    return Box(vec3(INFINITY, INFINITY, INFINITY), vec3(-INFINITY, -INFINITY, -INFINITY))
