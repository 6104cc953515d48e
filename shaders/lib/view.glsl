// Where the current pass looks from. Positions are taken relative to `origin`, which keeps them precise in float32.
layout(std140) uniform View {
    mat4 to_clip;
    vec4 origin;            // w: pixels drawn for each pixel shown
    vec4 origin_remainder;  // what float32 lost of it: up to 0.25 m in survey coordinates
} view;

vec3 from_origin(vec3 world) {
    // The compiler may regroup two subtractions, which would lose the remainder again, but not across a clamp.
    return min(world - view.origin.xyz, 3e38) - view.origin_remainder.xyz;
}
