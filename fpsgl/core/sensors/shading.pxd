# Deferred shading of four pixels at a time, by the formulas of shaders/lib/lighting.glsl.

from fpsgl.core.common cimport (INFINITY, Vec3, Vec3x4, add, add4, along, along4, clamp4, dot, dot4, f4, f4_abs, f4_add,
                                f4_along, f4_at_least, f4_at_most, f4_choose, f4_complement, f4_div, f4_from_bytes,
                                f4_inverse, f4_line, f4_mix, f4_mul, f4_of, f4_of_bits, f4_of_lanes, f4_saturate,
                                f4_scaled, f4_splat, f4_sqrt, f4_square, f4_sub, grey4, lane_vector, memcpy, mix4, mul4,
                                scaled, scaled4, splat4, spread4, sub, sub4, transposed4, uint32_t, uint8_t, unit4,
                                vec3)
from fpsgl.core.lighting cimport (CubeFaces, LOOKUP_BIAS, ProbeGrid, RGBE_BIAS, SKY_LEVELS, corner_weights,
                                  faces_towards, find_region, probe_light)
from fpsgl.core.sensors.facets cimport Fragments, RayFan
from fpsgl.core.sensors.raster cimport TILE_PIXELS, Tile
from fpsgl.core.sensors.shadows cimport SensorLight, light_source, pixel_ray
from fpsgl.core.sensors.sky cimport (BRIGHTEST_LIGHT, SensorSky, SkyImages, ambient_towards, backdrop_towards,
                                     mirrored_sky, smooth_rise, tone_map, with_fill_light)

cdef enum:
    MAX_SENSOR_LIGHTS = 65  # in one view, with the sun

cdef extern from *:
    const float PLAIN_REFLECTANCE "0.04f"
    const float FAINTEST_LANTERN "3e-5f"
    const double EYE_BIAS "0.06"  # probe spacings, as in shaders/lib/probes.glsl
    const float SMOOTH_OFFSET "0.02f"  # probe spacings out of a plane,
    const float SMOOTH_COSINE "0.99f"  # and the turn of a normal, over which baked light is interpolated

ctypedef struct Lighting:
    SensorSky sky
    SkyImages images
    ProbeGrid probes
    bint has_probes
    const SensorLight* lights
    int light_count
    int most_lights

ctypedef struct ViewLights:
    const SensorLight* lights[MAX_SENSOR_LIGHTS]
    int count
    float lantern
    uint8_t states[MAX_SENSOR_LIGHTS][TILE_PIXELS]

ctypedef struct Surface4:
    Vec3x4 point  # from the eye
    Vec3x4 to_eye
    Vec3x4 normal
    Vec3x4 color
    f4 roughness
    f4 metallic
    f4 diffuse  # the share that is neither metal nor glass
    f4 specular  # the weight of reflections
    f4 fog
    f4 depth
    bint is_glossy  # in any lane

ctypedef struct Blend4:
    Vec3x4 light  # of the layers so far, from the front
    f4 as_is  # the share of it that is not tone mapped
    Vec3x4 through  # what they let through


cdef inline float lantern_strength(const Tile* tile, const Lighting* lighting) noexcept nogil:
    """It fades as the baked light at the eye rises."""
    cdef double around = 0, fill = lighting.sky.fill, sign
    cdef Vec3 color
    cdef int side
    if not (lighting.has_probes and fill):
        return 0
    for side in range(6):
        sign = -1 if side & 1 else 1
        color = probe_light(&lighting.probes, add(tile.world.origin, tile.fan.origin),
                            scaled(vec3(side >> 1 == 0, side >> 1 == 1, side >> 1 == 2), sign)).color
        around += (color.x + color.y + color.z) / 18
    cdef double brightness = 1 + around / fill
    return <float>(fill / (brightness * brightness * brightness))


cdef inline void choose_lights(const Tile* tile, const Lighting* lighting, Vec3 forward,
                               ViewLights* chosen) noexcept nogil:
    """The brightest as seen from the eye, of those that reach in front of it."""
    cdef double importances[MAX_SENSOR_LIGHTS + 1]
    cdef const SensorLight* light
    cdef double importance
    cdef Vec3 source
    cdef int i, at
    chosen.count, chosen.lantern = 0, lantern_strength(tile, lighting)
    for i in range(lighting.light_count):
        light = &lighting.lights[i]
        source, importance = light_source(tile, light), max(light.color[0], light.color[1], light.color[2])
        if importance <= 0 or (light.is_local and dot(source, forward) < -light.reach):
            continue
        importance = importance / (1 + dot(source, source)) if light.is_local else INFINITY
        at, chosen.count = chosen.count, min(chosen.count + 1, lighting.most_lights)
        while at and importances[at - 1] < importance:
            if at < chosen.count:
                importances[at], chosen.lights[at] = importances[at - 1], chosen.lights[at - 1]
            at -= 1
        if at < chosen.count:
            importances[at], chosen.lights[at] = importance, light


