// The one step from linear light to sRGB. Alpha is the share of a pixel that is shown as it is, such as unlit colour.
#include "lib/color.glsl"

uniform sampler2D light, bloom, depth;
uniform float bloom_strength;
in vec2 v_screen;
out vec4 out_color;

void main() {
    vec2 uv = v_screen * 0.5 + 0.5;
    ivec2 pixel = ivec2(uv * vec2(textureSize(light, 0)));
    vec4 stored = texelFetch(light, pixel, 0);
#ifdef BLOOM
    stored.rgb += textureLod(bloom, uv, 0.0).rgb * bloom_strength;
#endif
    out_color = vec4(encode_srgb(mix(tone_map(max(stored.rgb, 0.0)), min(stored.rgb, 1.0), stored.a)), 1.0);
#ifdef WITH_DEPTH
    gl_FragDepth = texelFetch(depth, pixel, 0).r;
#endif
}
