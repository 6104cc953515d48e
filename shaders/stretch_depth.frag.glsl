// Fills the caller's depth buffer alone, where the colour has come by another way.
uniform sampler2D depth;
in vec2 v_screen;

void main() {
    gl_FragDepth = textureLod(depth, v_screen * 0.5 + 0.5, 0.0).r;
}
