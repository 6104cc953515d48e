# The triangles that light meets, with their colours. Unlike those of space/, these rays test four triangles at once
# in float32: light needs many rays, and none of them exact.

from fpsgl.core.common cimport (Vec3, Vec3x4, cross, cross4, dot4, f4, f4_add, f4_at_most, f4_inverse, f4_load, f4_mul,
                                f4_splat, f4_store, fabs, floor, int32_t, lowest_bit, sin_cos_degrees, spread4, sqrt,
                                sub, sub4, uint32_t, uint64_t, unit_or, vec3)
from fpsgl.core.geometry cimport BvhRef, Leaf, Mesh, leaf_corner, prefetch_part
from fpsgl.core.space cimport NO_PART, Ray, aim_ray, next_part, open_node, shorten_ray, start_ray

cdef enum:
    MAX_SEE_THROUGH = 16  # layers of leaves or glass, after which a ray is stopped
    WAVEFRONT = 48  # rays
    WRAP_CLAMP = 1
    WRAP_MIRROR = 2

cdef extern from *:
    const float EDGE_OVERLAP "2e-5f"  # of a triangle, so that no ray slips between two
    const float ENDLESS "1e9f"
    const double WALL_COVERAGE "0.02"  # whatever stops more light than this parts two spaces, as a window pane does

ctypedef struct TexelMap:
    int32_t first, width, height
    int32_t wrap[2]

ctypedef struct BakeMaterial:
    float albedo[3]
    float emission[3]
    float coverage  # the share of light that it stops, before its texture's and vertices' alpha
    float cutoff  # of a mask; negative for any other
    float emitter_density  # the chance, for each unit of area, that a point is picked as a light
    int32_t has_alpha, double_sided, casts_shadow
    TexelMap maps[2]  # colour and emission

ctypedef struct Surfaces:
    Mesh mesh
    const uint32_t* triangles
    const int32_t* material_rows
    const BakeMaterial* materials
    const float* vertices
    const float* uvs  # four a vertex, for the two maps
    const float* colors  # four a vertex
    const float* texels  # four each

ctypedef struct SurfaceHit:
    float distance, u, v
    int32_t row

cdef enum:  # what stops a ray
    EVERY_SURFACE
    SHADOW_CASTERS
    WALLS


cdef inline double next_random(uint64_t* state) noexcept nogil:
    """From 0 up to 1, by SplitMix64."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = (state[0] ^ state[0] >> 30) * 0xBF58476D1CE4E5B9ULL
    return <double>((z ^ z >> 27) * 0x94D049BB133111EBULL >> 40) / 16777216.0


cdef inline Vec3 sphere_point(double u, double v) noexcept nogil:
    """Spreads the unit square evenly over the sphere."""
    cdef double sine, cosine, height = 1 - 2 * u, radius = sqrt(max(1 - height * height, 0.0))
    sin_cos_degrees(360 * v, &sine, &cosine)
    return vec3(radius * cosine, height, radius * sine)


cdef inline Vec3 widened(const float* xyz) noexcept nogil:
    return vec3(xyz[0], xyz[1], xyz[2])


cdef inline void narrow(float* xyz, Vec3 v) noexcept nogil:
    xyz[0], xyz[1], xyz[2] = <float>v.x, <float>v.y, <float>v.z


cdef inline Vec3 filtered(Vec3 a, Vec3 b) noexcept nogil:
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z)


cdef inline double brightness(Vec3 color) noexcept nogil:
    return (color.x + color.y + color.z) * (1.0 / 3)


cdef inline void hit_leaf(const Leaf* leaf, Vec3x4 origin, Vec3x4 direction, float start,
                          SurfaceHit* hit) noexcept nogil:
    """Moller and Trumbore's test. An unused lane gives NaNs, which pass no comparison."""
    cdef Vec3x4 corner = leaf_corner(leaf, 0), offset = sub4(origin, corner)
    cdef Vec3x4 first = sub4(leaf_corner(leaf, 1), corner), second = sub4(leaf_corner(leaf, 2), corner)
    cdef Vec3x4 p = cross4(direction, second), q = cross4(offset, first)
    cdef float found[3][4]
    cdef f4 inverse = f4_inverse(dot4(first, p)), edge = f4_splat(-EDGE_OVERLAP)
    cdef f4 u = f4_mul(dot4(offset, p), inverse), v = f4_mul(dot4(direction, q), inverse)
    cdef int lane
    cdef int lanes = f4_at_most(edge, u) & f4_at_most(edge, v) & f4_at_most(f4_add(u, v), f4_splat(1 + EDGE_OVERLAP))
    if not lanes:
        return
    f4_store(found[0], f4_mul(dot4(second, q), inverse))
    f4_store(found[1], u)
    f4_store(found[2], v)
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        if start < found[0][lane] < hit.distance:
            hit[0] = SurfaceHit(found[0][lane], found[1][lane], found[2][lane], leaf.row[lane])


