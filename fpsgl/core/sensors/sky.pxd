# The sky, its light, and the way from light to bytes, for four pixels. Each function follows its namesake in shaders/.

from fpsgl.core.common cimport (Vec3, Vec3x4, add4, along4, choose4, clamp4, dot4, f4, f4_abs, f4_add, f4_along,
                                f4_at_least, f4_at_most, f4_choose, f4_clamp, f4_complement, f4_div, f4_floor,
                                f4_from_bytes, f4_inverse, f4_lane, f4_line, f4_load, f4_min, f4_mix, f4_mul,
                                f4_saturate, f4_scaled, f4_splat, f4_square, f4_store_whole, f4_sub, grey4, int32_t,
                                least4, length, mix4, most4, scaled4, splat4, spread4, sub4, sum4, transposed4,
                                uint32_t, uint8_t, vec3, vec3x4)

cdef enum:
    SRGB_STEPS = 4096
    CLOUD_SIZE = 256

cdef enum SkyKind:
    SKY_DAYLIGHT
    SKY_PLAIN
    SKY_PANORAMA

cdef extern from *:
    const float BRIGHTEST_LIGHT "6e4f"

ctypedef struct SensorSky:
    int kind
    float harmonics[9][3]
    float mirrored[3][3]  # linear: the zenith, horizon and ground in reflections
    float shown[3][3]  # sRGB: the same as they are drawn
    float to_sun[3]
    float sun_color[3]  # sRGB
    float daylight
    float clouds
    float cloud_color[3]
    float fog_color[4]  # and the share of it that is not tone mapped; a plain sky is all of it
    float fog_density
    float exposure
    float fill

ctypedef struct SkyImages:
    const uint32_t* clouds  # each has the bytes of a texel, the next across, the next down and the next both ways
    const float* panorama  # an octahedral map with +Y in its middle, of four numbers a texel
    int panorama_size
    const uint8_t* srgb  # for SRGB_STEPS + 1 even steps of light


cdef inline f4 decode_srgb(f4 c) noexcept nogil:
    cdef f4 curve = f4_along(f4_splat(0.648624), f4_line(c, 0.078956, -0.286276), c)
    curve = f4_along(f4_splat(0.000952), f4_along(f4_splat(0.03183), f4_along(f4_splat(0.526065), curve, c), c), c)
    return f4_choose(c, f4_splat(0.04045), f4_scaled(c, 1 / 12.92), curve)


cdef inline Vec3x4 tone_map(Vec3x4 light) noexcept nogil:
    cdef float start = 0.7, headroom = 1 - start, desaturation = 0.12, fresnel_offset = 0.008
    cdef f4 grey = f4_min(least4(light), f4_splat(2 * fresnel_offset))
    light = sub4(light, grey4(f4_mul(grey, f4_line(grey, -0.25 / fresnel_offset, 1))))
    if f4_at_most(most4(light), f4_splat(start)) == 15:
        return light
    cdef f4 peak = f4_at_least(most4(light), start)
    cdef f4 shown = f4_complement(f4_div(f4_splat(headroom * headroom), f4_line(peak, 1, headroom - start)))
    return mix4(grey4(shown), scaled4(light, f4_div(shown, peak)),
                f4_inverse(f4_line(f4_sub(peak, shown), desaturation, 1)))


cdef inline Vec3x4 ambient_towards(const SensorSky* sky, Vec3x4 n) noexcept nogil:
    cdef Vec3x4 light = along4(splat4(sky.harmonics[0]), splat4(sky.harmonics[1]), n.x)
    light = along4(along4(light, splat4(sky.harmonics[2]), n.y), splat4(sky.harmonics[3]), n.z)
    if sky.kind == SKY_PANORAMA:
        light = along4(light, splat4(sky.harmonics[4]), f4_mul(n.x, n.y))
        light = along4(light, splat4(sky.harmonics[5]), f4_mul(n.y, n.z))
        light = along4(light, splat4(sky.harmonics[6]), f4_mul(n.z, n.x))
        light = along4(light, splat4(sky.harmonics[7]), f4_line(f4_square(n.y), 3, -1))
        light = along4(light, splat4(sky.harmonics[8]), f4_sub(f4_square(n.x), f4_square(n.z)))
    return vec3x4(f4_at_least(light.x, 0), f4_at_least(light.y, 0), f4_at_least(light.z, 0))


cdef inline Vec3x4 mirrored_sky(const SensorSky* sky, Vec3x4 ray, f4 roughness) noexcept nogil:
    cdef f4 above = f4_saturate(f4_add(f4_div(ray.y, f4_line(roughness, 2, 0.04)), f4_splat(0.5)))
    cdef Vec3x4 sharp = mix4(splat4(sky.mirrored[1]), splat4(sky.mirrored[0]), f4_at_least(ray.y, 0))
    return mix4(mix4(splat4(sky.mirrored[2]), sharp, above), ambient_towards(sky, ray), roughness)


cdef inline Vec3x4 with_fill_light(const SensorSky* sky, Vec3x4 light, Vec3x4 towards) noexcept nogil:
    cdef Vec3 slant = vec3(0.17, 0.22, 0.08)
    cdef f4 fill = f4_line(dot4(towards, spread4(slant)), sky.fill, sky.fill * <float>(1 + length(slant)))
    return add4(light, grey4(f4_div(f4_square(fill), f4_add(fill, f4_line(sum4(light), 1 / 3.0, 1e-12)))))


