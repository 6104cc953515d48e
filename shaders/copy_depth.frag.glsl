// Puts back the shadows of static casters, where dynamic ones were drawn over them.
uniform sampler2D static_map;

void main() {
    gl_FragDepth = texelFetch(static_map, ivec2(gl_FragCoord.xy), 0).r;
}