cdef inline f4 fresnel_rise(f4 cosine) noexcept nogil:
    cdef f4 grazing = f4_saturate(f4_complement(cosine))
    return f4_mul(f4_square(f4_square(grazing)), grazing)


cdef inline Vec3x4 head_on_reflectance(const Surface4* s) noexcept nogil:
    return mix4(grey4(f4_splat(PLAIN_REFLECTANCE)), s.color, s.metallic)


cdef inline Vec3x4 direct_light(const Surface4* s, Vec3x4 to_light) noexcept nogil:
    cdef f4 facing = f4_at_least(dot4(s.normal, to_light), 0), one = f4_splat(1)
    if not s.is_glossy:
        return scaled4(s.color, facing)
    cdef Vec3x4 halfway = unit4(add4(to_light, s.to_eye))
    cdef f4 rise = fresnel_rise(dot4(halfway, s.to_eye)), alpha = f4_at_least(f4_square(s.roughness), 0.004)
    cdef f4 entering = f4_complement(f4_mul(s.specular, f4_mix(f4_splat(PLAIN_REFLECTANCE), one, rise)))
    cdef f4 nv = f4_abs(dot4(s.normal, s.to_eye))
    cdef f4 spread = f4_along(one, f4_square(dot4(s.normal, halfway)), f4_sub(f4_square(alpha), one))
    cdef f4 masking = f4_mix(f4_scaled(f4_mul(facing, nv), 2), f4_add(facing, nv), alpha)
    cdef f4 lobe = f4_div(f4_square(alpha), f4_mul(f4_square(f4_at_least(spread, 1e-6)), f4_line(masking, 2, 2e-5)))
    return scaled4(along4(scaled4(s.color, f4_mul(entering, s.diffuse)),
                          mix4(head_on_reflectance(s), grey4(one), rise), f4_mul(lobe, s.specular)), facing)


cdef inline Vec3x4 punctual_light(const Surface4* s, const SensorLight* light, Vec3 source) noexcept nogil:
    if not light.is_local:
        return direct_light(s, spread4(source))
    cdef Vec3x4 offset = sub4(spread4(source), s.point)
    cdef f4 squared = f4_at_least(dot4(offset, offset), 1e-4), nearness = f4_inverse(f4_sqrt(squared))
    cdef Vec3x4 to_light = scaled4(offset, nearness)
    cdef f4 cone = f4_saturate(f4_add(dot4(splat4(light.cone), to_light), f4_splat(light.cone[3])))
    cdef f4 left = f4_at_least(f4_complement(f4_square(f4_scaled(squared, light.falloff))), 0)
    return scaled4(direct_light(s, to_light), f4_mul(left, f4_square(f4_mul(nearness, cone))))


cdef inline f4 probe_lanes(const ProbeGrid* grid, Vec3 point, Vec3 normal) noexcept nogil:
    """`probe_light` as red, green, blue and open sky, for a point in spacings past the grid's origin."""
    cdef Vec3 within
    cdef size_t region = find_region(grid, along(point, normal, LOOKUP_BIAS), &within)
    cdef const uint32_t* block = grid.blocks + 48 * region
    cdef CubeFaces faces = faces_towards(normal)
    cdef f4 total = f4_splat(0), face
    cdef float weights[8]
    cdef float sky = 0, face_sky
    cdef uint32_t packed
    cdef int axis, corner
    corner_weights(within, weights)
    for axis in range(3):
        if faces.weight[axis] > 0:
            face, face_sky = f4_splat(0), 0
            for corner in range(8):
                packed = block[8 * faces.face[axis] + corner]
                face = f4_along(face, f4_scaled(f4_from_bytes(packed), weights[corner]),
                                f4_of_bits((127 - RGBE_BIAS + (packed >> 27)) << 23))
                face_sky += weights[corner] * (packed >> 24 & SKY_LEVELS)
            total = f4_along(total, face, f4_splat(<float>faces.weight[axis]))
            sky += face_sky * <float>faces.weight[axis]
    return f4_choose(f4_of(0, 0, 0, 1), f4_splat(0), total, f4_splat(sky / <float>SKY_LEVELS))


