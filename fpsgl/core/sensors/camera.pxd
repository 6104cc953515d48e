# Draws one tile of one camera's view. A tile depends on no other, so any thread may take it.

from fpsgl.core.common cimport (Basis, Pose, Vec3, along, basis_of, f4_load, f4_splat, int32_t, memcpy, memset, negated,
                                scaled, sub, uint32_t, uint8_t)
from fpsgl.core.geometry cimport BvhRef, NO_TRIANGLE
from fpsgl.core.sensors.facets cimport Facet, Fragment, RayFan, prepare_facet, read_fragment, write_normal
from fpsgl.core.sensors.lanes cimport Vec3x4, f4_choose, f4_lane, f4_of, grey4
from fpsgl.core.sensors.raster cimport (COVERING_PASS, LAYER_PASS, OPAQUE_PASS, TILE_PIXELS, TILE_SIZE, TILE_STRIDE,
                                        Tile, VisibilityBuffer, rasterise)
from fpsgl.core.sensors.scene cimport Instance, SensorWorld, effective_alpha, part_of
from fpsgl.core.sensors.shading cimport Blend4, Lighting, ViewLights, choose_lights, finish_pixels, shade_pixels
from fpsgl.core.sensors.shadows cimport find_shadows

cdef enum:
    MAX_LAYERS = 4  # translucent surfaces that are blended at one pixel, from the front
    CACHED_FACETS = 256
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
    Fragment fragments[TILE_PIXELS]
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
    for y in range(tile.height):
        at, pixel = y * TILE_STRIDE, first + <size_t>y * stride
        for x in range(tile.width if out.depth != NULL else 0):
            out.depth[pixel + x] = 1 / (seen.nearness[at + x] * (seen.triangle[at + x] != NO_TRIANGLE))
        for x in range(tile.width if out.ids != NULL or out.parts != NULL or out.instances != NULL else 0):
            write_labels(out, pixel + x, tile.world.instances + seen.instance[at + x], seen.triangle[at + x])
        for x in range(tile.width if out.normals != NULL else 0):
            if seen.triangle[at + x] == NO_TRIANGLE:
                memset(out.normals + 3 * (pixel + x), 0, 3 * sizeof(float))
            else:
                write_normal(facet_at(tile, scratch, seen, at + x), x, y, out.normals + 3 * (pixel + x))


cdef inline int filled_lanes(const BvhRef* triangles) noexcept nogil:
    return (triangles[0] < 0) | (triangles[1] < 0) << 1 | (triangles[2] < 0) << 2 | (triangles[3] < 0) << 3


cdef inline void shade_layer(const Tile* tile, const Lighting* lighting, TileScratch* scratch,
                             const VisibilityBuffer* seen, bint is_opaque) noexcept nogil:
    cdef int x, y, at, i, lanes
    cdef const Facet* facet
    cdef Fragment* fragment
    cdef float alpha
    for y in range(tile.height):
        for x in range(0, tile.width, 4):
            at = y * TILE_STRIDE + x
            lanes = filled_lanes(seen.triangle + at)
            for i in range(4 if lanes else 0):
                fragment = &scratch.fragments[at + i]
                if not lanes >> i & 1:
                    memset(fragment, 0, sizeof(Fragment))
                    continue
                facet = facet_at(tile, scratch, seen, at + i)
                read_fragment(tile.world, facet, x + i, y, fragment)
                alpha = 1
                if not is_opaque:
                    alpha = effective_alpha(facet.material, f4_lane(fragment.color, 3)) * facet.instance.tint[3]
                fragment.color = f4_choose(f4_of(0, 0, 0, 1), f4_splat(0), fragment.color, f4_splat(alpha))
    for i in range(scratch.lights.count):
        if scratch.lights.lights[i].casts_shadow:
            find_shadows(tile, seen, scratch.fragments, scratch.lights.lights[i], scratch.lights.states[i])
    for y in range(tile.height):
        for x in range(0, tile.width, 4):
            at = y * TILE_STRIDE + x
            lanes = filled_lanes(seen.triangle + at)
            if lanes:
                shade_pixels(tile, lighting, &scratch.lights, scratch.fragments + at, f4_load(seen.nearness + at), x, y,
                             lanes, &scratch.blends[at >> 2])


cdef inline void draw_color(Tile* tile, const Lighting* lighting, TileScratch* scratch, uint8_t* out,
                            int stride) noexcept nogil:
    """Translucent surfaces are found by depth peeling: each pass takes the nearest behind those of the last."""
    cdef int x, y, i, pixels = tile.height * TILE_STRIDE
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
    cdef Vec3x4 color
    cdef uint8_t row[3 * TILE_SIZE]
    for y in range(tile.height):
        for x in range(0, tile.width, 4):
            color = finish_pixels(tile, lighting, &scratch.blends[(y * TILE_STRIDE + x) >> 2], x, y)
            for i in range(4):
                row[3 * (x + i)] = <uint8_t>f4_lane(color.x, i)
                row[3 * (x + i) + 1] = <uint8_t>f4_lane(color.y, i)
                row[3 * (x + i) + 2] = <uint8_t>f4_lane(color.z, i)
        memcpy(out + 3 * <size_t>y * stride, row, 3 * tile.width)


cdef inline bint any_triangle(const BvhRef* triangles, int count) noexcept nogil:
    cdef BvhRef together = NO_TRIANGLE
    cdef int i
    for i in range(count):
        together |= triangles[i]
    return together != NO_TRIANGLE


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
    cdef float farthest = <float>(1 / lens.far), nearest = 1 / tile.near
    for i in range(pixels):
        scratch.opaque.nearness[i], scratch.ceiling[i] = farthest, nearest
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
