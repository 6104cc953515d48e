// Uniforms that hold for one picture. fpsgl/render/lighting.py reads this declaration, and fills them by name.
layout(std140) uniform Frame {
    vec4 right, up, forward;        // right and up reach the edges of the picture at depth 1; forward.w: orthographic
    vec4 sun_direction, sun_color;
    vec4 ambient[9];                // the sky's light on a surface, as spherical harmonics: see ambient_towards
    vec4 zenith, horizon, ground;   // linear, for reflections; zenith.w: an environment map's last mipmap
    vec4 sky_zenith, sky_horizon, sky_ground, sky_sun;  // sRGB, as the sky is drawn
    vec4 fog_color, fog_curve;      // as the picture stores it; and a cubic, with w: 1 if it hides everything
    float fog_density, fog_top, clouds, light_count;
    float exposure, sky_exposure, sky_as_is, map_strength;
    float shadow_texel, shadowed_count, fill, lantern;
    float tiles_across, tile_size, face_share, overhang;  // of the lamps' atlas; the last is for MSAA, in depths
    vec4 probe_eye, probe_cubes, probe_before, probe_size;  // the grid of lib/probes.glsl
    vec4 blob_shadow;               // under the nearest character, relative to the eye; w: its radius squared
    mat4 to_light;                  // from eye-relative positions to the sun's axes, about the shadows' focus
    vec4 cascade_reach;             // metres from the focus
    vec4 cascades[4];               // centre in the sun's axes; w: 1 / width
    vec4 light_positions[64];       // relative to the eye; w is 0 for a directional light, whose xyz points at it
    vec4 light_colors[64];          // w: 1 / range squared
    vec4 light_cones[64];           // dot(xyz, direction to the light) + w is the spot's falloff
    vec4 light_tiles[64];           // x: the first of its six tiles. Lights with shadows come first
} frame;