cdef inline Vec3x4 baked_light(const Tile* tile, const ProbeGrid* grid, const Surface4* s, Vec3x4 towards, int lanes,
                               f4* open_sky) noexcept nogil:
    """Where four pixels lie close together in one plane, the middle two are interpolated."""
    # What lies towards the eye is in the same room, even for a pixel right in a corner.
    cdef f4 nearer = f4_splat(<float>(EYE_BIAS * grid.spacing))
    cdef Vec3x4 points = add4(along4(s.point, s.to_eye, nearer),
                              spread4(sub(add(tile.world.origin, tile.fan.origin), grid.origin)))
    points = scaled4(points, f4_splat(<float>(1 / grid.spacing)))
    cdef Vec3x4 offsets = sub4(points, spread4(lane_vector(points, 0)))
    cdef bint is_smooth = 15 == (lanes & f4_at_most(dot4(offsets, offsets), f4_splat(1))
                                 & f4_at_most(f4_abs(dot4(offsets, s.normal)), f4_splat(SMOOTH_OFFSET))
                                 & f4_at_most(f4_splat(SMOOTH_COSINE), dot4(towards, spread4(lane_vector(towards, 0)))))
    cdef f4 found[4]
    cdef int lane
    for lane in range(4):
        found[lane] = f4_splat(0)
        if (0b1001 if is_smooth else lanes) >> lane & 1:
            found[lane] = probe_lanes(grid, lane_vector(points, lane), lane_vector(towards, lane))
    for lane in range(1, 3 if is_smooth else 0):
        found[lane] = f4_mix(found[0], found[3], f4_splat(lane / <float>3))
    return transposed4(found, open_sky)


cdef inline Vec3x4 with_least_light(const SensorSky* sky, float lantern, const Surface4* s, Vec3x4 light,
                                    Vec3x4 towards) noexcept nogil:
    """The fill, and while the eye is in the dark, its warm lantern and a cool light from above."""
    light = with_fill_light(sky, light, towards)
    if lantern < FAINTEST_LANTERN:
        return light
    cdef float reach = 7
    cdef f4 warm = f4_div(f4_line(f4_square(f4_at_least(dot4(towards, s.to_eye), 0)), 0.9, 0.1),
                          f4_line(f4_square(s.depth), 1 / (reach * reach), 1))
    cdef f4 above = f4_line(dot4(towards, spread4(vec3(0.45, 0.85, 0.25))), 0.5, 0.5)
    light = along4(light, spread4(scaled(vec3(7, 5, 2.9), lantern)), warm)
    return along4(light, spread4(scaled(vec3(2, 2.4, 3.1), lantern)), f4_mul(f4_square(above), above))


cdef inline Vec3x4 with_reflection(const Surface4* s, Vec3x4 diffuse, Vec3x4 mirrored) noexcept nogil:
    """A glossy surface's share of each."""
    cdef f4 one = f4_splat(1), kept = f4_line(f4_square(s.roughness), -0.3, 1)
    cdef f4 rise = f4_mul(fresnel_rise(f4_abs(dot4(s.normal, s.to_eye))), f4_square(f4_complement(s.roughness)))
    cdef f4 entering = f4_complement(f4_mul(f4_mix(f4_scaled(kept, PLAIN_REFLECTANCE), one, rise), s.specular))
    cdef Vec3x4 share = scaled4(mix4(scaled4(head_on_reflectance(s), kept), grey4(one), rise), s.specular)
    return add4(scaled4(diffuse, f4_mul(entering, s.diffuse)), mul4(mirrored, share))


cdef inline Vec3x4 indirect_light(const Tile* tile, const Lighting* lighting, float lantern, const Surface4* s,
                                  int lanes) noexcept nogil:
    cdef const SensorSky* sky = &lighting.sky
    cdef f4 open_sky
    cdef Vec3x4 around = (baked_light(tile, &lighting.probes, s, s.normal, lanes, &open_sky) if lighting.has_probes
                          else ambient_towards(sky, s.normal))
    cdef Vec3x4 light = mul4(with_least_light(sky, lantern, s, around, s.normal), s.color)
    if not s.is_glossy:
        return light
    cdef f4 nv = dot4(s.normal, s.to_eye), rough = f4_square(s.roughness)
    cdef Vec3x4 ray = sub4(scaled4(s.normal, f4_add(nv, nv)), s.to_eye), mirrored = mirrored_sky(sky, ray, s.roughness)
    if lighting.has_probes:
        if f4_at_most(s.metallic, f4_splat(0)) != 15:  # anything else mirrors too little to be worth another look
            around = baked_light(tile, &lighting.probes, s, ray, lanes, &open_sky)
        mirrored = mix4(around, mirrored, f4_mul(smooth_rise(f4_line(open_sky, 1 / 0.3, -0.5)), f4_complement(rough)))
    return with_reflection(s, light, with_least_light(sky, lantern, s, mirrored, ray))


