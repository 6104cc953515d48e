# Finds the nearest triangle at each pixel of a tile, by walking the BVHs from front to back.
#
# Four boxes are projected at once. One is skipped if its rectangle holds no pixel's centre, or only pixels that have
# something nearer, so the work follows what shows and not the size of the level. Triangles are filled by homogeneous
# edge functions, which need no clipping (Olano and Greer 1997).

from fpsgl.core.common cimport (Basis, INFINITY, Vec3, Vec3x4, add, add4, along4, cross4, dot4, f4, f4_abs, f4_add,
                                f4_along, f4_at_least, f4_at_most, f4_choose, f4_clamp, f4_floor, f4_inverse, f4_line,
                                f4_load, f4_max, f4_min, f4_mul, f4_of, f4_of_bits, f4_scaled, f4_splat, f4_store,
                                f4_sub, f4_transpose, int32_t, into, least4, lowest_bit, negated, scaled4, splat4,
                                spread4, sub4, vec3, vec3x4)
from fpsgl.core.geometry cimport Boxes4, BvhRef, Leaf, Mesh, child_boxes, leaf_corner, leaf_part
from fpsgl.core.sensors.facets cimport Facet, RayFan, facet_alpha, prepare_facet
from fpsgl.core.sensors.scene cimport (IS_MIRRORED, IS_SEEN, IS_TRANSLUCENT, Instance, SensorMaterial, SensorWorld,
                                       alpha_varies, greatest_alpha, part_of)

cdef enum:
    TILE_SIZE = 64
    TILE_STRIDE = TILE_SIZE + 4  # four lanes from any pixel stay in its row
    TILE_PIXELS = TILE_STRIDE * TILE_SIZE
    NARROW_TRIANGLE = 12  # pixels: for a wider one it pays to find where each row starts and ends

cdef enum RasterPass:
    OPAQUE_PASS
    COVERING_PASS  # translucent surfaces that have a depth and an id
    LAYER_PASS  # all translucent surfaces

cdef extern from *:
    const float OPAQUE_ALPHA "0.98f"  # these two as in shaders/mesh.frag.glsl
    const float COVERING_ALPHA "0.51f"
    const float FAINTEST_ALPHA "0.01f"
    const float PIXEL_MARGIN "0.004f"  # covers the rounding of a projected corner

ctypedef struct VisibilityBuffer:
    float nearness[TILE_PIXELS]  # 1 / depth
    int32_t instance[TILE_PIXELS]
    BvhRef triangle[TILE_PIXELS]  # NO_TRIANGLE where there is none

ctypedef struct Tile:
    const SensorWorld* world
    RayFan fan
    Basis to_pixels  # from a world offset to (x w, y w, w), where w is depth and pixels' centres are whole numbers
    int width
    int height
    float near
    float farthest  # the nearness of a pixel with no surface
    int32_t body
    int kind
    bint saw_translucent
    VisibilityBuffer* target
    const float* ceiling  # each pixel takes only a lower nearness

ctypedef struct Projection:
    Vec3x4 columns[4]
    const Mesh* tree
    const Instance* instance  # NULL for the top level

ctypedef struct ScreenBounds:
    f4 low[2]
    f4 high[2]  # from the last pixel
    f4 nearest
    f4 farthest

ctypedef struct PixelRects:
    float start[2][4]
    float stop[2][4]
    float nearness[4]


cdef inline void project_tree(const Tile* tile, const Instance* instance, Projection* projection) noexcept nogil:
    cdef Basis axes = Basis(vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1))
    cdef Vec3 offset = negated(tile.fan.origin)
    projection.instance, projection.tree = instance, &tile.world.top
    if instance != NULL:
        axes, offset, projection.tree = instance.axes, add(offset, instance.position), &instance.geometry.tree
    projection.columns[0] = spread4(into(&tile.to_pixels, axes.x))
    projection.columns[1] = spread4(into(&tile.to_pixels, axes.y))
    projection.columns[2] = spread4(into(&tile.to_pixels, axes.z))
    projection.columns[3] = spread4(into(&tile.to_pixels, offset))


cdef inline Vec3x4 projected(const Projection* projection, Vec3x4 point) noexcept nogil:
    cdef const Vec3x4* columns = projection.columns
    return add4(along4(scaled4(columns[0], point.x), columns[1], point.y), along4(columns[3], columns[2], point.z))


