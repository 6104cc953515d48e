# Draws one tile of one camera's view. A tile depends on no other, so any thread may take it.

from fpsgl.core.common cimport (Basis, INFINITY, Pose, Vec3, Vec3x4, along, basis_of, f4, f4_at_most, f4_choose,
                                f4_inverse, f4_line, f4_load, f4_splat, f4_store, f4_store_whole, grey4, int32_t,
                                lowest_bit, memcpy, memset, most4, negated, scaled, sub, uint32_t, uint8_t, unit4)
from fpsgl.core.geometry cimport BvhRef, NO_TRIANGLE
from fpsgl.core.sensors.facets cimport (Facet, Fragments, RayFan, merge_fragments, prepare_facet, read_fragments,
                                        write_normal)
from fpsgl.core.sensors.raster cimport (COVERING_PASS, FAINTEST_ALPHA, LAYER_PASS, OPAQUE_PASS, TILE_PIXELS, TILE_SIZE,
                                        TILE_STRIDE, Tile, VisibilityBuffer, rasterise)
from fpsgl.core.sensors.scene cimport Instance, SensorWorld, part_of
from fpsgl.core.sensors.shading cimport (Blend4, Lighting, Surface4, ViewLights, add_backdrop, choose_lights,
                                         pixel_rays, prepare_surface, shade_pixels, shown_light)
from fpsgl.core.sensors.shadows cimport find_shadows
from fpsgl.core.sensors.sky cimport SRGB_STEPS

cdef enum:
    MAX_LAYERS = 4  # translucent surfaces that are blended at one pixel, from the front
    CACHED_FACETS = 256
    ROW_QUADS = TILE_SIZE >> 2
    TILE_QUADS = TILE_PIXELS >> 2

ctypedef struct SensorOutputs:  # NULL where not asked for
    uint8_t* color
    float* depth
    float* normals
    int32_t* ids
    int32_t* parts
    int32_t* instances

ctypedef struct SensorLens:
    int width
    int height
    double pixel  # its side at a depth of 1 m
    double near
    double far

ctypedef struct TileScratch:
    VisibilityBuffer opaque
    VisibilityBuffer layer
    float ceiling[TILE_PIXELS]
    Blend4 blends[TILE_QUADS]
    Facet facets[CACHED_FACETS]
    ViewLights lights


cdef inline int tiles_along(int pixels) noexcept nogil:
    return (pixels + TILE_SIZE - 1) // TILE_SIZE


cdef inline void write_labels(const SensorOutputs* out, size_t at, const Instance* instance,
                              BvhRef triangle) noexcept nogil:
    if out.ids != NULL:
        out.ids[at] = 0 if triangle == NO_TRIANGLE else instance.node
    if out.parts != NULL:
        out.parts[at] = -1 if triangle == NO_TRIANGLE else part_of(instance, triangle).number
    if out.instances != NULL:
        out.instances[at] = -1 if triangle == NO_TRIANGLE else instance.number


cdef inline const Facet* facet_at(const Tile* tile, TileScratch* scratch, const VisibilityBuffer* seen,
                                  int at) noexcept nogil:
    cdef const Instance* instance = &tile.world.instances[seen.instance[at]]
    cdef BvhRef triangle = seen.triangle[at]
    cdef Facet* facet = &scratch.facets[(<uint32_t>(triangle + 977 * seen.instance[at]) * 2654435761U) >> 24]
    if facet.triangle != triangle or facet.instance != instance:
        prepare_facet(facet, tile.world, instance, triangle, &tile.fan)
    return facet


cdef inline void write_surfaces(const Tile* tile, TileScratch* scratch, const VisibilityBuffer* seen,
                                const SensorOutputs* out, size_t first, int stride) noexcept nogil:
    cdef int x, y, at
    cdef size_t pixel
    cdef float depths[TILE_SIZE]
    cdef f4 nearness
    for y in range(tile.height):
        at, pixel = y * TILE_STRIDE, first + <size_t>y * stride
        if out.depth != NULL:
            for x in range(0, tile.width, 4):
                nearness = f4_load(seen.nearness + at + x)
                f4_store(depths + x, f4_choose(nearness, f4_splat(tile.farthest), f4_splat(INFINITY),
                                               f4_inverse(nearness)))
            memcpy(out.depth + pixel, depths, tile.width * sizeof(float))
        for x in range(tile.width if out.ids != NULL or out.parts != NULL or out.instances != NULL else 0):
            write_labels(out, pixel + x, tile.world.instances + seen.instance[at + x], seen.triangle[at + x])
        for x in range(tile.width if out.normals != NULL else 0):
            if seen.triangle[at + x] == NO_TRIANGLE:
                memset(out.normals + 3 * (pixel + x), 0, 3 * sizeof(float))
            else:
                write_normal(facet_at(tile, scratch, seen, at + x), x, y, out.normals + 3 * (pixel + x))


