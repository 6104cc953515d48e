uniform sampler2D image, depth;
uniform vec3 lens;  // near, far, and 1 if orthographic
in vec4 v_color, v_fog;
in vec3 v_uv;
out vec4 out_color;

void main() {
    vec4 texel = texture(image, v_uv.xy);
#ifdef READS_DEPTH
    float stored = texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r;
    float surface = lens.z > 0.0 ? mix(lens.x, lens.y, stored) : lens.x * lens.y / mix(lens.y, lens.x, stored);
    texel.a *= clamp((surface - v_fog.w) * v_uv.z, 0.0, 1.0);
#endif
    // What is far brighter than white has a white core, as on film. The tone mapper alone would keep it a flat colour.
    const float WHITE_FROM = 1.5, SPILL = 0.5;
    vec3 light = v_color.rgb * texel.rgb * texel.a;
    light = max(light, (max(light.r, max(light.g, light.b)) - WHITE_FROM) * SPILL);
    out_color = vec4(light + v_fog.rgb * texel.a, v_color.a * texel.a);
}
