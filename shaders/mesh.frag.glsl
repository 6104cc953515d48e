// Shades every mesh. With SHADOW_PASS or DEPTH_PASS it only decides what is covered.
#include "lib/view.glsl"
#include "lib/frame.glsl"
#include "lib/hooks.glsl"
#include "lib/color.glsl"
#include "lib/grid.glsl"
#include "lib/lighting.glsl"
#ifdef CASCADES
#include "lib/shadow.glsl"
#endif
#include "material"

in vec3 v_relative, v_normal, v_grid;
in vec4 v_color, v_tangent, v_uvs;
flat in vec2 v_item;

uniform vec4 u_factors;   // alpha, metallic, roughness, alpha cutoff
uniform vec2 u_strengths; // of the normal map and of the occlusion map
uniform vec3 u_emissive;
uniform sampler2D color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, ssao_map;
uniform mat3x2 u_uv_transforms[5];

#ifdef DEPTH_PASS
layout(location = 0) out vec4 out_depth_id;
#elif !defined(SHADOW_PASS)
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depth_id;
#endif

// Each map's define is a set of these bits.
const int SECOND_UVS = 1, MIRROR_U = 2, MIRROR_V = 4;

vec2 map_uv(int slot, int flags) {
    return u_uv_transforms[slot] * vec3((flags & SECOND_UVS) != 0 ? v_uvs.zw : v_uvs.xy, 1.0);
}

vec4 sample_map(sampler2D map, int slot, int flags) {
    vec2 uv = map_uv(slot, flags), folded = 1.0 - abs(mod(uv, 2.0) - 1.0);
    return texture(map, vec2((flags & MIRROR_U) != 0 ? folded.x : uv.x, (flags & MIRROR_V) != 0 ? folded.y : uv.y));
}

vec3 unit_or_zero(vec3 v) {
    return v * inversesqrt(dot(v, v) + 1e-36);
}

vec3 face_normal() {
#ifdef NO_FACES
    return unit_or_zero(-v_relative);
#else
    return unit_or_zero(cross(dFdx(v_relative), dFdy(v_relative)));
#endif
}

vec3 smooth_normal() {
#ifndef NORMALS
    return face_normal();
#elif defined(DOUBLE_SIDED)
    return unit_or_zero(gl_FrontFacing ? v_normal : -v_normal);
#else
    return unit_or_zero(v_normal);
#endif
}

#ifdef NORMAL_MAP
vec3 mapped_normal(vec3 normal) {
    vec3 bump = sample_map(normal_map, 2, NORMAL_MAP).xyz * 2.0 - 1.0;
#ifdef TANGENTS
    vec3 tangent = unit_or_zero(v_tangent.xyz - normal * dot(normal, v_tangent.xyz));
    vec3 bitangent = cross(normal, tangent) * v_tangent.w;
    tangent *= gl_FrontFacing ? 1.0 : -1.0;
#else
    // The directions in which u rises and v falls, from their slopes across the screen.
    vec2 uv = map_uv(2, NORMAL_MAP), uv_dx = dFdx(uv), uv_dy = dFdy(uv);
    vec3 across = cross(dFdy(v_relative), normal), along = cross(normal, dFdx(v_relative));
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 tangent = side * unit_or_zero(across * uv_dx.x + along * uv_dy.x);
    vec3 bitangent = -side * unit_or_zero(across * uv_dx.y + along * uv_dy.y);
#endif
    return unit_or_zero((tangent * bump.x + bitangent * bump.y) * u_strengths.x + normal * bump.z);
}
#endif

Surface read_surface(vec3 to_eye, vec3 normal) {
    vec4 base = v_color;
#ifdef COLOR_MAP
    base *= sample_map(color_map, 0, COLOR_MAP);
#endif
    Surface s = Surface(v_relative + view.origin.xyz, to_eye, v_uvs.xy, normal, base.rgb, base.a * u_factors.x,
                        u_factors.y, u_factors.z, 1.0, u_emissive);
#ifdef GRID
    const float WHITEST = 0.7;  // in the sun, anything whiter washes out its grid
    s.color *= grid_shade(v_grid) * WHITEST / max(min(s.color.r, min(s.color.g, s.color.b)), WHITEST);
#endif
#ifdef METALLIC_ROUGHNESS_MAP
    vec4 finish = sample_map(metallic_roughness_map, 1, METALLIC_ROUGHNESS_MAP);
    s.roughness *= finish.g;
    s.metallic *= finish.b;
#endif
#ifdef NORMAL_MAP
    s.normal = mapped_normal(normal);
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, sample_map(occlusion_map, 3, OCCLUSION_MAP).r, u_strengths.y);
#endif
#ifdef EMISSIVE_MAP
    s.emissive *= sample_map(emissive_map, 4, EMISSIVE_MAP).rgb;
