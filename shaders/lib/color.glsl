const float BRIGHTEST_STORED = 6e4;  // a half float goes no higher

// Both are least-squares fits, within a third of a level. On a software rasteriser, pow costs ten square roots.
vec3 decode_srgb(vec3 c) {
    vec3 curve = 0.000952 + c * (0.03183 + c * (0.526065 + c * (0.648624 + c * (-0.286276 + c * 0.078956))));
    return mix(curve, c / 12.92, lessThan(c, vec3(0.04045)));
}

vec3 encode_srgb(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    vec3 root = sqrt(linear), curve = 0.31288 * sqrt(root) + 0.81648 * root - 0.04963 * linear - 0.08011;
    return mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// The Khronos PBR Neutral tone mapper (github.com/KhronosGroup/ToneMapping), with our own constants.
// It takes off some of the Fresnel reflection that most surfaces have, and rolls highlights off towards white.
vec3 tone_map(vec3 light) {
    const float START_COMPRESSION = 0.7, HEADROOM = 1.0 - START_COMPRESSION;
    const float DESATURATION = 0.12, FRESNEL_OFFSET = 0.008;
    float grey = min(min(light.r, light.g), min(light.b, 2.0 * FRESNEL_OFFSET));
    light -= grey - grey * grey / (4.0 * FRESNEL_OFFSET);
    float peak = max(max(light.r, light.g), max(light.b, START_COMPRESSION));
    float shown = 1.0 - HEADROOM * HEADROOM / (peak - START_COMPRESSION + HEADROOM);
    return mix(vec3(shown), light * (shown / peak), 1.0 / (1.0 + DESATURATION * (peak - shown)));
}