cdef inline ScreenBounds corner_bounds(const Tile* tile, Vec3x4 corner) noexcept nogil:
    """Dividing by at least `near` errs outwards, if each bound is measured from its own side of the tile."""
    cdef ScreenBounds bounds
    cdef f4 scale = f4_inverse(f4_at_least(corner.z, tile.near))
    bounds.low[0], bounds.low[1] = f4_mul(corner.x, scale), f4_mul(corner.y, scale)
    bounds.high[0] = f4_mul(f4_sub(corner.x, f4_scaled(corner.z, tile.width - 1)), scale)
    bounds.high[1] = f4_mul(f4_sub(corner.y, f4_scaled(corner.z, tile.height - 1)), scale)
    bounds.nearest = bounds.farthest = corner.z
    return bounds


cdef inline void take_corner(const Tile* tile, ScreenBounds* bounds, Vec3x4 corner) noexcept nogil:
    cdef ScreenBounds own = corner_bounds(tile, corner)
    bounds.low[0], bounds.low[1] = f4_min(bounds.low[0], own.low[0]), f4_min(bounds.low[1], own.low[1])
    bounds.high[0], bounds.high[1] = f4_max(bounds.high[0], own.high[0]), f4_max(bounds.high[1], own.high[1])
    bounds.nearest, bounds.farthest = f4_min(bounds.nearest, corner.z), f4_max(bounds.farthest, corner.z)


cdef inline int covered_pixels(const Tile* tile, const ScreenBounds* bounds, PixelRects* rects) noexcept nogil:
    """Returns the lanes that have any."""
    cdef int axis, lanes = f4_at_most(f4_splat(tile.near), bounds.farthest)
    cdef float size
    cdef f4 start, stop
    for axis in range(2):
        size = tile.height if axis else tile.width
        start = f4_floor(f4_clamp(f4_add(bounds.low[axis], f4_splat(1 - PIXEL_MARGIN)), 0, size))
        stop = f4_floor(f4_clamp(f4_add(bounds.high[axis], f4_splat(size + PIXEL_MARGIN)), 0, size))
        lanes &= ~f4_at_most(stop, start)
        f4_store(rects.start[axis], start)
        f4_store(rects.stop[axis], stop)
    f4_store(rects.nearness, f4_inverse(f4_at_least(bounds.nearest, tile.near)))
    return lanes


cdef inline bint is_occluded(const Tile* tile, const PixelRects* rects, int lane) noexcept nogil:
    cdef int left = <int>rects.start[0][lane], width = <int>rects.stop[0][lane] - left, last = (width - 1) & ~3, x, y
    cdef f4 nearness = f4_splat(rects.nearness[lane]), least
    cdef f4 beyond = f4_choose(f4_splat(width - last), f4_of(0, 1, 2, 3), nearness, f4_splat(0))
    cdef const float* row
    for y in range(<int>rects.start[1][lane], <int>rects.stop[1][lane]):
        row = tile.target.nearness + y * TILE_STRIDE + left
        least = f4_max(f4_load(row + last), beyond)
        for x in range(0, last, 4):
            least = f4_min(least, f4_load(row + x))
        if f4_at_most(nearness, least) != 15:
            return False
    return True


cdef inline void narrow_span(const float* slopes, const float* offsets, int* start, int* stop) noexcept nogil:
    """To about where slope x + offset >= 0, for all three edges."""
    cdef float low = start[0], high = stop[0] - 1, crossing
    cdef int edge
    for edge in range(3):
        crossing = -offsets[edge] / slopes[edge]
        if slopes[edge] > 0:
            low = max(low, crossing)
        elif slopes[edge] < 0:
            high = min(high, crossing + PIXEL_MARGIN)
        elif offsets[edge] < 0:
            high = -1
    stop[0] = <int>high + 1 if low <= high else 0
    start[0] = <int>low if low <= high else 0


cdef inline f4 cut_out(const Tile* tile, const Facet* facet, float least_alpha, int x, int y, f4 held,
                       f4 nearness) noexcept nogil:
    cdef int nearer = ~f4_at_most(nearness, held) & 15
    if not nearer:
        return nearness
    return f4_choose(f4_splat(least_alpha), facet_alpha(tile.world, facet, x, y, lowest_bit(nearer)), nearness, held)


