// One step of a dual filter (Bjorge, "Bandwidth-Efficient Rendering", 2015): down to a smaller picture, or up again.
uniform sampler2D source;
uniform float spread;  // in texels of the source
in vec2 v_screen;
out vec4 out_color;

vec3 tap(vec2 texels) {
    vec3 light = textureLod(source, v_screen * 0.5 + 0.5 + texels * spread / vec2(textureSize(source, 0)), 0.0).rgb;
#ifdef BRIGHT_PASS
    // Only what is brighter than white glows. The limit keeps a highlight of one pixel from flashing.
    const float LIMIT = 24.0;
    float peak = max(light.r, max(light.g, light.b)), excess = peak - 1.0;
    excess *= clamp(0.5 * excess, 0.0, 1.0);
    return peak > 1.0 ? light * (LIMIT * excess / ((LIMIT + excess) * peak)) : vec3(0.0);
#else
    return light;
#endif
}

void main() {
    out_color = vec4(0.25 * (tap(vec2(-1.0, -1.0)) + tap(vec2(1.0, -1.0)) + tap(vec2(-1.0, 1.0)) + tap(vec2(1.0, 1.0))), 1.0);
}
