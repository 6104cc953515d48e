// A bilateral blur: averages the SSAO over one tile's width along `direction`, within one surface.
uniform sampler2D source;
uniform ivec2 direction;
out vec2 out_occlusion;

void main() {
    const float SAME_SURFACE = 0.08;  // of the depth
    ivec2 cell = ivec2(gl_FragCoord.xy), last = textureSize(source, 0) - 1;
    float depth = texelFetch(source, cell, 0).y;
    vec2 total = vec2(0.0);
    for (int i = -2; i <= 2; i++) {
        vec2 tap = texelFetch(source, clamp(cell + i * direction, ivec2(0), last), 0).xy;
        float weight = (abs(i) == 2 ? 0.5 : 1.0) * clamp(2.0 - abs(tap.y - depth) / (SAME_SURFACE * depth), 0.0, 1.0);
        total += vec2(tap.x, 1.0) * weight;
    }
    out_occlusion = vec2(total.x / total.y, depth);
}
