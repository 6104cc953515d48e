// An equirectangular environment map. Its smaller mipmaps are blurred for rougher surfaces.
uniform sampler2D environment_map;

vec3 panorama_towards(vec3 ray, float level) {
    vec2 uv = vec2(atan(ray.x, 1e-12 - ray.z) * 0.1591549 + 0.5, acos(clamp(ray.y, -1.0, 1.0)) * 0.3183099);
    return textureLod(environment_map, uv, level).rgb;
}

// As fpsgl/render/panorama.py blurs them, and with no texel smaller than a pixel's share of the reflection.
float panorama_level(vec3 ray, float roughness) {
    float texels = max(length(dFdx(ray)), length(dFdy(ray))) * float(textureSize(environment_map, 0).y) * 0.3183099;
    float blurred = frame.zenith.w + 1.25 * log2(max(roughness, 1e-3) / 0.6);
    return clamp(max(blurred, log2(texels + 1e-6)), 0.0, frame.zenith.w);
}