cdef inline void keep_nearer(float* pixels, f4 nearness, f4 held, f4 value) noexcept nogil:
    f4_store(pixels, f4_choose(nearness, held, f4_load(pixels), value))


cdef inline void fill_triangle(Tile* tile, const Instance* instance, BvhRef triangle, const f4* planes,
                               const PixelRects* rects, int lane, const Facet* holes, float least_alpha) noexcept nogil:
    """`planes` are the x, y and constant terms of the three edge functions and of nearness."""
    cdef VisibilityBuffer* target = tile.target
    cdef int left = <int>rects.start[0][lane], right = <int>rects.stop[0][lane], start, stop, x, y, at
    cdef f4 which = f4_of_bits(<int32_t>(instance - tile.world.instances)), own = f4_of_bits(triangle)
    cdef f4 zero = f4_splat(0), most = f4_splat(rects.nearness[lane]), xs, inside, nearness, held
    cdef float slopes[4]
    cdef float offsets[4]
    f4_store(slopes, planes[0])
    cdef Vec3x4 edge_slopes = splat4(slopes), edge_offsets
    for y in range(<int>rects.start[1][lane], <int>rects.stop[1][lane]):
        f4_store(offsets, f4_along(planes[2], planes[1], f4_splat(y)))
        start, stop, edge_offsets = left, right, splat4(offsets)
        if right - left > NARROW_TRIANGLE:
            narrow_span(slopes, offsets, &start, &stop)
        for x in range(start & ~3, stop, 4):
            xs, at = f4_add(f4_splat(x), f4_of(0, 1, 2, 3)), y * TILE_STRIDE + x
            inside, nearness = least4(along4(edge_offsets, edge_slopes, xs)), f4_line(xs, slopes[3], offsets[3])
            nearness = f4_choose(zero, inside, f4_choose(zero, nearness, f4_min(nearness, most), zero), zero)
            nearness = f4_choose(f4_load(tile.ceiling + at), nearness, zero, nearness)
            held = f4_load(target.nearness + at)
            if holes != NULL:
                nearness = cut_out(tile, holes, least_alpha, x, y, held, nearness)
            keep_nearer(target.nearness + at, nearness, held, nearness)
            keep_nearer(<float*>target.instance + at, nearness, held, which)
            keep_nearer(<float*>target.triangle + at, nearness, held, own)


cdef inline float alpha_needed(const Tile* tile, const Instance* instance,
                               const SensorMaterial* material) noexcept nogil:
    if tile.kind == OPAQUE_PASS:
        return OPAQUE_ALPHA / instance.tint[3] if material.stopping == 1 else INFINITY
    if tile.kind == COVERING_PASS:
        return COVERING_ALPHA / (instance.tint[3] * material.stopping)
    return FAINTEST_ALPHA


cdef inline Vec3x4 edge_plane(Vec3x4 a, Vec3x4 b) noexcept nogil:
    """Twice a x b. This form keeps its digits on a short edge, and is exactly opposite for the neighbour: no cracks."""
    return cross4(add4(a, b), sub4(b, a))


cdef inline void draw_leaf(Tile* tile, const Projection* projection, int32_t index) noexcept nogil:
    cdef const Leaf* leaf = &projection.tree.leaves[index]
    cdef const Instance* instance = projection.instance
    cdef Vec3x4 a = projected(projection, leaf_corner(leaf, 0)), b = projected(projection, leaf_corner(leaf, 1))
    cdef Vec3x4 c = projected(projection, leaf_corner(leaf, 2))
    cdef ScreenBounds bounds = corner_bounds(tile, a)
    cdef PixelRects rects
    take_corner(tile, &bounds, b)
    take_corner(tile, &bounds, c)
    cdef int lane, i, lanes = covered_pixels(tile, &bounds, &rects)
    if not lanes:
        return
    cdef Vec3x4 normal = cross4(sub4(b, a), sub4(c, a))
    cdef f4 volume = dot4(normal, a), side = f4_choose(volume, f4_splat(0), f4_splat(-1), f4_splat(1))
    cdef int fronts = f4_at_most(volume, f4_splat(0)) ^ (15 if instance.flags & IS_MIRRORED else 0)
    lanes &= f4_at_most(f4_splat(1e-30), f4_abs(volume))
    cdef Vec3x4 functions[4]
    functions[0], functions[1] = scaled4(edge_plane(a, b), side), scaled4(edge_plane(b, c), side)
    functions[2], functions[3] = scaled4(edge_plane(c, a), side), scaled4(normal, f4_inverse(volume))
    cdef f4 terms[3][4]
    cdef f4 planes[3]
    for i in range(4):
        terms[0][i], terms[1][i], terms[2][i] = functions[i].x, functions[i].y, functions[i].z
    for i in range(3):
        f4_transpose(terms[i])
    cdef const SensorMaterial* material
    cdef Facet facet
    cdef BvhRef triangle
    cdef float needed
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        if leaf.row[lane] < 0 or is_occluded(tile, &rects, lane):
            continue
        triangle = leaf_part(index, lane)
        material = &tile.world.materials[part_of(instance, triangle).material]
        needed = alpha_needed(tile, instance, material)
        if not (material.double_sided or fronts >> lane & 1) or greatest_alpha(material) < needed:
            continue
        planes[0], planes[1], planes[2] = terms[0][lane], terms[1][lane], terms[2][lane]
        if alpha_varies(instance, material):
            prepare_facet(&facet, tile.world, instance, triangle, &tile.fan)
        fill_triangle(tile, instance, triangle, planes, &rects, lane,
                      &facet if alpha_varies(instance, material) else NULL, needed)


