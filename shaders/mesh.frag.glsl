// Shades every mesh, in linear light times the exposure. With SHADOW_PASS or DEPTH_PASS it only decides what is covered,
// and with GBUFFER_PASS it leaves the lighting to fpsgl/core/pixels/deferred.pxd, which must agree with this.
#include "lib/view.glsl"
#include "lib/frame.glsl"
#include "lib/hooks.glsl"
#include "lib/fog.glsl"
#include "lib/grid.glsl"
#ifdef SHADOW_TAPS
#include "lib/shadow_filter.glsl"
#endif
#ifdef CASCADES
#include "lib/shadow.glsl"
#endif
#ifdef LAMP_SHADOWS
#include "lib/lamp_shadow.glsl"
#endif
#ifdef ENVIRONMENT_MAP
#include "lib/panorama.glsl"
#endif
#ifdef PROBES
#include "lib/probes.glsl"
#endif
#ifdef REFRACTS
#include "lib/glass.glsl"
#endif
#ifdef GBUFFER_PASS
#include "lib/color.glsl"
#include "lib/gbuffer.glsl"
#endif
#include "lib/lighting.glsl"
#include "material"

in vec3 v_relative, v_normal, v_grid;
in vec4 v_color, v_tangent, v_uvs;
flat in vec3 v_item;

uniform vec4 u_factors;   // alpha, metallic, roughness, alpha cutoff
uniform vec4 u_strengths; // of the normal map, the occlusion map and the coat's normal map; the index of refraction
uniform vec4 u_layer_factors;  // transmission, thickness, clear coat and its roughness
uniform vec3 u_glass_absorption;  // for each metre
uniform bool u_is_blending;
uniform vec3 u_emissive;
uniform sampler2D color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, ssao_map;
#if defined(TRANSMITS) || defined(CLEARCOAT)
uniform sampler2D transmission_map, thickness_map, clearcoat_map, clearcoat_roughness_map, clearcoat_normal_map;
#endif
uniform mat3x2 u_uv_transforms[10];

#ifdef DEPTH_PASS
layout(location = 0) out vec4 out_depth_id;
#elif defined(EMISSION_TARGET)
layout(location = 0) out uvec4 out_surface;
layout(location = 1) out vec4 out_emission;
layout(location = 2) out vec4 out_depth_id;
#elif defined(GBUFFER_PASS)
layout(location = 0) out uvec4 out_surface;
layout(location = 1) out vec4 out_depth_id;
#elif !defined(SHADOW_PASS)
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depth_id;
#endif

// Each map's define is a set of these bits.
const int SECOND_UVS = 1, MIRROR_U = 2, MIRROR_V = 4, TRANSFORMED = 8;

vec2 map_uv(int slot, int flags) {
    vec2 uv = (flags & SECOND_UVS) != 0 ? v_uvs.zw : v_uvs.xy;
    return (flags & TRANSFORMED) != 0 ? u_uv_transforms[slot] * vec3(uv, 1.0) : uv;
}

vec4 sample_map(sampler2D map, int slot, int flags) {
    vec2 uv = map_uv(slot, flags), folded = 1.0 - abs(mod(uv, 2.0) - 1.0);
    return texture(map, vec2((flags & MIRROR_U) != 0 ? folded.x : uv.x, (flags & MIRROR_V) != 0 ? folded.y : uv.y));
}

