uniform vec4 rectangle;  // the top left and bottom right corners, in clip space
in vec2 in_corner;
out vec2 v_uv;

void main() {
    v_uv = in_corner;
    gl_Position = vec4(mix(rectangle.xy, rectangle.zw, in_corner), 0.0, 1.0);
}
