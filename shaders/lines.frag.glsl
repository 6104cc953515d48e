#include "lib/color.glsl"

uniform float alpha;
in vec3 v_color;
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depth_id;

void main() {
    out_color = vec4(decode_srgb(v_color), 1.0) * alpha;
    out_depth_id = vec4(0.0);  // blended with alpha 0, it changes nothing
}
