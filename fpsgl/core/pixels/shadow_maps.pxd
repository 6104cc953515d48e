# Look-ups in copies of the renderer's shadow maps, with one bilinear tap. They follow shaders/lib/.

from fpsgl.core.common cimport (Vec3x4, add4, along4, choose4, dot4, f4, f4_abs, f4_add, f4_along, f4_at_least,
                                f4_choose, f4_clamp, f4_floor, f4_inverse, f4_line, f4_max, f4_min, f4_mix, f4_of,
                                f4_saturate, f4_scaled, f4_splat, f4_sqrt, f4_store_whole, f4_sub, f4_transpose, grey4,
                                int32_t, most4, scaled4, splat4, sub4, vec3x4)
from fpsgl.core.sensors cimport smooth_rise

cdef extern from *:
    const float SHADOW_LIFT_TEXELS "1.1f"
    const float CASCADE_DEPTH_RATIO "4.0f"
    const float LAMP_NEAR "0.02f"

ctypedef struct DepthMap:
    const float* depths
    int width
    int height

ctypedef struct SunShadows:
    DepthMap map  # square cascades side by side
    int count
    const float* to_light  # these three are fields of shaders/lib/frame.glsl
    const float* reaches
    const float* cascades

ctypedef struct LampShadows:
    DepthMap map
    float tiles_across
    float tile_size
    float face_share


cdef inline f4 shadow_filter(const DepthMap* map, Vec3x4 point) noexcept nogil:
    """`point` is two numbers of texels, and a depth."""
    cdef float leak = 0.1, full = 0.95
    cdef int32_t columns[4]
    cdef int32_t rows[4]
    cdef f4 texels[4]
    cdef const float* at
    cdef f4 one = f4_splat(1), zero = f4_splat(0)
    cdef int i
    cdef f4 x = f4_clamp(f4_sub(point.x, f4_splat(0.5)), 0, map.width - 2)
    cdef f4 y = f4_clamp(f4_sub(point.y, f4_splat(0.5)), 0, map.height - 2)
    f4_store_whole(columns, x)
    f4_store_whole(rows, y)
    for i in range(4):
        at = map.depths + <size_t>rows[i] * map.width + columns[i]
        texels[i] = f4_of(at[0], at[1], at[map.width], at[map.width + 1])
    f4_transpose(texels)
    x, y = f4_sub(x, f4_floor(x)), f4_sub(y, f4_floor(y))
    for i in range(4):
        texels[i] = f4_choose(f4_min(point.z, one), texels[i], one, zero)
    cdef f4 lit = f4_mix(f4_mix(texels[0], texels[1], x), f4_mix(texels[2], texels[3], x), y)
    return smooth_rise(f4_line(lit, 1 / (full - leak), -leak / (full - leak)))


cdef inline Vec3x4 turned_to_light(const float* matrix, Vec3x4 v) noexcept nogil:
    return along4(along4(scaled4(splat4(matrix), v.x), splat4(matrix + 4), v.y), splat4(matrix + 8), v.z)


cdef inline Vec3x4 place_in_cascades(const SunShadows* sun, Vec3x4 relative, Vec3x4 lift, f4* beyond) noexcept nogil:
    """The point for `shadow_filter`, as `sun_visibility` finds it. `beyond` rises to 1 where shadows end."""
    cdef float overlap = 0.15, size = sun.map.height
    cdef Vec3x4 point = add4(turned_to_light(sun.to_light, relative), splat4(sun.to_light + 12))
    cdef f4 away = f4_sqrt(dot4(point, point)), reach
    beyond[0] = f4_saturate(f4_line(away, 1 / (overlap * sun.reaches[sun.count - 1]), 1 - 1 / overlap))
    cdef Vec3x4 centre = splat4(sun.cascades)
    cdef f4 scale = f4_splat(sun.cascades[3]), left = f4_splat(0)
    cdef int i
    for i in range(1, sun.count):
        reach = f4_splat(sun.reaches[i - 1])
        centre = choose4(away, reach, centre, splat4(sun.cascades + 4 * i))
        scale = f4_choose(away, reach, scale, f4_splat(sun.cascades[4 * i + 3]))
        left = f4_choose(away, reach, left, f4_splat(i * size))
    point = along4(along4(grey4(f4_splat(0.5)), sub4(point, centre), scale), turned_to_light(sun.to_light, lift),
                   f4_splat(SHADOW_LIFT_TEXELS / size))
    return vec3x4(f4_along(left, point.x, f4_splat(size)), f4_scaled(point.y, size),
                  f4_line(point.z, 1 / CASCADE_DEPTH_RATIO, 0.5 - 0.5 / CASCADE_DEPTH_RATIO))


cdef inline Vec3x4 abs4(Vec3x4 v) noexcept nogil:
    return vec3x4(f4_abs(v.x), f4_abs(v.y), f4_abs(v.z))


cdef inline Vec3x4 place_in_cube(const LampShadows* lamps, Vec3x4 from_lamp, Vec3x4 face,
                                 float first_tile) noexcept nogil:
    """The point for `shadow_filter`, as `lamp_visibility` finds it."""
    cdef float lift = 2 * SHADOW_LIFT_TEXELS / (lamps.tile_size * lamps.face_share)
    cdef Vec3x4 p = along4(from_lamp, face, f4_scaled(most4(abs4(from_lamp)), lift)), size = abs4(p)
    cdef f4 other = f4_max(size.y, size.z), zero = f4_splat(0)
    p = choose4(other, size.x, vec3x4(p.y, p.z, p.x), choose4(size.z, size.y, vec3x4(p.z, p.x, p.y), p))
    cdef f4 tile = f4_choose(other, size.x, zero, f4_choose(size.z, size.y, f4_splat(2), f4_splat(4)))
    tile = f4_add(tile, f4_choose(zero, p.z, f4_splat(first_tile), f4_splat(first_tile + 1)))
    cdef f4 row = f4_floor(f4_line(tile, 1 / lamps.tiles_across, 0.5 / lamps.tiles_across))
    cdef f4 column = f4_along(tile, row, f4_splat(-lamps.tiles_across))
    cdef f4 nearness = f4_inverse(f4_at_least(f4_abs(p.z), LAMP_NEAR))
    cdef f4 scale = f4_scaled(nearness, lamps.face_share / 2)
    cdef f4 x = f4_along(column, f4_choose(zero, p.z, f4_sub(zero, p.x), p.x), scale), y = f4_along(row, p.y, scale)
    x, y = f4_line(x, lamps.tile_size, lamps.tile_size / 2), f4_line(y, lamps.tile_size, lamps.tile_size / 2)
    return vec3x4(x, y, f4_line(nearness, -LAMP_NEAR, 1))
