#include "lib/view.glsl"

in vec3 in_position, in_color;
out vec3 v_color;

void main() {
    const float PULL = 0.998;  // towards the eye, so that a line on a surface is in front of it
    v_color = in_color;
    gl_Position = view.to_clip * vec4(from_origin(in_position) * PULL, 1.0);
}
