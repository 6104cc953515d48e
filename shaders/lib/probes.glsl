// Baked light. core/lighting/probe_grid.pxd describes the data, and looks it up in the same way,
// as does core/pixels/probe_cache.pxd.
// Both loops mostly run once. They are loops because llvmpipe skips no other kind of branch.
uniform isampler2D probe_tree;
uniform usampler2D probe_blocks;

struct ProbeRegion {
    int first;       // its first texel in probe_blocks
    vec4 low, high;  // the trilinear weights of its corners
};

ivec2 probe_texel(int index) {
    return ivec2(index & 2047, index >> 11);
}

// `relative` is from the eye, and `face` is the triangle's own normal, on the side seen.
ProbeRegion probe_region(vec3 relative, vec3 face, vec3 to_eye) {
    const float LOOKUP_BIAS = 0.02, EYE_BIAS = 0.06, COARSE_STRIDE = 4.0;
    // What lies towards the eye is in the same room, even from the bottom of a groove.
    vec3 point = frame.probe_eye.xyz + relative * frame.probe_eye.w + face * LOOKUP_BIAS + to_eye * EYE_BIAS;
    vec3 inner = clamp(point, vec3(0.0), frame.probe_cubes.xyz), beyond = point - inner;
    ivec3 cells = floatBitsToInt(2.0 + abs(beyond)) - 0x40000000, is_below = floatBitsToInt(beyond) >> 31;
    point = frame.probe_before.xyz + inner + vec3((cells ^ is_below) - is_below) * (1.0 / 4194304.0);
    point = clamp(point, vec3(0.0), frame.probe_size.xyz - 1e-3);
    vec3 cell = floor(point), f = point - cell;
    int link = int((cell.z * frame.probe_size.y + cell.y) * frame.probe_size.x + cell.x);
    do {
        ivec4 node = texelFetch(probe_tree, probe_texel(link), 0);
        vec4 plane = vec4(ivec4(node.x << 16, node.x, node.y << 16, node.y) >> 16);
        link = dot(plane.xyz, f) + plane.w > 0.0 ? node.w : node.z;
    } while (link > 0);
    f = (~link & 1) != 0 ? fract(point / COARSE_STRIDE) : f;
    vec4 across = vec2(1.0 - f.x, f.x).xyxy * vec2(1.0 - f.y, f.y).xxyy;
    return ProbeRegion((~link >> 1) * 12, across - across * f.z, across * f.z);
}

vec4 probe_corners(uvec4 packed_light, vec4 weights) {
    ivec4 bits = ivec4(packed_light);
    vec4 scales = weights * intBitsToFloat(ivec4(packed_light >> 27u) + (127 - 30) << 23);
    return vec4(dot(vec4(bits & 0xFF), scales), dot(vec4(bits & 0xFF00), scales), dot(vec4(bits & 0xFF0000), scales),
                dot(vec4(bits & 0x7000000), weights));
}

// Irradiance / pi on a surface with this normal, and in w the share of its view that is open sky.
vec4 probe_light(ProbeRegion region, vec3 normal) {
    const float LEAST_FACE_WEIGHT = 0.03;
    vec3 left = max(normal * normal - LEAST_FACE_WEIGHT, 0.0);
    float whole = left.x + left.y + left.z + 1e-9;
    vec4 total = vec4(0.0);
    do {
        bool is_x = left.x > 0.0, is_y = !is_x && left.y > 0.0;
        int side = is_x ? int(normal.x < 0.0) : is_y ? 2 + int(normal.y < 0.0) : 4 + int(normal.z < 0.0);
        ivec2 texel = probe_texel(region.first + 2 * side);
        total += (is_x ? left.x : is_y ? left.y : left.z)
            * (probe_corners(texelFetch(probe_blocks, texel, 0), region.low)
               + probe_corners(texelFetch(probe_blocks, texel + ivec2(1, 0), 0), region.high));
        left = vec3(0.0, is_x ? left.y : 0.0, is_x || is_y ? left.z : 0.0);
    } while (left.y + left.z > 0.0);
    return total * vec4(1.0, 1.0 / 256.0, 1.0 / 65536.0, 1.0 / float(0x7000000)) / whole;
}
