# Baked light, and how to look it up. shaders/lib/probes.glsl does the same on the GPU.
#
# Probes stand at the corners of a grid's cells. Walls split a cell into regions, by a small BSP tree, and each region
# has its own eight probes. A probe is an ambient cube: the irradiance / pi on six faces, +X -X +Y -Y +Z -Z.

from fpsgl.core.common cimport (Vec3, along, clamp, component, copysign, fabs, int16_t, int32_t, ldexp, memcpy, scaled,
                                sub, uint32_t, vec3)

cdef enum:
    COARSE_STRIDE = 4  # cells along the side of a coarse cell, which serves the open air
    COARSE_LINK = 1  # a link to a region is ~(2 region + this, if it is coarse); any other is a BspNode's index
    PLANE_UNIT = 16384
    RGBE_BIAS = 30  # a packed colour is its 8-bit mantissas times 2 ^ (exponent - this)
    SKY_LEVELS = 7

cdef extern from *:
    const double LEAST_FACE_WEIGHT "0.03"  # taken off each, so that a nearly upright wall reads a single face
    const double LOOKUP_BIAS "0.02"  # cells off a surface, along its normal

ctypedef struct BspNode:
    int16_t plane[4]  # in the cell's unit cube
    int32_t child[2]  # behind and in front

ctypedef struct ProbeGrid:
    Vec3 origin  # the low corner of the part where cells are cubes
    double spacing
    int32_t cubes[3]  # cells in that part
    int32_t before[3]  # wider cells below it
    int32_t size[3]  # all cells
    const BspNode* tree  # a root for each cell, and then the rest
    const uint32_t* blocks  # [region][face][corner]: red, green, blue, 3 bits of open sky, and 5 of exponent

ctypedef struct ProbeLight:
    Vec3 color
    double sky  # the share of the hemisphere that is open sky

ctypedef struct CubeFaces:
    int face[3]
    double weight[3]


cdef inline double contracted(const ProbeGrid* grid, int axis, double x) noexcept nogil:
    """From spacings past the origin to cells. Beyond the cubes, cells are 1, 1, 2, 2, 4, 4... spacings wide."""
    cdef double inner = clamp(x, 0, grid.cubes[axis])
    if inner == x:
        return grid.before[axis] + x
    cdef float wide = <float>min(1 + 0.5 * fabs(x - inner), 1e30)
    cdef int32_t bits
    memcpy(&bits, &wide, 4)  # a float's bits are a piecewise linear logarithm
    return grid.before[axis] + inner + copysign((bits - 0x3F800000) / 4194304.0, x - inner)


cdef inline double cell_edge(const ProbeGrid* grid, int axis, int index) noexcept nogil:
    """The inverse of `contracted`."""
    cdef int whole = index - grid.before[axis], inner = min(max(whole, 0), grid.cubes[axis])
    cdef int beyond = max(whole - inner, inner - whole)
    return inner + copysign(ldexp(2 + (beyond & 1), beyond >> 1) - 2, whole - inner)


cdef inline int32_t cell_index(const ProbeGrid* grid, int x, int y, int z) noexcept nogil:
    return (z * grid.size[1] + y) * grid.size[0] + x


cdef inline int32_t find_region(const ProbeGrid* grid, Vec3 point, Vec3* within) noexcept nogil:
    """`point` is in spacings past the origin. `within` gets its place among the region's corners."""
    cdef int cell[3]
    cdef double f[3]
    cdef int axis
    for axis in range(3):
        f[axis] = contracted(grid, axis, component(point, axis))
        f[axis] = min(f[axis], grid.size[axis] - 1e-3) if f[axis] > 0 else 0
        cell[axis] = <int>f[axis]
        f[axis] -= cell[axis]
    cdef int32_t link = cell_index(grid, cell[0], cell[1], cell[2])
    cdef const BspNode* node
    while link >= 0:
        node = &grid.tree[link]
        link = node.child[node.plane[0] * f[0] + node.plane[1] * f[1] + node.plane[2] * f[2] + node.plane[3] > 0]
    if ~link & COARSE_LINK:
        for axis in range(3):
            f[axis] = (f[axis] + cell[axis] % COARSE_STRIDE) / COARSE_STRIDE
    within[0] = vec3(f[0], f[1], f[2])
    return ~link >> 1


cdef inline void corner_weights(Vec3 f, float* weights) noexcept nogil:
    """Trilinear. Corner i is on the high side of axis k where bit k of i is set."""
    cdef int i
    for i in range(4):
        weights[i] = <float>((f.x if i & 1 else 1 - f.x) * (f.y if i & 2 else 1 - f.y))
        weights[i + 4] = weights[i] * <float>f.z
        weights[i] -= weights[i + 4]


cdef inline CubeFaces faces_towards(Vec3 normal) noexcept nogil:
    cdef CubeFaces faces
    cdef double along_axis, total = 1e-30
    cdef int axis
    for axis in range(3):
        along_axis = component(normal, axis)
        faces.face[axis] = 2 * axis + (along_axis < 0)
        faces.weight[axis] = max(along_axis * along_axis - LEAST_FACE_WEIGHT, 0.0)
        total += faces.weight[axis]
    for axis in range(3):
        faces.weight[axis] /= total
    return faces


cdef inline uint32_t pack_light(const float* light) noexcept nogil:
    """From red, green, blue and open sky."""
    cdef float largest = max(light[0], light[1], light[2])
    cdef int32_t bits
    memcpy(&bits, &largest, 4)
    cdef int exponent = min(max((bits >> 23) - 127 - 7 + RGBE_BIAS, 0), 31), channel
    cdef double unit = <double>(1 << RGBE_BIAS) / (<uint32_t>1 << exponent)
    cdef uint32_t sky = <uint32_t>(min(light[3], 1) * SKY_LEVELS + 0.5 if light[3] > 0 else 0)
    cdef uint32_t packed = <uint32_t>exponent << 27 | sky << 24
    for channel in range(3):
        packed |= <uint32_t>(min(light[channel] * unit + 0.5, 255.0) if light[channel] > 0 else 0) << 8 * channel
    return packed


cdef inline ProbeLight probe_light(const ProbeGrid* grid, Vec3 position, Vec3 normal) noexcept nogil:
    """Irradiance / pi on a surface at a place in the world. `normal` has unit length, and is on the side seen."""
    cdef Vec3 within
    cdef Vec3 point = along(scaled(sub(position, grid.origin), 1 / grid.spacing), normal, LOOKUP_BIAS)
    cdef const uint32_t* block = grid.blocks + 48 * <size_t>find_region(grid, point, &within)
    cdef CubeFaces faces = faces_towards(normal)
    cdef ProbeLight light = ProbeLight(vec3(0, 0, 0), 0)
    cdef float weights[8]
    cdef double weight
    cdef uint32_t packed
    cdef int axis, corner
    corner_weights(within, weights)
    for axis in range(3):
        for corner in range(8 if faces.weight[axis] > 0 else 0):
            packed, weight = block[8 * faces.face[axis] + corner], weights[corner] * faces.weight[axis]
            light.color = along(light.color, vec3(packed & 255, packed >> 8 & 255, packed >> 16 & 255),
                                weight * (<uint32_t>1 << (packed >> 27)))
            light.sky += weight * (packed >> 24 & SKY_LEVELS)
    light.color, light.sky = scaled(light.color, 1.0 / (1 << RGBE_BIAS)), light.sky / SKY_LEVELS
    return light
