#version 330 core

uniform vec2 display_size;

in vec2 in_position;  // from the top left
in vec2 in_uv;
in vec4 in_color;

out vec2 uv;
out vec4 color;

void main() {
    uv = in_uv;
    color = in_color;
    gl_Position = vec4((in_position / display_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
