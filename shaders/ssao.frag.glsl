// Screen-space ambient occlusion (SSAO), at half size. The second channel keeps the depth, for the blur.
#include "lib/frame.glsl"

uniform sampler2D depth_id;
uniform float farthest, strength;
out vec2 out_occlusion;

const float SKY_DEPTH = 6e4;

vec3 view_point(ivec2 pixel, vec2 size, vec2 reach) {
    float depth = texelFetch(depth_id, clamp(pixel, ivec2(0), ivec2(size) - 1), 0).r;
    depth = depth > 0.0 ? depth : SKY_DEPTH;
    return vec3(((vec2(pixel) + 0.5) / size * 2.0 - 1.0) * reach * mix(depth, 1.0, frame.forward.w), depth);
}

// Of the steps to the pixels on either side, the one that stays on the same surface.
vec3 slope(vec3 point, ivec2 pixel, ivec2 side, vec2 size, vec2 reach) {
    vec3 back = point - view_point(pixel - side, size, reach), ahead = view_point(pixel + side, size, reach) - point;
    return abs(back.z) < abs(ahead.z) ? back : ahead;
}

void main() {
    const int TAPS = 12;
    const float WIDEST = 0.22, FLAT = 0.12, DARKEST = 0.3, GOLDEN_ANGLE = 2.399963;
    vec2 size = vec2(textureSize(depth_id, 0)), reach = vec2(length(frame.right.xyz), length(frame.up.xyz));
    ivec2 cell = ivec2(gl_FragCoord.xy), pixel = clamp(cell * 2, ivec2(1), max(ivec2(size) - 2, 1));
    vec3 point = view_point(pixel, size, reach);
    vec3 dx = slope(point, pixel, ivec2(1, 0), size, reach), dy = slope(point, pixel, ivec2(0, 1), size, reach);
    vec3 normal = normalize(cross(dy, dx));

    // Each cell of a 4 x 4 tile turns and stretches the spiral of taps in its own way, and the blur averages a tile.
    int order = (cell.x & 3) * 4 + (cell.y & 3);
    float angle = float(order) * GOLDEN_ANGLE, jitter = (float((order * 7) & 15) + 0.5) / 16.0;
    float height = 2.0 * reach.y * mix(point.z, 1.0, frame.forward.w);  // of the picture there, in metres
    float radius = min(farthest, WIDEST * height), pixels = radius * size.y / height;
    vec2 spoke = vec2(cos(angle), sin(angle));
    mat2 turn = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    float hidden = 0.0;
    for (int i = 0; i < TAPS; i++) {
        float along = (float(i) + jitter) / float(TAPS);
        ivec2 tap = pixel + ivec2(round(spoke * (1.5 + along * sqrt(along) * pixels)));
        vec3 offset = view_point(clamp(tap, ivec2(0), ivec2(size) - 1), size, reach) - point;
        float squared = dot(offset, offset) + 1e-12;
        float rise = dot(offset, normal) * inversesqrt(squared);
        hidden += max(rise - FLAT, 0.0) * max(1.0 - squared / (3.0 * radius * radius), 0.0);
        spoke = turn * spoke;
    }
    out_occlusion = vec2(max(1.0 - strength * hidden / float(TAPS), DARKEST), point.z);
}
