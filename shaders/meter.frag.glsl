// A spot of the light meter: the luminance there, the share of it that exposure scales, and whether it is sky.
uniform sampler2D light, depth;
in vec2 v_screen;
out vec4 out_reading;

void main() {
    ivec2 pixel = ivec2((v_screen * 0.5 + 0.5) * vec2(textureSize(light, 0)));
    vec4 stored = texelFetch(light, pixel, 0);
    out_reading = vec4(dot(stored.rgb, vec3(0.2126, 0.7152, 0.0722)), 1.0 - stored.a, step(1.0, texelFetch(depth, pixel, 0).r), 1.0);
}
