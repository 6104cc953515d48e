#version 330 core

uniform sampler2D atlas;

in vec2 uv;
in vec4 color;

out vec4 fragment;

// Dear ImGui's colours are sRGB, and it expects them blended as they are.
void main() {
    fragment = color * texture(atlas, uv);
}
