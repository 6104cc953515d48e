# What the renderer does on the processor in place of a software rasteriser's shaders. Each call takes some rows of a
# picture and releases the GIL, so that threads can share it.

from fpsgl.core.common cimport f4, f4_lane, f4_splat, int32_t, memcpy, uint32_t, uint8_t
from fpsgl.core.sensors cimport CLOUD_SIZE, SKY_DAYLIGHT, SKY_PANORAMA, SRGB_STEPS, SensorSky, decode_srgb
from fpsgl.core.pixels cimport (DeferredFrame, DepthMap, FloatImage, ToneMapping, add_blurred, light_rows, smooth_edges,
                                tone_map_row, upscale_rows)
# Uses arguments, baking

cdef enum:
    LARGEST_PICTURE = 1 << 16


cdef int check_picture(const Py_ssize_t* shape, int start, int stop) except -1:
    if not (0 < shape[0] <= LARGEST_PICTURE and 0 < shape[1] <= LARGEST_PICTURE and shape[2] == 4):
        raise ValueError("a picture must have shape [height, width, 4]")
    if not 0 <= start <= stop <= shape[0]:
        raise ValueError(f"rows {start} to {stop} are not in a picture of {shape[0]}")
    return 0


@cython.final
cdef class DeferredLighting:
    """One picture's light. `uniforms` is the block of shaders/lib/frame.glsl, and the arrays may each be None."""
    cdef DeferredFrame frame
    cdef list held
    cdef object uniforms

    def __cinit__(self, uniforms, probes, sun_map, lamp_map, clouds, bint has_map, float held_reach):
        cdef DeferredFrame* frame = &self.frame
        frame.held_reach = held_reach
        self.uniforms = np.array(uniforms)
        self.held = [] if probes is None else read_probes(probes, &frame.probes)
        frame.right, frame.up, frame.forward = self.field("right", 4), self.field("up", 4), self.field("forward", 4)
        frame.sun_color, frame.probe_eye = self.field("sun_color", 4), self.field("probe_eye", 4)
        frame.fog_curve, frame.fog_top = self.field("fog_curve", 4), self.number("fog_top")
        frame.blob_shadow, frame.lantern = self.field("blob_shadow", 4), self.number("lantern")
        frame.light_count = <int>read_number(self.number("light_count"), "light_count", 0, 1024)
        frame.light_positions = self.field("light_positions", 4 * frame.light_count)
        frame.light_colors = self.field("light_colors", 4 * frame.light_count)
        frame.light_cones = self.field("light_cones", 4 * frame.light_count)
        frame.light_tiles = self.field("light_tiles", 4 * frame.light_count)
        self.read_sky(clouds, has_map)
        if sun_map is not None:
            self.read_depths(sun_map, &frame.sun_shadows.map)
            frame.sun_shadows.count = min(frame.sun_shadows.map.width // frame.sun_shadows.map.height, 4)
            frame.sun_shadows.to_light = self.field("to_light", 16)
            frame.sun_shadows.reaches = self.field("cascade_reach", 4)
            frame.sun_shadows.cascades = self.field("cascades", 16)
        if lamp_map is not None:
            self.read_depths(lamp_map, &frame.lamp_shadows.map)
            frame.shadowed_count = <int>read_number(self.number("shadowed_count"), "shadowed_count", 0, 1024)
            frame.lamp_shadows.tiles_across = self.number("tiles_across")
            frame.lamp_shadows.tile_size = self.number("tile_size")
            frame.lamp_shadows.face_share = self.number("face_share")

    cdef const float* field(self, str name, int count) except NULL:
        cdef const float[::1] numbers = self.uniforms[name].reshape(-1)
        if numbers.shape[0] < max(count, 1):
            raise ValueError(f"{name} must have {count} numbers")
        return &numbers[0]

    cdef float number(self, str name) except? -1:
        return self.field(name, 1)[0]

    cdef int read_depths(self, object depths, DepthMap* map) except -1:
        map.depths = <const float*>array_data(self.held, depths, np.float32, depths.shape)
        map.height, map.width = depths.shape
        if not 2 <= map.height <= map.width <= LARGEST_PICTURE:
            raise ValueError(f"a shadow map cannot have shape {depths.shape}")
        return 0

    cdef int read_sky(self, object clouds, bint has_map) except -1:
        cdef SensorSky* sky = &self.frame.sky
        cdef const float* ambient = self.field("ambient", 36)
        cdef const float* sun = self.field("sky_sun", 4)
        cdef size_t three = 3 * sizeof(float)
        cdef f4 cloud
        cdef int i
        sky.kind = SKY_PANORAMA if has_map else SKY_DAYLIGHT
        for i in range(9):
            memcpy(sky.harmonics[i], ambient + 4 * i, three)
        for i, name in enumerate(("zenith", "horizon", "ground")):
            memcpy(sky.mirrored[i], self.field(name, 3), three)
            memcpy(sky.shown[i], self.field("sky_" + name, 3), three)
        memcpy(sky.to_sun, self.field("sun_direction", 3), three)
        memcpy(sky.sun_color, sun, three)
        memcpy(sky.fog_color, self.field("fog_color", 4), sizeof(sky.fog_color))
        for i in range(3):
            cloud = f4_splat(min(sky.shown[1][i] * 0.75 + sun[i] * sun[3] * 0.36, 1))
            sky.cloud_color[i] = f4_lane(decode_srgb(cloud), 0)
        sky.daylight, sky.clouds, sky.fill = sun[3], self.number("clouds"), self.number("fill")
        sky.fog_density, sky.exposure = self.number("fog_density"), self.number("exposure")
        self.frame.sky_exposure, self.frame.sky_as_is = self.number("sky_exposure"), self.number("sky_as_is")
        if clouds is not None:
            self.frame.images.clouds = <const uint32_t*>array_data(self.held, clouds, np.uint8,
                                                                   (CLOUD_SIZE, CLOUD_SIZE, 4))
        return 0

    def light(self, float[:, :, ::1] image not None, const float[:, :, ::1] emission, int start, int stop):
        """Turns these rows of a G-buffer into light. Given clouds, it also draws the sky."""
        cdef DeferredFrame frame = self.frame
        check_picture(image.shape, start, stop)
        frame.height, frame.width = image.shape[0], image.shape[1]
        if emission is not None:
            if emission.shape[0] != frame.height or emission.shape[1] != frame.width or emission.shape[2] != 4:
                raise ValueError("image and emission must have one shape")
            frame.emission = &emission[0, 0, 0]
        with nogil:
            light_rows(&frame, &image[0, 0, 0], start, stop)


cdef int read_float_image(const float[:, :, ::1] texels, FloatImage* image) except -1:
    check_picture(texels.shape, 0, 0)
    image[0] = FloatImage(<float*>&texels[0, 0, 0], texels.shape[1], texels.shape[0])
    return 0


def add_blurred_picture(const float[:, :, ::1] source not None, float[:, :, ::1] target not None, float spread,
                        bint is_bright_pass, int start, int stop):
    cdef FloatImage read, written
    read_float_image(source, &read)
    read_float_image(target, &written)
    check_picture(target.shape, start, stop)
    read_number(spread, "spread", 0, LARGEST_PICTURE)
    cdef float[::1] row = np.empty(4 * read.width + 4, np.float32)
    with nogil:
        add_blurred(&read, &written, spread, is_bright_pass, start, stop, &row[0])


def tone_map_picture(const float[:, :, ::1] light not None, const float[:, :, ::1] glow, float glow_strength,
                     const uint8_t[::1] srgb not None, bint blue_first, uint8_t[:, :, ::1] shown not None, int start,
                     int stop):
    cdef ToneMapping job = ToneMapping(NULL, NULL, light.shape[1], light.shape[0], 2 * blue_first, NULL,
                                       FloatImage(NULL, 0, 0), glow_strength)
    cdef int y
    check_picture(light.shape, start, stop)
    if shown.shape[0] != job.height or shown.shape[1] != job.width or shown.shape[2] != 4:
        raise ValueError("light and shown must have one shape")
    if srgb.shape[0] != SRGB_STEPS + 1:
        raise ValueError(f"srgb must have {SRGB_STEPS + 1} steps")
    job.light, job.shown, job.srgb = &light[0, 0, 0], &shown[0, 0, 0], &srgb[0]
    if glow is not None:
        read_float_image(glow, &job.glow)
    cdef float[::1] glow_row = np.empty(4 * job.glow.width + 4, np.float32)
    with nogil:
        for y in range(start, stop):
            tone_map_row(&job, y, &glow_row[0])


def antialias_picture(const uint8_t[:, :, ::1] source not None, uint8_t[:, :, ::1] smooth not None):
    cdef int height = source.shape[0], width = source.shape[1]
    check_picture(source.shape, 0, 0)
    if smooth.shape[0] != height or smooth.shape[1] != width or smooth.shape[2] != 4:
        raise ValueError("source and smooth must have one shape")
    cdef uint8_t[:, ::1] flags = np.zeros((2 * (height + 2), width), np.uint8)
    cdef int32_t[::1] starts = np.zeros(width, np.int32)
    with nogil:
        smooth_edges(&source[0, 0, 0], &smooth[0, 0, 0], width, height, &flags[0, 0], &starts[0])


def upscale_picture(const uint8_t[:, :, ::1] source not None, uint8_t[:, :, ::1] out not None, bint turn_over,
                    int start, int stop):
    cdef bint done
    check_picture(source.shape, 0, 0)
    check_picture(out.shape, start, stop)
    with nogil:
        done = upscale_rows(<const uint32_t*>&source[0, 0, 0], source.shape[1], source.shape[0],
                            <uint32_t*>&out[0, 0, 0], out.shape[1], out.shape[0], turn_over, start, stop)
    if not done:
        raise MemoryError
