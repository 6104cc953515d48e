// Percentage-closer filtering (PCF) with a tent. Each tap is bilinear, so one between two texels gives both their weights.

// Lifting a point off its surface, by about the filter's reach, keeps it from shading itself.
const float SHADOW_LIFT_TEXELS = 0.5 + 0.6 * float(SHADOW_TAPS);

float shadow_filter(sampler2DShadow map, vec2 texel, vec2 texels, float depth) {
    // Faint light is dropped: it is mostly what the filter gathers from beyond a thin wall.
    const float LEAK = 0.1 * float(SHADOW_TAPS);
    vec2 corner = floor(texels + 0.5), f = texels + 0.5 - corner;
    corner -= 0.5;
#if SHADOW_TAPS == 3
    vec2 weights[3] = vec2[3](4.0 - 3.0 * f, vec2(7.0), 1.0 + 3.0 * f);
    vec2 taps[3] = vec2[3]((3.0 - 2.0 * f) / weights[0] - 2.0, (3.0 + f) / 7.0, f / weights[2] + 2.0);
    const float TOTAL = 144.0;
#elif SHADOW_TAPS == 2
    vec2 weights[2] = vec2[2](3.0 - 2.0 * f, 1.0 + 2.0 * f);
    vec2 taps[2] = vec2[2]((2.0 - f) / weights[0] - 1.0, f / weights[1] + 1.0);
    const float TOTAL = 16.0;
#else
    vec2 weights[1] = vec2[1](vec2(1.0));
    vec2 taps[1] = vec2[1](f);
    const float TOTAL = 1.0;
#endif
    float lit = 0.0;
    for (int i = 0; i < SHADOW_TAPS; i++)
        for (int j = 0; j < SHADOW_TAPS; j++)
            lit += weights[i].x * weights[j].y * textureLod(map, vec3((corner + vec2(taps[i].x, taps[j].y)) * texel, depth), 0.0);
    return smoothstep(LEAK, 0.95, lit / TOTAL);
}
