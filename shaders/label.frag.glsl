uniform sampler2D glyphs;  // white letters on a dark outline
uniform vec3 color;
in vec2 v_uv;
out vec4 out_color;

void main() {
    out_color = texture(glyphs, v_uv) * vec4(color, 1.0);
}
