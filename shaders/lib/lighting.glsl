// PBR: glTF's metallic-roughness BRDF (appendix B of the specification). Light colours come already divided by pi.

vec3 reflectance(Surface s) {
    return mix(vec3(0.04), s.color, s.metallic);
}

// What a surface sends to the eye, of unit light from one direction.
vec3 direct_light(Surface s, vec3 to_light) {
    float facing = max(dot(s.normal, to_light), 0.0);
#ifdef MATTE
    return s.color * facing;
#else
    vec3 halfway = to_light + s.to_eye;
    halfway *= inversesqrt(dot(halfway, halfway) + 1e-12);
    float alpha = max(s.roughness * s.roughness, 0.004), nh = dot(s.normal, halfway);
    float nv = abs(dot(s.normal, s.to_eye)), grazing = max(1.0 - dot(halfway, s.to_eye), 0.0);
    float spread = alpha / max(1.0 + nh * nh * (alpha * alpha - 1.0), 1e-6);                // GGX
    float visibility = 0.5 / (mix(2.0 * facing * nv, facing + nv, alpha) + 1e-5);           // Hammon's fit to Smith
    float schlick = grazing * grazing * grazing * grazing * grazing;
    vec3 diffuse = s.color * ((1.0 - s.metallic) * 0.96 * (1.0 - schlick));
    return facing * (diffuse + mix(reflectance(s), vec3(1.0), schlick) * (spread * spread * visibility));
#endif
}

vec3 ambient_towards(vec3 n) {
    return frame.ambient[0].rgb + frame.ambient[1].rgb * n.x + frame.ambient[2].rgb * n.y + frame.ambient[3].rgb * n.z;
}

vec3 sky_light(Surface s, float depth) {
    // Floors, near things and faces turned to the eye get more, so that shape shows where no direct light falls.
    const float EVERYWHERE = 0.58, FLOORS = 0.25, FACING = 0.15, NEARBY = 0.42, NEAR = 8.0;
    float nv = clamp(dot(s.normal, s.to_eye), 0.0, 1.0);
    float share = EVERYWHERE + FLOORS * max(s.normal.y, 0.0) + FACING * nv + NEARBY * NEAR / (NEAR + abs(depth));
    vec3 diffuse = ambient_towards(s.normal) * share;
#ifdef MATTE
    return diffuse * mix(s.color, vec3(1.0), 0.025);
#else
    vec3 ray = reflect(-s.to_eye, s.normal);
    float above = clamp(ray.y / (0.04 + 2.0 * s.roughness) + 0.5, 0.0, 1.0);
    vec3 sharp = mix(frame.ground.rgb, mix(frame.horizon.rgb, frame.zenith.rgb, max(ray.y, 0.0)), above);
    vec3 mirrored = mix(sharp, ambient_towards(ray), s.roughness);
    // Rough surfaces reflect less in all, and gain less at grazing angles.
    float grazing = (1.0 - nv) * (1.0 - nv), gloss = 1.0 - s.roughness;
    float schlick = grazing * grazing * (1.0 - nv) * gloss * gloss;
    vec3 specular = mix(reflectance(s) * (1.0 - 0.3 * s.roughness * s.roughness), vec3(1.0), schlick);
    return diffuse * s.color * ((1.0 - s.metallic) * 0.97 * (1.0 - schlick)) + mirrored * specular;
#endif
}

vec3 punctual_lights(Surface s, vec3 relative) {
    const float NEAREST_SQUARED = 1e-4;
    vec3 total = vec3(0.0);
    for (int i = 0; i < int(frame.light_count); i++) {
        vec3 offset = frame.light_positions[i].xyz - relative * frame.light_positions[i].w;
        float squared = max(dot(offset, offset), NEAREST_SQUARED), nearness = inversesqrt(squared);
        vec3 to_light = offset * nearness;
        // The falloffs are those that KHR_lights_punctual recommends.
        float spent = squared * frame.light_colors[i].w;
        float cone = clamp(dot(frame.light_cones[i].xyz, to_light) + frame.light_cones[i].w, 0.0, 1.0);
        float falloff = max(1.0 - spent * spent, 0.0) * nearness * nearness * cone * cone;
        total += frame.light_colors[i].rgb * falloff * direct_light(s, to_light);
    }
    return total;
}