vec4 sample_color(sampler2D map, int slot, int flags) {
    vec4 texel = sample_map(map, slot, flags);
#ifdef LATE_DECODE
    texel.rgb = decode_srgb(texel.rgb);
#endif
    return texel;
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

#if defined(NORMAL_MAP) || defined(CLEARCOAT_NORMAL_MAP)
vec3 mapped_normal(vec3 normal, sampler2D map, int slot, int flags, float strength) {
    vec3 bump = sample_map(map, slot, flags).xyz * 2.0 - 1.0;
#ifdef TANGENTS
    vec3 tangent = unit_or_zero(v_tangent.xyz - normal * dot(normal, v_tangent.xyz));
    vec3 bitangent = cross(normal, tangent) * v_tangent.w;
    tangent *= gl_FrontFacing ? 1.0 : -1.0;
#else
    // The directions in which u rises and v falls, from their slopes across the screen.
    vec2 uv = map_uv(slot, flags), uv_dx = dFdx(uv), uv_dy = dFdy(uv);
    vec3 across = cross(dFdy(v_relative), normal), along = cross(normal, dFdx(v_relative));
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 tangent = side * unit_or_zero(across * uv_dx.x + along * uv_dy.x);
    vec3 bitangent = -side * unit_or_zero(across * uv_dx.y + along * uv_dy.y);
#endif
    return unit_or_zero((tangent * bump.x + bitangent * bump.y) * strength + normal * bump.z);
}
#endif

Surface read_surface(vec3 to_eye, vec3 normal) {
    vec4 base = v_color;
#ifdef COLOR_MAP
    base *= sample_color(color_map, 0, COLOR_MAP);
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
    s.normal = mapped_normal(normal, normal_map, 2, NORMAL_MAP, u_strengths.x);
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, sample_map(occlusion_map, 3, OCCLUSION_MAP).r, u_strengths.y);
#endif
#ifdef EMISSIVE_MAP
    s.emissive *= sample_color(emissive_map, 4, EMISSIVE_MAP).rgb;
#endif
#ifdef SURFACE_HOOK
    surface(s);
#endif
    return s;
}

