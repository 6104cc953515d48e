// What holds for a whole frame. fpsgl/render/frame_block.py fills it, in this order.
const int MAX_LAMPS = 64;

struct Lamp {
    vec4 position;  // relative to the eye; w is 0 for a directional lamp, whose xyz points at it
    vec4 color;     // w: 1 / range squared
    vec4 cone;      // dot(xyz, direction to the lamp) + w is the spot's falloff
};

layout(std140) uniform Frame {
    vec4 right, up, forward;        // right and up reach the edges of the picture at depth 1
    vec4 sun_direction, sun_color;
    vec4 ambient[4];                // light on a surface with normal n: [0] + [1] n.x + [2] n.y + [3] n.z
    vec4 zenith, horizon, ground;   // linear, for reflections
    vec4 shown_zenith, shown_horizon, shown_ground, shown_sun;  // sRGB, as the sky is drawn
    float fog_density, clouds, lamp_count, shadow_texel;
    vec4 footing;                   // under the nearest character, relative to the eye; w: its radius squared
    mat4 to_light;                  // from eye-relative positions to the sun's axes, about the shadows' focus
    vec4 cascade_reach;             // metres from the focus
    vec4 cascades[4];               // centre in the sun's axes; w: 1 / width
    Lamp lamps[MAX_LAMPS];
} frame;
