# Lights the G-buffer of shaders/lib/gbuffer.glsl, four pixels at a time, as shaders/mesh.frag.glsl lights a fragment.

from fpsgl.core.common cimport (Vec3x4, add4, along4, choose4, clamp4, dot4, f4, f4_abs, f4_add, f4_along, f4_at_least,
                                f4_at_most, f4_choose, f4_complement, f4_div, f4_field, f4_inverse, f4_line, f4_min,
                                f4_mix, f4_mul, f4_of, f4_saturate, f4_scaled, f4_splat, f4_sqrt, f4_square, f4_store,
                                f4_transpose, grey4, memset, mix4, mul4, scaled4, splat4, sub4, sum4, transposed4,
                                unit4, vec3x4)
from fpsgl.core.lighting cimport LOOKUP_BIAS, ProbeGrid
from fpsgl.core.sensors cimport (BRIGHTEST_LIGHT, EYE_BIAS, SMOOTH_OFFSET, SensorSky, SkyImages, Surface4,
                                 ambient_towards, daylight, direct_light, mirrored_sky, smooth_rise, with_least_light,
                                 with_reflection)
from fpsgl.core.pixels.float_images cimport load_quad
from fpsgl.core.pixels.probe_cache cimport (GridPlace4, ProbeCache, ProbeLight4, aim_probe_light, empty_probe_cache,
                                            gather_probe_light, locate_in_grid)
from fpsgl.core.pixels.shadow_maps cimport LampShadows, SunShadows, place_in_cascades, place_in_cube, shadow_filter

cdef enum:
    SPAN_QUADS = 16

cdef extern from *:
    const float SHARED_SPACINGS "0.15f"
    const float SHARED_COSINE "0.997f"
    const float BRIGHTEST_ROOT "1.5f"  # as in shaders/lib/gbuffer.glsl

ctypedef struct DeferredFrame:
    SensorSky sky
    SkyImages images
    ProbeGrid probes  # its tree is NULL if no light is baked
    SunShadows sun_shadows
    LampShadows lamp_shadows
    int width
    int height
    const float* emission  # a second picture, which counts only where the G-buffer says so; or NULL
    float held_reach  # of the view model's lens, as a share of the camera's
    # The rest are fields of shaders/lib/frame.glsl.
    const float* right
    const float* up
    const float* forward
    const float* sun_color
    const float* fog_curve
    const float* probe_eye
    const float* blob_shadow
    const float* light_positions
    const float* light_colors
    const float* light_cones
    const float* light_tiles
    float fog_top
    float sky_exposure
    float sky_as_is
    float lantern
    int light_count
    int shadowed_count

ctypedef struct Pixels4:  # a quad of neighbours in a row, on its way from surface to light
    int lanes  # those with a surface
    bint is_sunlit
    Surface4 surface
    Vec3x4 face
    f4 occlusion
    f4 emits  # 1 or 0
    Vec3x4 mirrored  # the ray from the eye, once reflected
    GridPlace4 place
    int baked_lanes  # those for which `baked` has been looked up in this pair of rows, at these points and normals
    Vec3x4 baked_point
    Vec3x4 baked_normal
    bint is_baked_glossy
    bint shares_light  # with the quad below
    ProbeLight4 baked[2]  # along the normal, and along that ray
    Vec3x4 in_shadow_map
    Vec3x4 lamps  # their light
    f4 sun  # how much of it shines: at first, only for being beyond the shadows' reach