cdef inline Vec3x4 pixel_rays(const RayFan* fan, int x, int y) noexcept nogil:
    return along4(spread4(pixel_ray(fan, x, y)), spread4(fan.across), f4_of(0, 1, 2, 3))


cdef inline void prepare_surface(const Tile* tile, const SensorSky* sky, const Fragments* f, f4 nearness, int x, int y,
                                 Surface4* s) noexcept nogil:
    cdef Vec3x4 ray = pixel_rays(&tile.fan, x, y)
    cdef f4 stretch = f4_sqrt(dot4(ray, ray)), both = f4_inverse(f4_mul(nearness, stretch))
    cdef f4 depth = f4_mul(both, stretch), haze = f4_scaled(f4_mul(depth, stretch), sky.fog_density)
    s.point, s.to_eye = scaled4(ray, depth), scaled4(ray, f4_mul(both, f4_scaled(nearness, -1)))
    s.normal, s.color, s.depth = unit4(f.normal), f.color, depth
    s.roughness, s.metallic, s.is_glossy = f.roughness, f.metallic, f4_at_most(f.glossy, f4_splat(0)) != 15
    s.diffuse = f4_mul(f4_complement(s.metallic), f4_complement(f.transmission))
    s.specular = f4_square(f4_square(f4_square(s.roughness)))
    s.specular = f4_mul(f.glossy, f4_complement(f4_mul(s.specular, f4_complement(s.metallic))))
    s.fog = f4_complement(f4_inverse(f4_along(f4_splat(1), haze, f4_line(haze, 0.9, 0.1))))
    s.fog = f4_mul(s.fog, f4_complement(f.unlit))


cdef inline void shade_pixels(const Tile* tile, const Lighting* lighting, const ViewLights* lights, const Fragments* f,
                              const Surface4* s, int at, int lanes, Blend4* blend) noexcept nogil:
    """Puts them behind the layers already blended. Only `lanes` have a surface."""
    cdef const SensorSky* sky = &lighting.sky
    cdef f4 lit, one = f4_splat(1)
    cdef Vec3x4 light = along4(f.emissive, indirect_light(tile, lighting, lights.lantern, s, lanes), f.occlusion)
    cdef const SensorLight* lamp
    cdef uint32_t states
    cdef int i
    for i in range(lights.count):
        lamp, states = lights.lights[i], 0x01010101
        if lamp.casts_shadow:
            memcpy(&states, &lights.states[i][at], 4)
        if states:
            lit = f4_from_bytes(states)
            light = along4(light, mul4(punctual_light(s, lamp, light_source(tile, lamp)), splat4(lamp.color)), lit)
    light = mix4(clamp4(scaled4(light, f4_splat(sky.exposure)), 0, BRIGHTEST_LIGHT), s.color, f.unlit)
    light = mix4(light, scaled4(splat4(sky.fog_color), f.hides), s.fog)
    cdef Vec3x4 weight = scaled4(blend.through, f4_mul(f.alpha, f4_of_lanes(lanes)))
    cdef Vec3x4 passed = scaled4(s.color, f4_mul(f4_mul(f.transmission, f4_complement(s.metallic)),
                                                 f4_line(s.specular, -PLAIN_REFLECTANCE, 1)))
    blend.light = add4(blend.light, mul4(light, weight))
    blend.as_is = f4_along(blend.as_is, f4_mix(f.unlit, f4_splat(sky.fog_color[3]), s.fog), f4_mul(weight.y, f.hides))
    blend.through = along4(blend.through, mul4(weight, sub4(passed, grey4(one))), f.hides)


cdef inline void add_backdrop(const Lighting* lighting, Vec3x4 ray, Blend4* blend) noexcept nogil:
    blend.light = add4(blend.light, mul4(blend.through, backdrop_towards(&lighting.sky, &lighting.images, ray)))
    blend.as_is = f4_along(blend.as_is, blend.through.y, f4_splat(lighting.sky.fog_color[3]))


cdef inline Vec3x4 shown_light(const Blend4* blend) noexcept nogil:
    """From 0 to 1."""
    if f4_at_most(f4_splat(1), blend.as_is) == 15:
        return clamp4(blend.light, 0, 1)
    return clamp4(mix4(tone_map(blend.light), clamp4(blend.light, 0, 1), blend.as_is), 0, 1)
