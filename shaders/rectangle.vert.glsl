// Rectangles, each given by two corners in clip space.
in vec2 in_corner;
in vec4 in_rectangle;
out vec2 v_uv, v_screen;

void main() {
    v_uv = in_corner;
    v_screen = mix(in_rectangle.xy, in_rectangle.zw, in_corner);
    gl_Position = vec4(v_screen, 0.0, 1.0);
}
