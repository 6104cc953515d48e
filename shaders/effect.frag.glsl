// Runs a user's post-process shader: see docs/post-processing.md.
uniform sampler2D u_light, u_depth;
uniform vec3 u_lens;  // near, far, and 1 if orthographic
in vec2 v_screen;
out vec4 out_color;

struct Pixel {
    vec2 uv;     // from the top left corner
    vec2 size;   // of the picture, in pixels
    vec3 color;  // linear, after exposure
    float depth;
};

vec3 scene_color(vec2 uv) {
    return textureLod(u_light, vec2(uv.x, 1.0 - uv.y), 0.0).rgb;
}

// Metres along the view axis. The sky is at the camera's far plane.
float scene_depth(vec2 uv) {
    float depth = textureLod(u_depth, vec2(uv.x, 1.0 - uv.y), 0.0).r, near = u_lens.x, far = u_lens.y;
    return u_lens.z > 0.0 ? mix(near, far, depth) : near * far / mix(far, near, depth);
}

#include "material"

void main() {
    vec2 uv = vec2(0.5, -0.5) * v_screen + 0.5;
    vec4 stored = texelFetch(u_light, ivec2(gl_FragCoord.xy), 0);
    Pixel p = Pixel(uv, vec2(textureSize(u_light, 0)), stored.rgb, scene_depth(uv));
    effect(p);
    out_color = vec4(p.color, stored.a);
}
