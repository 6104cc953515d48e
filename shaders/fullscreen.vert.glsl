// One triangle that covers the viewport, on the far plane.
in vec2 in_corner;
out vec2 v_screen;  // -1 to 1

void main() {
    v_screen = in_corner * 4.0 - 1.0;
    gl_Position = vec4(v_screen, 1.0, 1.0);
}
