// A plain colour in place of the sky.
uniform vec3 color;
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depth_id;

void main() {
    out_color = vec4(color, 1.0);
    out_depth_id = vec4(0.0);
}