#endif
#ifdef SURFACE_HOOK
    surface(s);
#endif
    return s;
}

// The occlusion is at half size. Of the four texels around, those at this pixel's depth count most.
float upsample_ssao(float depth) {
    vec2 position = gl_FragCoord.xy * 0.5 - 0.25, f = fract(position);
    ivec2 last = textureSize(ssao_map, 0) - 1;
    vec2 total = vec2(1e-3);
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec2 tap = texelFetch(ssao_map, min(ivec2(position) + corner, last), 0).xy;
        vec2 share = mix(1.0 - f, f, vec2(corner)) + 0.01;
        float gap = abs(tap.y - depth) / depth + 0.005;
        total += vec2(tap.x, 1.0) * (share.x * share.y / (gap * gap));
    }
    return total.x / total.y;
}

// A blob shadow under a character, which would seem to float wherever the sun does not reach.
float blob_shadow_factor(vec3 normal) {
    const float DEPTH = 0.6;
    vec3 offset = v_relative - frame.blob_shadow.xyz;
    float within = max(1.0 - dot(offset, offset) / frame.blob_shadow.w, 0.0);
    return 1.0 - DEPTH * within * within * max(normal.y, 0.0);
}

vec3 light_surface(Surface s, float depth) {
    float sun = 1.0;
#ifdef CASCADES
    sun = sun_visibility(v_relative, face_normal());
#endif
#ifdef HAS_SSAO
    s.occlusion *= upsample_ssao(depth);
#endif
    s.occlusion *= blob_shadow_factor(s.normal);
    vec3 light = s.emissive + sky_light(s, depth) * s.occlusion;
    light += frame.sun_color.rgb * sun * direct_light(s, frame.sun_direction.xyz);
#ifdef PUNCTUAL_LIGHTS
    light += punctual_lights(s, v_relative);
#endif
    return light;
}

void main() {
    const float DEPTH_ALPHA = 0.51;  // a blended surface over half opaque casts shadows, and has depth and an id
    float squared = dot(v_relative, v_relative) + 1e-20, nearness = inversesqrt(squared);
    Surface s = read_surface(-v_relative * nearness, smooth_normal());
    float depth = dot(v_relative, frame.forward.xyz), alpha = 1.0;
#ifdef BLEND
    alpha = clamp(s.alpha, 0.0, 1.0);
#endif
    const float OPAQUE_ALPHA = 0.98;
    bool is_opaque = alpha * v_item.y >= OPAQUE_ALPHA;

#if defined(SHADOW_PASS) || defined(DEPTH_PASS)
    if (alpha < DEPTH_ALPHA) discard;
#elif defined(UNLIT)
    out_color = vec4(encode_srgb(s.color), alpha * v_item.y);
#else
    vec3 shown = encode_srgb_quickly(tone_map(light_surface(s, depth) * frame.sun_color.w));
    float haze = frame.fog_density * squared * nearness, clearness = 1.0 / (1.0 + haze * (0.5 + 0.5 * haze));
    out_color = vec4(mix(frame.sky_horizon.rgb, shown, clearness), alpha * v_item.y);
#endif
#ifndef SHADOW_PASS
    // When blending, this alpha picks all or nothing.
    out_depth_id = vec4(depth, v_item.x, 0.0, step(DEPTH_ALPHA, alpha * v_item.y));
#endif
    // Last, because derivatives are undefined once a neighbour has been discarded.
#ifdef OPAQUE_TEXELS
    out_color.a = 1.0;
    if (!is_opaque) discard;
#elif defined(TRANSLUCENT_TEXELS)
    if (is_opaque) discard;
#elif defined(MASK)
    if (s.alpha < u_factors.w) discard;
#endif
}
