vec3 encode_srgb(vec3 linear) {
    linear = clamp(linear, 1e-9, 1.0);
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// A least-squares fit, within a third of a level of the same. On a software rasteriser, pow costs ten square roots.
vec3 encode_srgb_quickly(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    vec3 root = sqrt(linear), curve = 0.31288 * sqrt(root) + 0.81648 * root - 0.04963 * linear - 0.08011;
    return mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// The Khronos PBR Neutral tone mapper (github.com/KhronosGroup/ToneMapping), with our own constants.
// It takes off the Fresnel reflection that every surface has, and rolls highlights off towards white.
vec3 tone_map(vec3 light) {
    const float START_COMPRESSION = 0.7, HEADROOM = 1.0 - START_COMPRESSION;
    const float DESATURATION = 0.12, FRESNEL_OFFSET = 0.018;
    float grey = min(min(light.r, light.g), min(light.b, 2.0 * FRESNEL_OFFSET));
    light -= grey - grey * grey / (4.0 * FRESNEL_OFFSET);
    float peak = max(max(light.r, light.g), max(light.b, START_COMPRESSION));
    float shown = 1.0 - HEADROOM * HEADROOM / (peak - START_COMPRESSION + HEADROOM);
    return mix(vec3(shown), light * (shown / peak), 1.0 / (1.0 + DESATURATION * (peak - shown)));
}
