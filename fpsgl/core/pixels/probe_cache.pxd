# Baked light for four neighbouring pixels, as shaders/lib/probes.glsl finds it. Those in one region share the work, and
# a region's probes stay unpacked for the rows that follow.

from fpsgl.core.common cimport (Vec3x4, along4, dot4, f4, f4_abs, f4_add, f4_along, f4_at_least, f4_at_most, f4_choose,
                                f4_clamp, f4_complement, f4_field, f4_floor, f4_from_bytes, f4_inverse, f4_line, f4_mul,
                                f4_of_bits, f4_of_lanes, f4_scaled, f4_splat, f4_store, f4_store_whole, f4_sub, grey4,
                                int32_t, memset, mul4, scaled4, spread4, sub4, sum4, uint32_t, vec3, vec3x4)
from fpsgl.core.lighting cimport (BspNode, COARSE_LINK, COARSE_STRIDE, LEAST_FACE_WEIGHT, ProbeGrid, RGBE_BIAS,
                                  SKY_LEVELS)

cdef enum:
    CACHED_FACES = 512  # a power of two

ctypedef struct ProbeCache:
    int32_t keys[CACHED_FACES]  # 6 region + face, or -1
    float corners[CACHED_FACES][8][4]  # red, green, blue and open sky

ctypedef struct GridPlace4:
    Vec3x4 point  # in cells
    Vec3x4 within  # its own cell
    f4 cell  # the index of that, and the same in whole numbers
    int32_t roots[4]

ctypedef struct ProbeLight4:
    f4 axes[3]  # the weight of each
    int lanes[6]  # those that use each face of the ambient cube
    Vec3x4 color
    f4 sky


cdef inline void empty_probe_cache(ProbeCache* cache) noexcept nogil:
    memset(cache.keys, 0xFF, sizeof(cache.keys))


cdef inline const float* unpacked_corners(const ProbeGrid* grid, ProbeCache* cache, int32_t key) noexcept nogil:
    cdef uint32_t slot = (<uint32_t>key * 2654435761U >> 16) % CACHED_FACES, packed
    cdef int corner
    if cache.keys[slot] != key:
        cache.keys[slot] = key
        for corner in range(8):
            packed = grid.blocks[8 * <size_t>key + corner]
            f4_store(cache.corners[slot][corner],
                     f4_mul(f4_from_bytes(packed), f4_of_bits((127 - RGBE_BIAS + (packed >> 27)) << 23)))
            cache.corners[slot][corner][3] = (packed >> 24 & SKY_LEVELS) * (1 / <float>SKY_LEVELS)
    return cache.corners[slot][0]


cdef inline void aim_face_pair(ProbeLight4* light, int axis, f4 along_axis, f4 weight) noexcept nogil:
    cdef f4 zero = f4_splat(0)
    cdef int used = ~f4_at_most(weight, zero), positive = f4_at_most(zero, along_axis)
    light.axes[axis] = weight
    light.lanes[2 * axis], light.lanes[2 * axis + 1] = used & positive, used & ~positive


cdef inline void aim_probe_light(ProbeLight4* light, Vec3x4 normal) noexcept nogil:
    """Readies it to gather the light on surfaces with these normals."""
    cdef Vec3x4 left = sub4(mul4(normal, normal), grey4(f4_splat(<float>LEAST_FACE_WEIGHT)))
    left = vec3x4(f4_at_least(left.x, 0), f4_at_least(left.y, 0), f4_at_least(left.z, 0))
    left = scaled4(left, f4_inverse(f4_add(sum4(left), f4_splat(1e-9))))
    aim_face_pair(light, 0, normal.x, left.x)
    aim_face_pair(light, 1, normal.y, left.y)
    aim_face_pair(light, 2, normal.z, left.z)
    light.color, light.sky = grey4(f4_splat(0)), f4_splat(0)


cdef inline f4 weighted_corners(const float* channel, const f4* weights) noexcept nogil:
    cdef f4 low = f4_scaled(weights[0], channel[0]), high = f4_scaled(weights[4], channel[16])
    cdef int corner
    for corner in range(1, 4):
        low = f4_along(low, weights[corner], f4_splat(channel[4 * corner]))
        high = f4_along(high, weights[corner + 4], f4_splat(channel[4 * corner + 16]))
    return f4_add(low, high)


