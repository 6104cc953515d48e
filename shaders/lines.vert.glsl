#include "lib/view.glsl"
#include "lib/frame.glsl"

in vec3 in_position, in_color;
out vec3 v_color;

void main() {
    const float PULL = 0.998;  // towards the eye, so that a line on a surface is in front of it
    v_color = in_color;
    vec3 relative = from_origin(in_position), along = frame.forward.xyz * dot(relative, frame.forward.xyz);
    gl_Position = view.to_clip * vec4(relative - (1.0 - PULL) * mix(relative, along, frame.forward.w), 1.0);
}
