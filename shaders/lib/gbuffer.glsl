// The G-buffer: what fpsgl/core/pixels/deferred.pxd needs to light a surface, in four words. From the lowest bit:
//   x  depth, a float; 0 where nothing is drawn
//   y  the normal, 10 + 10 + 10; 1 if a second target has its emission; and 1 if it is seen through the view model's lens
//   z  the square root of the colour, 10 + 11 + 10; and 1 if it has highlights
//   w  the triangle's normal, which only biases look-ups, 4 + 4 + 4; occlusion, 8; roughness, 7; metallic, 5
int pack_fields(vec3 steps, ivec3 shifts) {
    ivec3 fields = ivec3(steps + 0.5) << shifts;
    return fields.x | fields.y | fields.z;
}

// Its top step is unused, so that 0 has one of its own.
int pack_direction(vec3 direction, int bits) {
    float middle = float((1 << bits - 1) - 1);
    return pack_fields(direction * middle + middle, ivec3(0, bits, 2 * bits));
}

uvec4 pack_surface(Surface s, vec3 face, float depth) {
    const float BRIGHTEST_ROOT = 1.5;  // vertex colours may be up to 2
    int color = pack_fields(min(sqrt(s.color), BRIGHTEST_ROOT) * (vec3(1023, 2047, 1023) / BRIGHTEST_ROOT), ivec3(0, 10, 21));
#ifdef MATTE
    s.roughness = s.metallic = 0.0;
#else
    color |= 1 << 31;
#endif
    int finish = pack_fields(vec3(s.occlusion, s.roughness, s.metallic) * vec3(255, 127, 31), ivec3(12, 20, 27));
    int normal = pack_direction(s.normal, 10);
#ifdef EMISSION_TARGET
    normal |= 1 << 30;
#endif
#ifdef VIEW_MODEL
    normal |= 1 << 31;
#endif
    return uvec4(floatBitsToInt(max(depth, 1e-20)), normal, color, finish | pack_direction(face, 4));
}