SurfaceLayers read_layers(vec3 normal) {
#ifdef OWN_IOR
    float ratio = (u_strengths.w - 1.0) / (u_strengths.w + 1.0);
#else
    const float ratio = 0.2;  // for an index of refraction of 1.5
#endif
    SurfaceLayers layers = SurfaceLayers(ratio * ratio, 0.0, u_layer_factors.z, u_layer_factors.w, normal);
#ifdef TRANSMITS
    layers.transmission = u_layer_factors.x;
#endif
#ifdef TRANSMISSION_MAP
    layers.transmission *= sample_map(transmission_map, 5, TRANSMISSION_MAP).r;
#endif
#ifdef CLEARCOAT_MAP
    layers.coat *= sample_map(clearcoat_map, 7, CLEARCOAT_MAP).r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
    layers.coat_roughness *= sample_map(clearcoat_roughness_map, 8, CLEARCOAT_ROUGHNESS_MAP).g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
    layers.coat_normal = mapped_normal(normal, clearcoat_normal_map, 9, CLEARCOAT_NORMAL_MAP, u_strengths.z);
#endif
    return layers;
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

vec3 light_surface(Surface s, SurfaceLayers layers, float depth) {
    vec3 within = v_relative;
#ifdef MULTISAMPLED
    // A pixel's middle may lie past its triangle's edge, beyond the next wall. Towards the eye is the open room.
    within += s.to_eye * min(frame.overhang * depth + 0.7 * fwidth(depth), 0.5 * depth);
#endif
    ProbeRegion region = probe_region(within, face_normal(), s.to_eye);
    vec3 irradiance = probe_light(region, s.normal).rgb;
    float sun = 1.0;
#ifdef CASCADES
    vec3 point = v_relative, lift = face_normal();
#ifdef PROBES
    // Sun where nothing bounces is a leak at a joint of thin walls. Further into the room, the shadow map knows better.
    const float DARK = 0.02, RETREAT = 3.0;
    float darkness = clamp(1.0 - irradiance.g / (DARK * frame.sun_color.g + 1e-9), 0.0, 1.0);
    point = mix(point, within, darkness);
    lift += (lift + s.to_eye) * (RETREAT * darkness);
#endif
    sun = sun_visibility(point, lift);
#endif
#ifdef HAS_SSAO
    s.occlusion *= upsample_ssao(depth);
#endif
    s.occlusion *= blob_shadow_factor(s.normal);
    vec3 light = s.emissive + indirect_light(s, layers, region, irradiance, depth) * s.occlusion;
    light += frame.sun_color.rgb * sun * direct_light(s, layers, frame.sun_direction.xyz);
#ifdef PUNCTUAL_LIGHTS
    light += punctual_lights(s, layers, v_relative, within, face_normal());
#endif
    return light;
}

#ifdef TRANSMITS
// The light that comes through. In alpha is the share that a smooth pane leaves to blending, which sees other glass too.
vec4 transmitted_light(Surface s, SurfaceLayers layers) {
    vec3 through = s.color * (layers.transmission * (1.0 - s.metallic)) * (1.0 - mirrored_share(s, vec3(layers.reflectance)));
#ifdef REFRACTS
    float metres = u_layer_factors.y * v_item.z;
#ifdef THICKNESS_MAP
    metres *= sample_map(thickness_map, 6, THICKNESS_MAP).g;
#endif
    through *= exp(-u_glass_absorption * metres);
    float direct = metres > 0.0 ? 0.0 : min(through.r, min(through.g, through.b)) * clamp(2.0 - 10.0 * s.roughness, 0.0, 1.0);
    return vec4((through - direct) * refracted_light(s, v_relative, u_strengths.w, metres), direct);
#else
    return vec4(0.0, 0.0, 0.0, through.g);
#endif
}
#endif

void main() {
    const float DEPTH_ALPHA = 0.51;  // a blended surface over half opaque casts shadows, and has depth and an id
    const float OPAQUE_ALPHA = 0.98, GLASS_CLARITY = 0.9, BRIGHTEST_STORED = 6e4;
    float squared = dot(v_relative, v_relative) + 1e-20, nearness = inversesqrt(squared);
    vec3 normal = smooth_normal();
    Surface s = read_surface(-mix(v_relative * nearness, frame.forward.xyz, frame.forward.w), normal);
    SurfaceLayers layers = read_layers(normal);
    float depth = dot(v_relative, frame.forward.xyz), alpha = 1.0;
#if defined(BLEND) || defined(ADDS_LIGHT)
    alpha = clamp(s.alpha, 0.0, 1.0);
#endif
    float coverage = alpha * (1.0 - GLASS_CLARITY * layers.transmission * (1.0 - s.metallic));
#ifdef ADDS_LIGHT
    coverage = 0.0;
#endif
    alpha *= v_item.y;
    bool is_opaque = alpha >= OPAQUE_ALPHA;

#if defined(SHADOW_PASS) || defined(DEPTH_PASS)
    if (coverage < DEPTH_ALPHA) discard;
#elif defined(GBUFFER_PASS)
#ifdef EMISSION_TARGET
    out_emission = vec4(s.emissive, 0.0);
#endif
#ifdef PERSPECTIVE
    out_surface = pack_surface(s, face_normal(), 1.0 / gl_FragCoord.w);  // the same depth, with no uniform to read
#else
    out_surface = pack_surface(s, face_normal(), depth);
#endif
#else
    float clearness = fog_clearness(v_relative, squared * nearness), hides = 1.0;
#ifdef UNLIT
    vec4 stored = vec4(clamp(s.color, 0.0, BRIGHTEST_STORED), 1.0);  // alpha: the share that the tone mapper leaves as it is
    clearness = mix(1.0, clearness, frame.fog_curve.w);
#else
    vec4 stored = vec4(min(light_surface(s, layers, depth) * frame.exposure, BRIGHTEST_STORED), 0.0);
#endif
#ifdef TRANSMITS
    vec4 transmitted = transmitted_light(s, layers);
    stored.rgb += transmitted.rgb;
    hides -= transmitted.a;
#elif defined(ADDS_LIGHT)
    hides = 0.0;
#endif
    stored = mix(frame.fog_color * hides, stored, clearness);
    out_color = u_is_blending ? vec4(stored.rgb, hides) * alpha : stored;  // premultiplied
#endif
#ifndef SHADOW_PASS
    out_depth_id = vec4(depth, v_item.x, 0.0, 1.0) * step(DEPTH_ALPHA, coverage * v_item.y);  // all or nothing
#endif
    // Last, because derivatives are undefined once a neighbour has been discarded.
#ifdef OPAQUE_TEXELS
    if (!is_opaque) discard;
#elif defined(TRANSLUCENT_TEXELS)
    if (is_opaque) discard;
#elif defined(MASK)
    if (s.alpha < u_factors.w) discard;
#endif
}