cdef inline int gather_fragments(const Tile* tile, TileScratch* scratch, const VisibilityBuffer* seen, int x, int y,
                                 Fragments* fragments) noexcept nogil:
    """Of four pixels, one triangle at a time. Returns the lanes that have any."""
    cdef int at = y * TILE_STRIDE + x, filled = 0, left, same, lane, i
    cdef const BvhRef* triangles = seen.triangle + at
    cdef const int32_t* instances = seen.instance + at
    cdef Fragments other
    for i in range(4):
        filled |= (triangles[i] != NO_TRIANGLE) << i
    left = filled
    while left:
        lane, same = lowest_bit(left), 0
        for i in range(4):
            same |= ((triangles[i] == triangles[lane]) & (instances[i] == instances[lane])) << i
        read_fragments(tile.world, facet_at(tile, scratch, seen, at + lane), x, y, lane,
                       fragments if left == filled else &other)
        if left != filled:
            merge_fragments(fragments, &other, same)
        left &= ~same
    return filled


cdef inline void shade_layer(const Tile* tile, const Lighting* lighting, TileScratch* scratch,
                             const VisibilityBuffer* seen, bint is_opaque) noexcept nogil:
    """Each stage runs along a whole row, since a processor overlaps short chains of work better than long ones."""
    cdef Fragments row[ROW_QUADS]
    cdef Surface4 surfaces[ROW_QUADS]
    cdef int lanes[ROW_QUADS]
    cdef int y, at, i, quads = (tile.width + 3) >> 2
    for i in range(scratch.lights.count):
        if scratch.lights.lights[i].casts_shadow:
            find_shadows(tile, seen, scratch.lights.lights[i], scratch.lights.states[i])
    for y in range(tile.height):
        for i in range(quads):
            lanes[i] = gather_fragments(tile, scratch, seen, 4 * i, y, &row[i])
            if is_opaque:
                row[i].alpha = f4_splat(1)
        at = y * TILE_STRIDE
        for i in range(quads):
            if lanes[i]:
                prepare_surface(tile, &lighting.sky, &row[i], f4_load(seen.nearness + at + 4 * i), 4 * i, y,
                                &surfaces[i])
        for i in range(quads):
            if lanes[i]:
                shade_pixels(tile, lighting, &scratch.lights, &row[i], &surfaces[i], at + 4 * i, lanes[i],
                             &scratch.blends[(at >> 2) + i])


cdef inline bint any_triangle(const BvhRef* triangles, int count) noexcept nogil:
    cdef BvhRef together = NO_TRIANGLE
    cdef int i
    for i in range(count):
        together |= triangles[i]
    return together != NO_TRIANGLE


cdef inline void write_colors(const Tile* tile, const Lighting* lighting, Blend4* blends, int y,
                              uint8_t* out) noexcept nogil:
    cdef int32_t channels[3][TILE_SIZE]
    cdef const uint8_t* srgb = lighting.images.srgb
    cdef Vec3x4 color
    cdef Vec3x4 rays[ROW_QUADS]
    cdef int open_quads[ROW_QUADS]
    cdef int x, i, count = 0
    for i in range((tile.width + 3) >> 2):
        open_quads[count] = i
        count += f4_at_most(most4(blends[i].through), f4_splat(FAINTEST_ALPHA)) != 15
    for i in range(count):
        rays[i] = unit4(pixel_rays(&tile.fan, 4 * open_quads[i], y))
    for i in range(count):
        add_backdrop(lighting, rays[i], &blends[open_quads[i]])
    for x in range(0, tile.width, 4):
        color = shown_light(&blends[x >> 2])
        f4_store_whole(&channels[0][x], f4_line(color.x, SRGB_STEPS, 0.5))
        f4_store_whole(&channels[1][x], f4_line(color.y, SRGB_STEPS, 0.5))
        f4_store_whole(&channels[2][x], f4_line(color.z, SRGB_STEPS, 0.5))
    for x in range(tile.width):
        out[0], out[1], out[2] = srgb[channels[0][x]], srgb[channels[1][x]], srgb[channels[2][x]]
        out += 3


