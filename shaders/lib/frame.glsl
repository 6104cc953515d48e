// Uniforms that hold for one picture. fpsgl/render/lighting.py reads this declaration, and fills them by name.
layout(std140) uniform Frame {
    vec4 right, up, forward;        // right and up reach the edges of the picture at depth 1
    vec4 sun_direction, sun_color;  // sun_color.w: the exposure
    vec4 ambient[4];                // light on a surface with normal n: [0] + [1] n.x + [2] n.y + [3] n.z
    vec4 zenith, horizon, ground;   // linear, for reflections
    vec4 sky_zenith, sky_horizon, sky_ground, sky_sun;  // sRGB, as the sky is drawn
    float fog_density, clouds, light_count, shadow_texel;
    vec4 blob_shadow;               // under the nearest character, relative to the eye; w: its radius squared
    mat4 to_light;                  // from eye-relative positions to the sun's axes, about the shadows' focus
    vec4 cascade_reach;             // metres from the focus
    vec4 cascades[4];               // centre in the sun's axes; w: 1 / width
    vec4 light_positions[64];       // relative to the eye; w is 0 for a directional light, whose xyz points at it
    vec4 light_colors[64];          // w: 1 / range squared
    vec4 light_cones[64];           // dot(xyz, direction to the light) + w is the spot's falloff
} frame;
