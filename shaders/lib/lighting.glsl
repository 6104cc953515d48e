// PBR: glTF's metallic-roughness BRDF (appendix B of the specification). Light colours come already divided by pi.

// What a material has beyond a `Surface`.
struct SurfaceLayers {
    float reflectance;  // of a non-metal, head on
    float transmission;
    float coat, coat_roughness;
    vec3 coat_normal;
};

// A fully rough non-metal is a Lambertian surface, with no highlight.
float specular_weight(Surface s) {
    float rough = s.roughness * s.roughness * s.roughness * s.roughness;
    return 1.0 - rough * rough * (1.0 - s.metallic);
}

float fresnel_rise(float cosine) {
    float grazing = clamp(1.0 - cosine, 0.0, 1.0), squared = grazing * grazing;
    return squared * squared * grazing;  // Schlick's
}

float microfacet_lobe(vec3 normal, float roughness, vec3 to_eye, vec3 halfway, float facing) {
    float alpha = max(roughness * roughness, 0.004), nh = dot(normal, halfway), nv = abs(dot(normal, to_eye));
    float spread = alpha / max(1.0 + nh * nh * (alpha * alpha - 1.0), 1e-6);              // GGX
    return spread * spread * 0.5 / (mix(2.0 * facing * nv, facing + nv, alpha) + 1e-5);  // Hammon's fit to Smith
}

#ifdef CLEARCOAT
float coat_reflectance(Surface s, SurfaceLayers layers) {
    return layers.coat * mix(0.04, 1.0, fresnel_rise(abs(dot(layers.coat_normal, s.to_eye))));
}
#endif

// What a surface sends to the eye, of unit light from one direction.
vec3 direct_light(Surface s, SurfaceLayers layers, vec3 to_light) {
    float facing = max(dot(s.normal, to_light), 0.0);
#ifdef MATTE
    return s.color * facing;
#else
    vec3 halfway = to_light + s.to_eye;
    halfway *= inversesqrt(dot(halfway, halfway) + 1e-12);
    float rise = fresnel_rise(dot(halfway, s.to_eye)), weight = specular_weight(s);
    float entering = (1.0 - s.metallic) * (1.0 - layers.transmission) * (1.0 - weight * mix(layers.reflectance, 1.0, rise));
    vec3 fresnel = mix(mix(vec3(layers.reflectance), s.color, s.metallic), vec3(1.0), rise) * weight;
    vec3 light = facing * (s.color * entering + fresnel * microfacet_lobe(s.normal, s.roughness, s.to_eye, halfway, facing));
#ifdef CLEARCOAT
    facing = max(dot(layers.coat_normal, to_light), 0.0);
    float coat = facing * microfacet_lobe(layers.coat_normal, layers.coat_roughness, s.to_eye, halfway, facing);
    light = mix(light, vec3(coat), coat_reflectance(s, layers));
#endif
    return light;
#endif
}

// The open sky's irradiance over pi. A gradient needs only the first two bands.
vec3 ambient_towards(vec3 n) {
    vec3 light = frame.ambient[0].rgb + frame.ambient[1].rgb * n.x + frame.ambient[2].rgb * n.y + frame.ambient[3].rgb * n.z;
#ifdef ENVIRONMENT_MAP
    light += frame.ambient[4].rgb * (n.x * n.y) + frame.ambient[5].rgb * (n.y * n.z) + frame.ambient[6].rgb * (n.z * n.x);
    light += frame.ambient[7].rgb * (3.0 * n.y * n.y - 1.0) + frame.ambient[8].rgb * (n.x * n.x - n.z * n.z);
#endif
    return max(light, 0.0);
}

#ifndef PROBES
// With nothing baked, the open sky is seen from everywhere.
struct ProbeRegion { int unused; };
ProbeRegion probe_region(vec3 relative, vec3 face, vec3 to_eye) { return ProbeRegion(0); }
vec4 probe_light(ProbeRegion region, vec3 normal) { return vec4(ambient_towards(normal), 1.0); }
#endif

vec3 mirrored_sky(vec3 ray, float roughness) {
#ifdef ENVIRONMENT_MAP
    vec3 sharp = panorama_towards(ray, panorama_level(ray, roughness)) * frame.map_strength;
    return mix(sharp, ambient_towards(ray), clamp(2.5 * roughness - 1.5, 0.0, 1.0));
#else
    float above = clamp(ray.y / (0.04 + 2.0 * roughness) + 0.5, 0.0, 1.0);
    vec3 sharp = mix(frame.ground.rgb, mix(frame.horizon.rgb, frame.zenith.rgb, max(ray.y, 0.0)), above);
    return mix(sharp, ambient_towards(ray), roughness);
#endif
}