cdef inline void draw_color(Tile* tile, const Lighting* lighting, TileScratch* scratch, uint8_t* out,
                            int stride) noexcept nogil:
    """Translucent surfaces are found by depth peeling: each pass takes the nearest behind those of the last."""
    cdef int y, i, pixels = tile.height * TILE_STRIDE
    cdef Blend4 empty
    empty.light, empty.as_is, empty.through = grey4(f4_splat(0)), f4_splat(0), grey4(f4_splat(1))
    for i in range(pixels >> 2):
        scratch.blends[i] = empty
    for _ in range(MAX_LAYERS if tile.saw_translucent else 0):
        memcpy(scratch.layer.nearness, scratch.opaque.nearness, pixels * sizeof(float))
        memset(scratch.layer.triangle, NO_TRIANGLE, pixels * sizeof(BvhRef))
        rasterise(tile, LAYER_PASS, &scratch.layer, scratch.ceiling)
        if not any_triangle(scratch.layer.triangle, pixels):
            break
        shade_layer(tile, lighting, scratch, &scratch.layer, False)
        memcpy(scratch.ceiling, scratch.layer.nearness, pixels * sizeof(float))
    shade_layer(tile, lighting, scratch, &scratch.opaque, True)
    for y in range(tile.height):
        write_colors(tile, lighting, &scratch.blends[y * TILE_STRIDE >> 2], y, out + 3 * <size_t>y * stride)


cdef inline void draw_tile(const SensorWorld* world, const Lighting* lighting, const SensorLens* lens, Pose pose,
                           int32_t body, size_t view, int number, const SensorOutputs* out,
                           TileScratch* scratch) noexcept nogil:
    cdef Tile tile
    cdef int columns = tiles_along(lens.width), left = number % columns * TILE_SIZE, top = number // columns * TILE_SIZE
    cdef Basis axes = basis_of(pose.rotation)
    cdef double middle_x = 0.5 * (lens.width - 1) - left, middle_y = 0.5 * (lens.height - 1) - top
    cdef Vec3 forward = negated(axes.z), across = scaled(axes.x, lens.pixel), down = scaled(axes.y, -lens.pixel)
    tile.world, tile.body, tile.near, tile.saw_translucent = world, body, <float>lens.near, False
    tile.width, tile.height = min(lens.width - left, TILE_SIZE), min(lens.height - top, TILE_SIZE)
    tile.fan = RayFan(sub(pose.position, world.origin), along(along(forward, across, -middle_x), down, -middle_y),
                      across, down)
    tile.to_pixels = Basis(along(scaled(axes.x, 1 / lens.pixel), forward, middle_x),
                           along(scaled(axes.y, -1 / lens.pixel), forward, middle_y), forward)
    cdef int i, pixels = tile.height * TILE_STRIDE
    cdef float nearest = 1 / tile.near
    tile.farthest = <float>(1 / lens.far)
    for i in range(pixels):
        scratch.opaque.nearness[i], scratch.ceiling[i] = tile.farthest, nearest
    memset(scratch.opaque.triangle, NO_TRIANGLE, pixels * sizeof(BvhRef))
    for i in range(CACHED_FACETS if out.color != NULL or out.normals != NULL else 0):
        scratch.facets[i].triangle = NO_TRIANGLE
    rasterise(&tile, OPAQUE_PASS, &scratch.opaque, scratch.ceiling)

    cdef const VisibilityBuffer* seen = &scratch.opaque
    cdef size_t first = (view * lens.height + top) * lens.width + left
    if tile.saw_translucent:
        scratch.layer, seen = scratch.opaque, &scratch.layer
        rasterise(&tile, COVERING_PASS, &scratch.layer, scratch.ceiling)
    write_surfaces(&tile, scratch, seen, out, first, lens.width)
    if out.color != NULL:
        choose_lights(&tile, lighting, forward, &scratch.lights)
        draw_color(&tile, lighting, scratch, out.color + 3 * first, lens.width)