cdef inline int project_boxes(const Tile* tile, const Projection* projection, BvhRef part, PixelRects* rects,
                              float* depths) noexcept nogil:
    cdef Boxes4 boxes
    child_boxes(projection.tree, part, &boxes)
    cdef Vec3x4 corner = projected(projection, vec3x4(boxes.low[0], boxes.low[1], boxes.low[2]))
    cdef Vec3x4 x = scaled4(projection.columns[0], f4_sub(boxes.high[0], boxes.low[0]))
    cdef Vec3x4 y = scaled4(projection.columns[1], f4_sub(boxes.high[1], boxes.low[1]))
    cdef Vec3x4 z = scaled4(projection.columns[2], f4_sub(boxes.high[2], boxes.low[2]))
    cdef ScreenBounds bounds = corner_bounds(tile, corner)
    take_corner(tile, &bounds, add4(corner, x))
    take_corner(tile, &bounds, add4(corner, y))
    take_corner(tile, &bounds, add4(add4(corner, x), y))
    corner = add4(corner, z)
    take_corner(tile, &bounds, corner)
    take_corner(tile, &bounds, add4(corner, x))
    take_corner(tile, &bounds, add4(corner, y))
    take_corner(tile, &bounds, add4(add4(corner, x), y))
    f4_store(depths, f4_add(bounds.nearest, bounds.farthest))
    return covered_pixels(tile, &bounds, rects)


cdef inline bint takes_instance(Tile* tile, const Instance* instance) noexcept nogil:
    if not instance.flags & IS_SEEN or instance.body == tile.body:
        return False
    if instance.flags & IS_TRANSLUCENT:
        tile.saw_translucent = True
        return True
    return tile.kind == OPAQUE_PASS


cdef inline void draw_subtree(Tile* tile, const Projection* projection, BvhRef part) noexcept nogil:
    if part < 0 and projection.instance != NULL:
        draw_leaf(tile, projection, ~part >> 3)
        return
    cdef PixelRects rects
    cdef Projection inner
    cdef float depths[4]
    cdef int lane, other, lanes = project_boxes(tile, projection, part, &rects, depths)
    cdef int32_t row
    while lanes:
        lane = lowest_bit(lanes)
        for other in range(1, 4):
            lane = other if (lanes >> other) & (depths[other] < depths[lane]) else lane
        lanes ^= 1 << lane
        if is_occluded(tile, &rects, lane):
            continue
        if part >= 0:
            if projection.tree.nodes[part].child[lane]:
                draw_subtree(tile, projection, projection.tree.nodes[part].child[lane])
            continue
        row = projection.tree.leaves[~part >> 3].row[lane]
        if row >= 0 and takes_instance(tile, &tile.world.instances[row]):
            project_tree(tile, &tile.world.instances[row], &inner)
            draw_subtree(tile, &inner, inner.tree.root)


cdef inline void rasterise(Tile* tile, int kind, VisibilityBuffer* target, const float* ceiling) noexcept nogil:
    cdef Projection projection
    tile.kind, tile.target, tile.ceiling = kind, target, ceiling
    project_tree(tile, NULL, &projection)
    draw_subtree(tile, &projection, tile.world.top.root)