cdef inline SurfaceHit nearest_triangle(const Mesh* mesh, Vec3 origin, Vec3 direction, float start,
                                        float reach) noexcept nogil:
    cdef SurfaceHit hit = SurfaceHit(reach, 0, 0, -1)
    cdef Vec3x4 origins = spread4(origin), directions = spread4(direction)
    cdef BvhRef part = mesh.root
    cdef Ray ray
    start_ray(&ray, reach)
    aim_ray(&ray, origin, direction)
    while part != NO_PART:
        if part >= 0:
            open_node(&ray, &mesh.nodes[part])
        else:
            hit_leaf(&mesh.leaves[~part >> 3], origins, directions, start, &hit)
            if hit.distance < ray.limit:
                shorten_ray(&ray, hit.distance)
        part = next_part(&ray)
    return hit


cdef inline void nearest_triangles(const Mesh* mesh, const Vec3* origins, const Vec3* directions, int count,
                                   SurfaceHit* hits) noexcept nogil:
    """Of up to WAVEFRONT endless rays, whose steps overlap as in space/ray_stream.pxd."""
    cdef Ray rays[WAVEFRONT]
    cdef BvhRef parts[WAVEFRONT]
    cdef int going[WAVEFRONT]
    cdef int at_nodes[WAVEFRONT]
    cdef int at_leaves[WAVEFRONT]
    cdef int i, ray, nodes, leaves
    for ray in range(count):
        start_ray(&rays[ray], ENDLESS)
        aim_ray(&rays[ray], origins[ray], directions[ray])
        hits[ray], parts[ray], going[ray] = SurfaceHit(ENDLESS, 0, 0, -1), mesh.root, ray
    while count:
        nodes = leaves = 0
        for i in range(count):
            ray = at_nodes[nodes] = at_leaves[leaves] = going[i]
            nodes += parts[ray] >= 0
            leaves += (parts[ray] < 0) & (parts[ray] != NO_PART)
        for i in range(nodes):
            ray = going[i] = at_nodes[i]
            open_node(&rays[ray], &mesh.nodes[parts[ray]])
        for i in range(leaves):
            ray = going[nodes + i] = at_leaves[i]
            hit_leaf(&mesh.leaves[~parts[ray] >> 3], spread4(origins[ray]), spread4(directions[ray]), 0, &hits[ray])
            if hits[ray].distance < rays[ray].limit:
                shorten_ray(&rays[ray], hits[ray].distance)
        count = nodes + leaves
        for i in range(count):
            ray = going[i]
            parts[ray] = next_part(&rays[ray])
            prefetch_part(mesh, parts[ray])


cdef inline const BakeMaterial* material_of(const Surfaces* surfaces, int32_t row) noexcept nogil:
    return &surfaces.materials[surfaces.material_rows[row]]


cdef inline Vec3 triangle_corner(const Surfaces* surfaces, int32_t row, int corner) noexcept nogil:
    return widened(surfaces.vertices + 3 * <size_t>surfaces.triangles[3 * <size_t>row + corner])