cdef inline f4 smooth_rise(f4 t) noexcept nogil:
    t = f4_saturate(t)
    return f4_mul(f4_square(t), f4_line(t, -2, 3))


cdef inline f4 cloud_thickness(const SkyImages* images, Vec3x4 ray) noexcept nogil:
    cdef f4 scale = f4_div(f4_splat(0.2 * <float>CLOUD_SIZE), f4_add(f4_abs(ray.y), f4_splat(0.22))), last
    cdef f4 middle = f4_splat(<float>CLOUD_SIZE - 0.5)
    cdef f4 x = f4_along(middle, ray.x, scale), y = f4_along(middle, ray.z, scale)
    cdef int32_t columns[4]
    cdef int32_t rows[4]
    cdef f4 found[4]
    cdef int lane, wrap = CLOUD_SIZE - 1
    f4_store_whole(columns, x)
    f4_store_whole(rows, y)
    for lane in range(4):
        found[lane] = f4_from_bytes(images.clouds[(rows[lane] & wrap) * CLOUD_SIZE + (columns[lane] & wrap)])
    cdef Vec3x4 texels = transposed4(found, &last)
    x, y = f4_sub(x, f4_floor(x)), f4_sub(y, f4_floor(y))
    return f4_scaled(f4_mix(f4_mix(texels.x, texels.y, x), f4_mix(texels.z, last, x), y), 1 / 255.0)


cdef inline Vec3x4 daylight(const SensorSky* sky, const SkyImages* images, Vec3x4 ray) noexcept nogil:
    cdef float sun_edge = 4e-4, sun_radiance = 3, cloud_edge = 0.4, cloud_opacity = 0.85
    cdef f4 low = f4_complement(f4_abs(ray.y)), risen = f4_saturate(f4_scaled(ray.y, 8))
    cdef Vec3x4 color = choose4(ray.y, f4_splat(0), splat4(sky.shown[2]), splat4(sky.shown[0]))
    color = mix4(color, splat4(sky.shown[1]), f4_mul(f4_square(low), low))
    cdef f4 from_sun = f4_at_least(f4_complement(dot4(ray, splat4(sky.to_sun))), 0)
    cdef f4 wide = f4_line(from_sun, 14, 1), tight = f4_line(from_sun, 400, 1)
    cdef f4 glow = f4_div(f4_add(f4_scaled(tight, 0.3), f4_scaled(wide, 0.45)), f4_mul(wide, tight))
    cdef f4 disc = f4_saturate(f4_line(from_sun, -3 / sun_edge, 3)), shining = f4_scaled(risen, sky.daylight)
    color = mix4(color, splat4(sky.sun_color), f4_mul(f4_saturate(f4_add(glow, disc)), shining))
    color = scaled4(vec3x4(decode_srgb(color.x), decode_srgb(color.y), decode_srgb(color.z)),
                    f4_line(f4_mul(disc, shining), sun_radiance, 1))
    if sky.clouds == 0 or f4_at_most(ray.y, f4_splat(0)) == 15:
        return color
    cdef f4 cover = smooth_rise(f4_line(cloud_thickness(images, ray), 1 / cloud_edge,
                                        (sky.clouds - 1) / cloud_edge))
    return mix4(color, splat4(sky.cloud_color), f4_mul(cover, f4_scaled(risen, cloud_opacity)))


cdef inline Vec3x4 panorama_towards(const SkyImages* images, Vec3x4 ray) noexcept nogil:
    cdef f4 zero = f4_splat(0), scale = f4_inverse(sum4(vec3x4(f4_abs(ray.x), f4_abs(ray.y), f4_abs(ray.z)))), unused
    cdef f4 fold = f4_at_least(f4_sub(zero, ray.y), 0)
    cdef f4 u = f4_mul(f4_choose(zero, ray.x, f4_add(ray.x, fold), f4_sub(ray.x, fold)), scale)
    cdef f4 v = f4_mul(f4_choose(zero, ray.z, f4_add(ray.z, fold), f4_sub(ray.z, fold)), scale)
    cdef int size = images.panorama_size, lane
    cdef f4 texels[4]
    u = f4_clamp(f4_line(u, 0.5 * size, 0.5 * size), 0, size - 1)
    v = f4_clamp(f4_line(v, 0.5 * size, 0.5 * size), 0, size - 1)
    for lane in range(4):
        texels[lane] = f4_load(images.panorama + 4 * (<int>f4_lane(v, lane) * size + <int>f4_lane(u, lane)))
    return transposed4(texels, &unused)


cdef inline Vec3x4 backdrop_towards(const SensorSky* sky, const SkyImages* images, Vec3x4 ray) noexcept nogil:
    if sky.kind == SKY_PLAIN:
        return splat4(sky.fog_color)
    if sky.kind == SKY_PANORAMA:
        return clamp4(scaled4(panorama_towards(images, ray), f4_splat(sky.exposure)), 0, BRIGHTEST_LIGHT)
    return daylight(sky, images, ray)
