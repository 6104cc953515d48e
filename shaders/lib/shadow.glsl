// The sun's shadow, from CASCADES square maps side by side in one texture.
uniform sampler2DShadow shadow_map;

float cascade_light(vec4 cascade, float index, vec3 point, vec3 normal) {
    const float DEPTH_RATIO = 4.0;  // as in fpsgl/render/shadows.py
    vec3 mapped = (point - cascade.xyz) * cascade.w + normal * (SHADOW_LIFT_TEXELS * frame.shadow_texel);
    mapped = mapped * vec3(1.0, 1.0, 1.0 / DEPTH_RATIO) + 0.5;
    vec2 texel = frame.shadow_texel * vec2(1.0 / float(CASCADES), 1.0);
    return shadow_filter(shadow_map, texel, vec2(mapped.x + index, mapped.y) / frame.shadow_texel, mapped.z);
}

float sun_visibility(vec3 relative, vec3 lift) {
    const float OVERLAP = 0.15;  // the outer share of a cascade, over which it gives way to the next
    vec3 point = (frame.to_light * vec4(relative, 1.0)).xyz, normal = mat3(frame.to_light) * lift;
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
