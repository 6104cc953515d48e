uniform sampler2D glyphs;  // white letters on a dark outline
uniform sampler2D depth;
uniform vec3 color;
uniform float label_depth;  // as the depth buffer stores it
in vec2 v_uv, v_screen;
out vec4 out_color;

void main() {
    out_color = texture(glyphs, v_uv) * vec4(color, step(label_depth, texture(depth, v_screen * 0.5 + 0.5).r));
}
