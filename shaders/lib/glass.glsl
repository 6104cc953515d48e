// What is seen through glass, from a copy of the opaque picture (KHR_materials_transmission and _volume).
uniform sampler2D behind_glass;

// `metres` is how far the ray goes inside, before it is taken to leave in the direction that it came.
vec3 refracted_light(Surface s, vec3 relative, float ior, float metres) {
    vec4 clip = view.to_clip * vec4(relative + refract(-s.to_eye, s.normal, 1.0 / ior) * metres, 1.0);
    float blur = s.roughness * clamp(2.0 * ior - 2.0, 0.0, 1.0);
    float level = log2(1.0 + 0.2 * blur * blur * float(textureSize(behind_glass, 0).y));
    vec2 uv = clip.xy / max(clip.w, 1e-6) * 0.5 + 0.5, spread = 0.4 * (exp2(level) - 1.0) / vec2(textureSize(behind_glass, 0));
    vec3 total = vec3(0.0);  // four taps hide the blocks of a small mipmap
    for (int i = 0; i < 4; i++)
        total += textureLod(behind_glass, uv + spread * vec2((i & 1) * 2 - 1, (i & 2) - 1), max(level - 0.5, 0.0)).rgb;
    return 0.25 * total;
}
