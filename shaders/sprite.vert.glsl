// Particles, sprites and labels: four vertices for each row of fpsgl/scene/effects/quads.py. They are lit and fogged here.
#include "lib/view.glsl"
#include "lib/frame.glsl"
#include "lib/color.glsl"
#include "lib/fog.glsl"
#ifdef SHADOW_TAPS
#include "lib/shadow_filter.glsl"
#endif
#ifdef CASCADES
#include "lib/shadow.glsl"
#endif
#ifdef LAMP_SHADOWS
#include "lib/lamp_shadow.glsl"
#endif
#ifdef PROBES
#include "lib/probes.glsl"
#endif

const float STREAK = 1.0, FLAT = 2.0, UPRIGHT = 3.0, ADDITIVE = 1.0, CRISP = 2.0, ON_TOP = 3.0;

uniform sampler2D rows;
uniform float pixel;  // its height in metres, at a depth of 1 m
out vec4 v_color;     // premultiplied
out vec4 v_fog;       // the light that the fog in front adds, and the depth
out vec3 v_uv;        // and 1 / the metres over which it fades into a surface

vec4 column(int index) {
    int texel = (gl_VertexID >> 2) * 4 + index;
    return texelFetch(rows, ivec2(texel % DATA_TEXTURE_WIDTH, texel / DATA_TEXTURE_WIDTH), 0);
}

// It has no one normal, so it takes a share of each light. Its upper side sees more of the sky.
vec3 light_at(vec3 relative, vec3 to_eye, float upness) {
    const float SHARE = 0.6, NEAREST_SQUARED = 0.25;
    vec3 normal = normalize(to_eye + vec3(0.0, 0.5 + 0.4 * upness, 0.0));
#ifdef PROBES
    vec3 light = probe_light(probe_region(relative, to_eye, to_eye), normal).rgb;
#else
    vec3 light = frame.ambient[0].rgb + mat3(frame.ambient[1].rgb, frame.ambient[2].rgb, frame.ambient[3].rgb) * normal;
#endif
    light = max(light, 2.0 * frame.fill);
    float sun = SHARE + 0.25 * upness;
#ifdef CASCADES
    sun *= sun_visibility(relative, frame.sun_direction.xyz);
#endif
    light += frame.sun_color.rgb * sun;
    for (int i = 0; i < int(frame.light_count); i++) {
        vec3 offset = frame.light_positions[i].xyz - relative * frame.light_positions[i].w;
        float squared = max(dot(offset, offset), NEAREST_SQUARED), spent = squared * frame.light_colors[i].w;
        vec3 to_light = offset * inversesqrt(squared);
        float cone = clamp(dot(frame.light_cones[i].xyz, to_light) + frame.light_cones[i].w, 0.0, 1.0);
#ifdef LAMP_SHADOWS
        if (i < int(frame.shadowed_count)) cone *= lamp_visibility(-offset, to_light, frame.light_tiles[i].x);
#endif
        light += frame.light_colors[i].rgb * (SHARE * max(1.0 - spent * spent, 0.0) * cone * cone / squared);
    }
    return light;
}

void main() {
    const float LEAST_PIXELS = 1.5, SOFTNESS = 0.3, CRISP_METRES = 0.002;
    vec4 place = column(0), tint = column(1), turn = column(2), style = column(3);
    float glow = style.x, blend = style.y, facing = style.w;
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    vec3 centre = place.xyz, right = normalize(frame.right.xyz), up = normalize(frame.up.xyz);
    if (facing == STREAK) centre += turn.xyz * (0.5 * corner.y);
    vec3 to_eye = -normalize(mix(centre, frame.forward.xyz, frame.forward.w) + 1e-9);
    if (facing == STREAK) {
        right = normalize(cross(turn.xyz, to_eye) + 1e-6 * right);
        up = cross(to_eye, right);
    } else if (facing == FLAT) {
        right = normalize(cross(abs(turn.y) < 0.99 ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, -1.0), turn.xyz));
        up = cross(turn.xyz, right);
    } else if (facing == UPRIGHT) {
        up = vec3(0.0, 1.0, 0.0);
        right = normalize(cross(up, to_eye) + 1e-6 * right);
    }

    // One smaller than a pixel would twinkle, so it is drawn larger and fainter.
    float depth = dot(centre, frame.forward.xyz);
    float size = max(place.w, LEAST_PIXELS * pixel * mix(depth, 1.0, frame.forward.w)), share = place.w / size;
    float opacity = clamp(tint.a, 0.0, 1.0) * share * (facing == STREAK ? 1.0 : share);
    vec2 along = facing == STREAK ? vec2(1.0, 0.0) : vec2(cos(turn.w), sin(turn.w));
    vec2 reach = mat2(along, -along.y, along.x) * (corner * vec2(style.z, 1.0));
    vec3 offset = right * reach.x + up * reach.y, relative = centre + offset * (0.5 * size);
    gl_Position = view.to_clip * vec4(relative, 1.0);

    bool is_puff = facing == 0.0 && blend < CRISP;
    // A puff fades as the eye enters it, and is judged by its near side, so that a surface does not halve it.
    if (is_puff && frame.forward.w == 0.0) opacity *= clamp(depth / (0.6 * size) - 0.25, 0.0, 1.0);
    float soft = is_puff ? SOFTNESS * size : CRISP_METRES;
    v_uv = vec3(corner * vec2(0.5, -0.5) + 0.5, 1.0 / soft);
    vec3 light = vec3(glow);
#ifdef LIT
    if (glow == 0.0) light = light_at(centre, to_eye, clamp(offset.y, -1.0, 1.0)) * frame.exposure;
#endif
    float clearness = blend == ON_TOP ? 1.0 : fog_clearness(relative, length(relative));
    float hides = blend == ADDITIVE ? 0.0 : opacity;
    v_color = vec4(min(decode_srgb(clamp(tint.rgb, 0.0, 1.0)) * light, BRIGHTEST_STORED) * (opacity * clearness), hides);
    v_fog = vec4(frame.fog_color.rgb * (hides * (1.0 - clearness)), dot(relative, frame.forward.xyz) - 0.5 * soft);
    if (blend == ON_TOP) v_fog.w = -1.0;
}