cdef inline Vec3 front_normal(const Surfaces* surfaces, int32_t row) noexcept nogil:
    cdef Vec3 a = triangle_corner(surfaces, row, 0)
    return unit_or(cross(sub(triangle_corner(surfaces, row, 1), a), sub(triangle_corner(surfaces, row, 2), a)),
                   vec3(0, 1, 0))


cdef inline f4 interpolated(const Surfaces* surfaces, const float* values, SurfaceHit hit) noexcept nogil:
    cdef const uint32_t* corners = surfaces.triangles + 3 * <size_t>hit.row
    return f4_add(f4_mul(f4_load(values + 4 * <size_t>corners[0]), f4_splat(1 - hit.u - hit.v)),
                  f4_add(f4_mul(f4_load(values + 4 * <size_t>corners[1]), f4_splat(hit.u)),
                         f4_mul(f4_load(values + 4 * <size_t>corners[2]), f4_splat(hit.v))))


cdef inline int wrapped_texel(double u, int count, int wrap) noexcept nogil:
    if wrap == WRAP_MIRROR:
        u = 1 - fabs(u - 2 * floor(u / 2) - 1)
    elif wrap != WRAP_CLAMP:
        u -= floor(u)
    return <int>min(u * count, count - 1.0) if u > 0 else 0


cdef inline const float* texel_at(const Surfaces* surfaces, SurfaceHit hit, int slot) noexcept nogil:
    cdef const TexelMap* texture = &material_of(surfaces, hit.row).maps[slot]
    cdef float uvs[4]
    cdef size_t index = texture.first
    if texture.width * texture.height > 1:
        f4_store(uvs, interpolated(surfaces, surfaces.uvs, hit))
        index += (wrapped_texel(uvs[2 * slot + 1], texture.height, texture.wrap[1]) * texture.width
                  + wrapped_texel(uvs[2 * slot], texture.width, texture.wrap[0]))
    return surfaces.texels + 4 * index


cdef inline void base_color(const Surfaces* surfaces, SurfaceHit hit, float* rgba) noexcept nogil:
    f4_store(rgba, f4_mul(interpolated(surfaces, surfaces.colors, hit), f4_load(texel_at(surfaces, hit, 0))))


cdef inline double coverage_at(const Surfaces* surfaces, SurfaceHit hit) noexcept nogil:
    cdef const BakeMaterial* material = material_of(surfaces, hit.row)
    cdef float rgba[4]
    if not material.has_alpha:
        return material.coverage
    base_color(surfaces, hit, rgba)
    return material.coverage * rgba[3] if material.cutoff < 0 else material.coverage * rgba[3] >= material.cutoff


cdef inline SurfaceHit first_surface(const Surfaces* surfaces, Vec3 origin, Vec3 direction, double reach,
                                     int blockers, uint64_t* random) noexcept nogil:
    """Its row is -1 where nothing stops the ray."""
    cdef SurfaceHit nearest = nearest_triangle(&surfaces.mesh, origin, direction, 0, <float>reach)
    return stopping_surface(surfaces, nearest, origin, direction, reach, blockers, random)


cdef inline SurfaceHit stopping_surface(const Surfaces* surfaces, SurfaceHit hit, Vec3 origin, Vec3 direction,
                                        double reach, int blockers, uint64_t* random) noexcept nogil:
    """From a ray's nearest hit on. What is partly clear stops it by chance."""
    cdef double coverage
    for _ in range(MAX_SEE_THROUGH - 1):
        if hit.row < 0:
            break
        if blockers != SHADOW_CASTERS or material_of(surfaces, hit.row).casts_shadow:
            coverage = coverage_at(surfaces, hit)
            if coverage >= 1 or coverage > (WALL_COVERAGE if blockers == WALLS else next_random(random)):
                break
        hit = nearest_triangle(&surfaces.mesh, origin, direction, hit.distance * (1 + EDGE_OVERLAP), <float>reach)
    return hit


cdef inline bint in_sight(const Surfaces* surfaces, Vec3 a, Vec3 b) noexcept nogil:
    """Whether no wall is between two points."""
    return first_surface(surfaces, a, sub(b, a), 1, WALLS, NULL).row < 0