// Raises dim light to the fill, and leaves bright light alone. It differs by direction, so that shape shows by it.
vec3 with_fill_light(vec3 light, vec3 towards, vec3 to_eye, float depth) {
    const vec3 SLANT = vec3(0.17, 0.22, 0.08);
    float fill = frame.fill * (1.0 + length(SLANT) + dot(towards, SLANT));
    light += fill * fill / (fill + dot(light, vec3(1.0 / 3.0)) + 1e-12);
#ifdef PROBES
    // While the eye itself is in the dark, it carries a warm lantern, and a cool light comes from above.
    const vec3 LANTERN = vec3(7.0, 5.0, 2.9), OVERHEAD = vec3(2.0, 2.4, 3.1), TO_OVERHEAD = vec3(0.45, 0.85, 0.25);
    const float REACH = 7.0;
    float facing = max(dot(towards, to_eye), 0.0), above = 0.5 + 0.5 * dot(towards, TO_OVERHEAD);
    float lantern = (0.1 + 0.9 * facing * facing) * REACH * REACH / (REACH * REACH + depth * depth);
    light += frame.lantern * (LANTERN * lantern + OVERHEAD * (above * above * above));
#endif
    return light;
}

vec3 mirrored_surroundings(ProbeRegion region, vec3 normal, vec3 to_eye, float roughness, float depth) {
    vec3 ray = reflect(-to_eye, normal), mirrored = mirrored_sky(ray, roughness);
#ifdef PROBES
    // Indoors it mirrors the room's light. A trace of the sky's pattern, with no colour or strength, keeps it polished.
    vec4 around = probe_light(region, ray);
    float pattern = min((dot(mirrored, vec3(1.0)) + 1e-6) / (dot(ambient_towards(ray), vec3(1.0)) + 1e-6), 2.0);
    float outdoors = smoothstep(0.15, 0.45, around.w);  // a level ray in the open has half of its view in the sky
    mirrored = mix(around.rgb * mix(0.5 + 0.5 * pattern, 1.0, roughness), mirrored, outdoors * (1.0 - roughness * roughness));
#endif
    return with_fill_light(mirrored, ray, to_eye, depth);
}

// The share of its surroundings that it mirrors. Rough surfaces reflect less in all, and gain less at grazing angles.
vec3 mirrored_share(Surface s, vec3 reflectance) {
    float gloss = 1.0 - s.roughness, rise = fresnel_rise(abs(dot(s.normal, s.to_eye))) * gloss * gloss;
    return mix(reflectance * (1.0 - 0.3 * s.roughness * s.roughness), vec3(1.0), rise) * specular_weight(s);
}

// All that does not come straight from the sun or a lamp.
vec3 indirect_light(Surface s, SurfaceLayers layers, ProbeRegion region, vec3 irradiance, float depth) {
    vec3 light = with_fill_light(irradiance, s.normal, s.to_eye, depth) * s.color;
#ifndef MATTE
    light *= (1.0 - s.metallic) * (1.0 - layers.transmission) * (1.0 - mirrored_share(s, vec3(layers.reflectance)));
    vec3 share = mirrored_share(s, mix(vec3(layers.reflectance), s.color, s.metallic));
    light += mirrored_surroundings(region, s.normal, s.to_eye, s.roughness, depth) * share;
#endif
#ifdef CLEARCOAT
    light = mix(light, mirrored_surroundings(region, layers.coat_normal, s.to_eye, layers.coat_roughness, depth), coat_reflectance(s, layers));
#endif
    return light;
}

// `offset` is from the surface to the light. The falloffs are those that KHR_lights_punctual recommends.
vec3 punctual_light(Surface s, SurfaceLayers layers, int i, vec3 offset) {
    const float NEAREST_SQUARED = 1e-4;
    float squared = max(dot(offset, offset), NEAREST_SQUARED), nearness = inversesqrt(squared);
    vec3 to_light = offset * nearness;
    float spent = squared * frame.light_colors[i].w;
    float cone = clamp(dot(frame.light_cones[i].xyz, to_light) + frame.light_cones[i].w, 0.0, 1.0);
    float falloff = max(1.0 - spent * spent, 0.0) * nearness * nearness * cone * cone;
    return frame.light_colors[i].rgb * falloff * direct_light(s, layers, to_light);
}

vec3 punctual_lights(Surface s, SurfaceLayers layers, vec3 relative, vec3 within, vec3 face_normal) {
    vec3 total = vec3(0.0);
#ifdef LAMP_SHADOWS
    for (int i = 0; i < int(frame.shadowed_count); i++) {
        vec3 offset = frame.light_positions[i].xyz - relative;
        total += punctual_light(s, layers, i, offset) * lamp_visibility(within - frame.light_positions[i].xyz, face_normal, frame.light_tiles[i].x);
    }
#endif
    for (int i = int(frame.shadowed_count); i < int(frame.light_count); i++)
        total += punctual_light(s, layers, i, frame.light_positions[i].xyz - relative * frame.light_positions[i].w);
    return total;
}
