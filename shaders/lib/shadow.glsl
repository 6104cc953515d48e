// The sun's shadow, from CASCADES square maps side by side in one texture.
uniform sampler2DShadow shadow_map;

float shadow_tap(vec2 texels, float depth) {
    return textureLod(shadow_map, vec3(texels * frame.shadow_texel * vec2(1.0 / float(CASCADES), 1.0), depth), 0.0);
}

// A tent filter. Each tap is bilinear, so one placed between two texels gives both their weights.
float shadow_filter(vec2 texels, float depth) {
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
            lit += weights[i].x * weights[j].y * shadow_tap(corner + vec2(taps[i].x, taps[j].y), depth);
    return lit / TOTAL;
}

float cascade_light(vec4 cascade, float index, vec3 point, vec3 normal) {
    // Lifting the point off its surface, by about the filter's reach, keeps it from shading itself.
    const float LIFT = 0.5 + 0.6 * float(SHADOW_TAPS);
    // Faint light is dropped: it is mostly what the filter gathers from beyond a thin wall.
    const float LEAK = 0.1 * float(SHADOW_TAPS);
    vec3 mapped = (point - cascade.xyz) * cascade.w + 0.5 + normal * (LIFT * frame.shadow_texel);
    float lit = shadow_filter(vec2(mapped.x + index, mapped.y) / frame.shadow_texel, mapped.z);
    return smoothstep(LEAK, 0.95, lit);
}

float sun_visibility(vec3 relative, vec3 face_normal) {
    const float OVERLAP = 0.15;  // the outer share of a cascade, over which it gives way to the next
    vec3 point = (frame.to_light * vec4(relative, 1.0)).xyz, normal = mat3(frame.to_light) * face_normal;
    float away = length(point), index = 0.0, reach = frame.cascade_reach[0];
    vec4 cascade = frame.cascades[0], next = frame.cascades[1];
    for (int i = 1; i < CASCADES; i++) {
        if (away > frame.cascade_reach[i - 1]) {
            cascade = frame.cascades[i];
            next = frame.cascades[min(i + 1, 3)];
            reach = frame.cascade_reach[i];
            index = float(i);
        }
    }
    float lit = cascade_light(cascade, index, point, normal);
#if SHADOW_TAPS == 3
    float handover = (away / reach - 1.0) / OVERLAP + 1.0;
    if (handover > 0.0 && index < float(CASCADES - 1))
        lit = mix(lit, cascade_light(next, index + 1.0, point, normal), handover);
#endif
    return mix(lit, 1.0, clamp((away / frame.cascade_reach[CASCADES - 1] - 1.0) / OVERLAP + 1.0, 0.0, 1.0));
}