cdef inline Vec3x4 unpack_direction(f4 words, int bits) noexcept nogil:
    cdef int mask = (1 << bits) - 1
    cdef Vec3x4 steps = vec3x4(f4_field(words, 0, mask), f4_field(words, bits, mask), f4_field(words, 2 * bits, mask))
    return along4(grey4(f4_splat(-1)), steps, f4_splat(1 / <float>(mask // 2)))


cdef inline void unpack_surface(const f4* words, Surface4* s) noexcept nogil:
    cdef Vec3x4 root = vec3x4(f4_scaled(f4_field(words[2], 0, 1023), BRIGHTEST_ROOT / 1023),
                              f4_scaled(f4_field(words[2], 10, 2047), BRIGHTEST_ROOT / 2047),
                              f4_scaled(f4_field(words[2], 21, 1023), BRIGHTEST_ROOT / 1023))
    cdef f4 glossy = f4_field(words[2], 31, 1)
    s.normal, s.color = unpack_direction(words[1], 10), mul4(root, root)
    s.is_glossy = f4_at_most(glossy, f4_splat(0)) != 15
    if s.is_glossy:
        s.normal = unit4(s.normal)  # a highlight shows the least error in its length
        s.roughness = f4_scaled(f4_field(words[3], 20, 127), 1 / 127.0)
        s.metallic = f4_scaled(f4_field(words[3], 27, 31), 1 / 31.0)
        s.diffuse = f4_complement(s.metallic)
        s.specular = f4_mul(glossy, f4_complement(f4_mul(f4_square(f4_square(f4_square(s.roughness))), s.diffuse)))


cdef inline f4 fog_clearness(const DeferredFrame* frame, f4 rise, f4 metres) noexcept nogil:
    cdef f4 haze = f4_scaled(metres, frame.sky.fog_density)
    if f4_at_most(rise, f4_splat(frame.fog_top)) != 15:
        haze = f4_div(f4_scaled(haze, frame.fog_top), f4_at_least(rise, frame.fog_top))
    cdef f4 slope = f4_along(f4_splat(frame.fog_curve[0]), f4_line(haze, frame.fog_curve[2], frame.fog_curve[1]), haze)
    return f4_inverse(f4_along(f4_splat(1), slope, haze))


cdef inline f4 blob_shadow_factor(const DeferredFrame* frame, const Surface4* s) noexcept nogil:
    cdef Vec3x4 offset = sub4(s.point, splat4(frame.blob_shadow))
    cdef f4 within = f4_at_least(f4_line(dot4(offset, offset), -1 / frame.blob_shadow[3], 1), 0)
    return f4_line(f4_mul(f4_square(within), f4_at_least(s.normal.y, 0)), -0.6, 1)


cdef inline Vec3x4 mirrored_surroundings(const DeferredFrame* frame, const Surface4* s, Vec3x4 ray,
                                         const ProbeLight4* around) noexcept nogil:
    cdef Vec3x4 mirrored = mirrored_sky(&frame.sky, ray, s.roughness)
    cdef f4 least = f4_splat(1e-6), pattern, outdoors
    if frame.probes.tree != NULL:
        pattern = f4_div(f4_add(sum4(mirrored), least), f4_add(sum4(ambient_towards(&frame.sky, ray)), least))
        pattern = f4_mix(f4_line(f4_min(pattern, f4_splat(2)), 0.5, 0.5), f4_splat(1), s.roughness)
        outdoors = f4_mul(smooth_rise(f4_line(around.sky, 1 / 0.3, -0.5)), f4_complement(f4_square(s.roughness)))
        mirrored = mix4(scaled4(around.color, pattern), mirrored, outdoors)
    return with_least_light(&frame.sky, frame.lantern, s, mirrored, ray)


cdef inline void add_lamp(const DeferredFrame* frame, int lamp, Pixels4* span, int count) noexcept nogil:
    cdef const float* position = frame.light_positions + 4 * lamp
    cdef const float* color = frame.light_colors + 4 * lamp
    cdef const float* cone = frame.light_cones + 4 * lamp
    cdef f4 zero = f4_splat(0), squared, left, nearness, within
    cdef Pixels4* reached[SPAN_QUADS]
    cdef Vec3x4 to_light[SPAN_QUADS]
    cdef f4 strengths[SPAN_QUADS]
    cdef Vec3x4 offset
    cdef Pixels4* p
    cdef int quad, lit = 0
    for quad in range(count):
        p = span + quad
        if not p.lanes:
            continue
        offset = along4(splat4(position), p.surface.point, f4_splat(-position[3]))
        squared = f4_at_least(dot4(offset, offset), 1e-4)
        left = f4_at_least(f4_complement(f4_square(f4_scaled(squared, color[3]))), 0)
        if f4_at_most(f4_min(left, dot4(offset, p.surface.normal)), zero) != 15:
            nearness = f4_inverse(f4_sqrt(squared))
            reached[lit], to_light[lit] = p, scaled4(offset, nearness)
            within = f4_saturate(f4_add(dot4(splat4(cone), to_light[lit]), f4_splat(cone[3])))
            strengths[lit] = f4_mul(left, f4_square(f4_mul(within, nearness)))
            lit += f4_at_most(within, zero) != 15
    if lamp < frame.shadowed_count:
        for quad in range(lit):
            p = reached[quad]
            p.in_shadow_map = place_in_cube(&frame.lamp_shadows, sub4(p.surface.point, splat4(position)), p.face,
                                            frame.light_tiles[4 * lamp])
        for quad in range(lit):
            p = reached[quad]
            strengths[quad] = f4_mul(strengths[quad], shadow_filter(&frame.lamp_shadows.map, p.in_shadow_map))
    for quad in range(lit):
        p = reached[quad]
        if f4_at_most(strengths[quad], zero) != 15:
            p.lamps = along4(p.lamps, mul4(direct_light(&p.surface, to_light[quad]), splat4(color)), strengths[quad])


cdef inline void read_pixels(const DeferredFrame* frame, Vec3x4 across, f4* texels, Pixels4* p) noexcept nogil:
    """`across` is from the view's axis to them, at a depth of 1."""
    cdef bint is_parallel = frame.forward[3] != 0
    cdef Surface4* s = &p.surface
    f4_transpose(texels)
    across = scaled4(across, f4_line(f4_field(texels[1], 31, 1), frame.held_reach - 1, 1))
    cdef Vec3x4 ray = splat4(frame.forward) if is_parallel else add4(splat4(frame.forward), across)
    s.depth, s.to_eye = texels[0], scaled4(ray, f4_div(f4_splat(-1), f4_sqrt(dot4(ray, ray))))
    p.lanes = 15 & ~f4_at_most(s.depth, f4_splat(0))
    if p.lanes:
        s.point = add4(scaled4(ray, s.depth), across) if is_parallel else scaled4(ray, s.depth)
        unpack_surface(texels, s)
        s.fog = f4_complement(fog_clearness(frame, s.point.y, f4_sqrt(dot4(s.point, s.point))))
        p.face, p.emits = unpack_direction(texels[3], 4), f4_field(texels[1], 30, 1)
        p.occlusion = f4_scaled(f4_field(texels[3], 12, 255), 1 / 255.0)
        if s.is_glossy:
            p.mirrored = sub4(scaled4(s.normal, f4_scaled(dot4(s.normal, s.to_eye), 2)), s.to_eye)


cdef inline bint can_share_light(const DeferredFrame* frame, const Pixels4* p) noexcept nogil:
    """Baked light changes slowly, so a quad takes that of the one below it, if they are close and in one plane."""
    cdef Vec3x4 offset = scaled4(sub4(p.surface.point, p.baked_point), f4_splat(frame.probe_eye[3]))
    cdef int alike = (f4_at_most(dot4(offset, offset), f4_splat(SHARED_SPACINGS * SHARED_SPACINGS))
                      & f4_at_most(f4_abs(dot4(offset, p.baked_normal)), f4_splat(SMOOTH_OFFSET))
                      & f4_at_most(f4_splat(SHARED_COSINE), dot4(p.surface.normal, p.baked_normal)))
    return not p.lanes & ~(alike & p.baked_lanes) and p.surface.is_glossy == p.is_baked_glossy


cdef inline void locate_pixels(const DeferredFrame* frame, Pixels4* p) noexcept nogil:
    cdef Vec3x4 point = along4(splat4(frame.probe_eye), p.surface.point, f4_splat(frame.probe_eye[3]))
    point = along4(along4(point, p.face, f4_splat(<float>LOOKUP_BIAS)), p.surface.to_eye, f4_splat(<float>EYE_BIAS))
    p.baked_lanes, p.baked_point, p.baked_normal = p.lanes, p.surface.point, p.surface.normal
    p.is_baked_glossy = p.surface.is_glossy
    locate_in_grid(&frame.probes, point, &p.place)
    aim_probe_light(&p.baked[0], p.surface.normal)
    if p.surface.is_glossy:
        aim_probe_light(&p.baked[1], p.mirrored)


cdef inline void aim_at_sun(const DeferredFrame* frame, Pixels4* p) noexcept nogil:
    """Sun where nothing bounces is a leak at a joint of thin walls, so there it looks further into the room."""
    cdef float dark = 0.02, retreat = 3
    cdef Vec3x4 lift = p.face
    cdef f4 darkness
    p.is_sunlit = p.lanes & ~f4_at_most(dot4(p.surface.normal, splat4(frame.sky.to_sun)), f4_splat(0))
    if p.is_sunlit and frame.sun_shadows.count:
        if frame.probes.tree != NULL:
            darkness = f4_saturate(f4_line(p.baked[0].color.y, -1 / (dark * frame.sun_color[1] + <float>1e-9), 1))
            lift = along4(p.face, add4(p.face, p.surface.to_eye), f4_scaled(darkness, retreat))
        p.in_shadow_map = place_in_cascades(&frame.sun_shadows, p.surface.point, lift, &p.sun)


cdef inline Vec3x4 light_surface(const DeferredFrame* frame, const Pixels4* p) noexcept nogil:
    cdef const Surface4* s = &p.surface
    cdef Vec3x4 light = p.baked[0].color if frame.probes.tree != NULL else ambient_towards(&frame.sky, s.normal)
    light = mul4(with_least_light(&frame.sky, frame.lantern, s, light, s.normal), s.color)
    if s.is_glossy:
        light = with_reflection(s, light, mirrored_surroundings(frame, s, p.mirrored, &p.baked[1]))
    light = scaled4(light, f4_mul(p.occlusion, blob_shadow_factor(frame, s)))
    if p.is_sunlit:
        light = along4(light, mul4(direct_light(s, splat4(frame.sky.to_sun)), splat4(frame.sun_color)),
                       p.sun if frame.sun_shadows.count else f4_splat(1))
    return add4(light, p.lamps) if frame.light_count else light


cdef inline void write_pixels(const DeferredFrame* frame, const Pixels4* p, int x, int y, f4* texels) noexcept nogil:
    cdef float far = 1e6
    cdef const Surface4* s = &p.surface
    cdef Vec3x4 fog = splat4(frame.sky.fog_color), light = fog, ray, sky
    cdef f4 zero = f4_splat(0), as_is = zero, hidden, sky_as_is = f4_splat(frame.sky_as_is)
    if p.lanes:
        light = light_surface(frame, p)
        if frame.emission != NULL and f4_at_most(p.emits, zero) != 15:
            load_quad(frame.emission + 4 * <size_t>y * frame.width, x, frame.width, texels)
            light = choose4(p.emits, zero, light, add4(light, transposed4(texels, &hidden)))
        light = scaled4(light, f4_splat(frame.sky.exposure))
        light, as_is = mix4(clamp4(light, 0, BRIGHTEST_LIGHT), fog, s.fog), f4_scaled(s.fog, frame.sky.fog_color[3])
    if p.lanes != 15 and frame.images.clouds != NULL:
        ray = sub4(grey4(zero), s.to_eye)
        sky = scaled4(daylight(&frame.sky, &frame.images, ray), f4_splat(frame.sky_exposure))
        if frame.fog_curve[3]:
            hidden = f4_complement(fog_clearness(frame, f4_scaled(ray.y, far), f4_splat(far)))
            sky, sky_as_is = mix4(sky, fog, hidden), f4_mix(sky_as_is, f4_splat(frame.sky.fog_color[3]), hidden)
        light, as_is = choose4(s.depth, zero, sky, light), f4_choose(s.depth, zero, sky_as_is, as_is)
    texels[0], texels[1], texels[2], texels[3] = light.x, light.y, light.z, as_is
    f4_transpose(texels)


cdef inline void light_span(const DeferredFrame* frame, ProbeCache* cache, Pixels4* span, float* row, int x,
                            int y) noexcept nogil:
    """Each step is a loop of its own, so that the processor can work on several quads while one waits for memory."""
    cdef int count = min(SPAN_QUADS, (frame.width - x + 3) // 4), last = frame.width - 1, quad, i
    cdef Vec3x4 upwards = scaled4(splat4(frame.up), f4_splat((2 * y + 1) / <float>frame.height - 1))
    cdef Pixels4* p
    cdef f4 texels[4]
    cdef f4 screen_x
    for quad in range(count):
        load_quad(row, x + 4 * quad, frame.width, texels)
        screen_x = f4_line(f4_add(f4_splat(x + 4 * quad), f4_of(0.5, 1.5, 2.5, 3.5)), 2 / <float>frame.width, -1)
        read_pixels(frame, along4(upwards, splat4(frame.right), screen_x), texels, &span[quad])
    if frame.probes.tree != NULL:
        for quad in range(count):
            p = &span[quad]
            p.baked_lanes *= y & 1
            p.shares_light = not p.lanes or (p.baked_lanes and can_share_light(frame, p))
            if not p.shares_light:
                locate_pixels(frame, p)
        for quad in range(count):
            p = &span[quad]
            if not p.shares_light:
                gather_probe_light(&frame.probes, cache, &p.place, p.lanes, p.baked, 1 + p.surface.is_glossy)
    for quad in range(count):
        span[quad].is_sunlit = False
        if span[quad].lanes:
            aim_at_sun(frame, &span[quad])
    for quad in range(count if frame.sun_shadows.count else 0):
        p = &span[quad]
        if p.is_sunlit:
            p.sun = f4_mix(shadow_filter(&frame.sun_shadows.map, p.in_shadow_map), f4_splat(1), p.sun)
    for quad in range(count if frame.light_count else 0):
        span[quad].lamps = grey4(f4_splat(0))
    for i in range(frame.light_count):
        add_lamp(frame, i, span, count)
    for quad in range(count):
        write_pixels(frame, &span[quad], x + 4 * quad, y, texels)
        for i in range(4):
            if x + 4 * quad + i <= last:
                f4_store(row + 4 * (x + 4 * quad + i), texels[i])


cdef inline void light_rows(const DeferredFrame* frame, float* image, int start, int stop) noexcept nogil:
    """In place: each texel of the G-buffer becomes one of light."""
    cdef ProbeCache cache
    cdef Pixels4 span[SPAN_QUADS]
    cdef int column, y
    empty_probe_cache(&cache)
    for column in range((frame.width - 1) // (4 * SPAN_QUADS) + 1):
        memset(span, 0, sizeof(span))
        for y in range(start, stop):
            light_span(frame, &cache, span, image + 4 * <size_t>y * frame.width, 4 * SPAN_QUADS * column, y)