cdef inline f4 contracted4(const ProbeGrid* grid, int axis, f4 x) noexcept nogil:
    """`contracted`, and held within the grid."""
    cdef f4 inner = f4_clamp(x, 0, grid.cubes[axis]), beyond = f4_sub(x, inner)
    cdef f4 cells = f4_line(f4_field(f4_add(f4_abs(beyond), f4_splat(2)), 0, 0x3FFFFFFF), 1 / 4194304.0, 0)
    cells = f4_choose(inner, x, f4_add(inner, cells), f4_sub(inner, cells))
    return f4_clamp(f4_add(cells, f4_splat(grid.before[axis])), 0, <float>(grid.size[axis] * (1 - 1e-6)))


cdef inline void locate_in_grid(const ProbeGrid* grid, Vec3x4 point, GridPlace4* place) noexcept nogil:
    """`point` is in spacings past the grid's origin."""
    point = vec3x4(contracted4(grid, 0, point.x), contracted4(grid, 1, point.y), contracted4(grid, 2, point.z))
    cdef Vec3x4 cell = vec3x4(f4_floor(point.x), f4_floor(point.y), f4_floor(point.z))
    place.point, place.within = point, sub4(point, cell)
    place.cell = f4_along(cell.x, f4_along(cell.y, cell.z, f4_splat(grid.size[1])), f4_splat(grid.size[0]))
    f4_store_whole(place.roots, place.cell)


cdef inline void gather_probe_light(const ProbeGrid* grid, ProbeCache* cache, const GridPlace4* place, int lanes,
                                    ProbeLight4* lights, int count) noexcept nogil:
    """Only the second of the lights gets its share of open sky."""
    cdef Vec3x4 within = place.within, f
    cdef f4 share
    cdef f4 weights[8]
    cdef const BspNode* node
    cdef const float* corners
    cdef int32_t link
    cdef int lane = 0, group, behind, corner, face, i
    while lanes:
        # The first lane that is left walks the tree, and those that go the same way go with it.
        while not lanes >> lane & 1:
            lane += 1
        link = place.roots[lane]
        group = lanes & f4_at_most(f4_abs(f4_sub(place.cell, f4_splat(link))), f4_splat(0))
        while link >= 0:
            node = &grid.tree[link]
            link = node.child[0]
            if link != node.child[1]:
                behind = f4_at_most(dot4(within, spread4(vec3(node.plane[0], node.plane[1], node.plane[2]))),
                                    f4_splat(-node.plane[3]))
                link, group = (link, group & behind) if behind >> lane & 1 else (node.child[1], group & ~behind)
        lanes &= ~group
        f = within
        if ~link & COARSE_LINK:
            f = scaled4(place.point, f4_splat(1 / <float>COARSE_STRIDE))
            f = sub4(f, vec3x4(f4_floor(f.x), f4_floor(f.y), f4_floor(f.z)))
        weights[3] = f4_mul(f.x, f.y)
        weights[1], weights[2] = f4_sub(f.x, weights[3]), f4_sub(f.y, weights[3])
        weights[0] = f4_sub(f4_complement(f.x), weights[2])
        for corner in range(4):
            weights[corner + 4] = f4_mul(weights[corner], f.z)
            weights[corner] = f4_sub(weights[corner], weights[corner + 4])
        for i in range(count):
            for face in range(6):
                if group & lights[i].lanes[face]:
                    corners = unpacked_corners(grid, cache, 6 * (~link >> 1) + face)
                    share = f4_mul(lights[i].axes[face >> 1], f4_of_lanes(group & lights[i].lanes[face]))
                    lights[i].color = along4(lights[i].color, vec3x4(weighted_corners(corners, weights),
                                                                     weighted_corners(corners + 1, weights),
                                                                     weighted_corners(corners + 2, weights)), share)
                    if i:
                        lights[i].sky = f4_along(lights[i].sky, weighted_corners(corners + 3, weights), share)
