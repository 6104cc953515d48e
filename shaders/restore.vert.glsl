// Rectangles of the shadow map, given by two corners in clip space.
in vec2 in_corner;
in vec4 in_rectangle;

void main() {
    gl_Position = vec4(mix(in_rectangle.xy, in_rectangle.zw, in_corner), 0.0, 1.0);
}
