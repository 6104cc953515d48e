// Copies the finished picture and its depth into the caller's framebuffer, stretching them if need be.
uniform sampler2D color, depth;
in vec2 v_screen;
out vec4 out_color;

void main() {
    vec2 uv = v_screen * 0.5 + 0.5;
    out_color = vec4(textureLod(color, uv, 0.0).rgb, 1.0);
    gl_FragDepth = textureLod(depth, uv, 0.0).r;
}
