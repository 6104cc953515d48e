// Where the current pass looks from. Positions are taken relative to `origin`, which keeps them precise in float32.
layout(std140) uniform View {
    mat4 to_clip;
    vec4 origin;
} view;
