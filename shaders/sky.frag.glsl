// A gradient, the sun and a layer of cloud, mixed in sRGB so that the colours given are the colours shown.
#include "lib/frame.glsl"

uniform sampler2D cloud_map;
in vec2 v_screen;
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depth_id;

void main() {
    const float SUN_EDGE = 4e-4;  // 1 - cos of the disc's radius
    vec3 ray = normalize(frame.forward.xyz + v_screen.x * frame.right.xyz + v_screen.y * frame.up.xyz);
    float height = abs(ray.y), low = 1.0 - height;
    vec3 pole = ray.y > 0.0 ? frame.sky_zenith.rgb : frame.sky_ground.rgb;
    vec3 color = mix(pole, frame.sky_horizon.rgb, low * low * low);

    float from_sun = max(1.0 - dot(ray, frame.sun_direction.xyz), 0.0);
    float glow = 0.3 / (1.0 + 14.0 * from_sun) + 0.45 / (1.0 + 400.0 * from_sun);
    float disc = clamp(3.0 - 3.0 * from_sun / SUN_EDGE, 0.0, 1.0), risen = clamp(ray.y * 8.0, 0.0, 1.0);
    color = mix(color, frame.sky_sun.rgb, min(glow + disc, 1.0) * risen * frame.sky_sun.w);

    float thickness = textureLod(cloud_map, ray.xz * (0.2 / (height + 0.22)), 0.0).r + frame.clouds - 1.0;
    float cover = smoothstep(0.0, 0.4, thickness) * risen * 0.85;
    vec3 cloud = min(frame.sky_horizon.rgb * 0.75 + frame.sky_sun.rgb * frame.sky_sun.w * 0.36, 1.0);
    out_color = vec4(mix(color, cloud, cover), 1.0);
    out_depth_id = vec4(0.0);
}
