uniform sampler2D glyphs;  // white letters on a dark outline
uniform vec3 color;
in vec2 v_uv;
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depth_id;

void main() {
    out_color = texture(glyphs, v_uv) * vec4(color, 1.0);
    out_depth_id = vec4(0.0);  // blended with alpha 0, it changes nothing
}
