// Copies the finished picture and its depth into the caller's framebuffer, stretching them if need be.
uniform sampler2D color, depth;
uniform float upwards;  // -1 turns it over
in vec2 v_screen;
out vec4 out_color;

void main() {
    vec2 uv = v_screen * vec2(0.5, 0.5 * upwards) + 0.5;
    out_color = vec4(textureLod(color, uv, 0.0).rgb, 1.0);
    gl_FragDepth = textureLod(depth, uv, 0.0).r;
}
