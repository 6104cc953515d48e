// What is behind everything: a plain colour, an environment map, or a gradient with the sun and a layer of cloud.
#include "lib/frame.glsl"
#include "lib/color.glsl"
#include "lib/fog.glsl"
#include "lib/panorama.glsl"

uniform sampler2D cloud_map;
uniform vec3 background;
in vec2 v_screen;
layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_depth_id;

// Mixed in sRGB, so that the colours given are the colours shown. fpsgl/scene/sky.py gives the light of the same sky.
vec3 daylight(vec3 ray) {
    const float SUN_EDGE = 4e-4;  // 1 - cos of the disc's radius
    const float SUN_RADIANCE = 3.0, CLOUD_EDGE = 0.4, CLOUD_OPACITY = 0.85;
    float height = abs(ray.y), low = 1.0 - height;
    vec3 pole = ray.y > 0.0 ? frame.sky_zenith.rgb : frame.sky_ground.rgb;
    vec3 color = mix(pole, frame.sky_horizon.rgb, low * low * low);

    float from_sun = max(1.0 - dot(ray, frame.sun_direction.xyz), 0.0);
    float glow = 0.3 / (1.0 + 14.0 * from_sun) + 0.45 / (1.0 + 400.0 * from_sun);
    float disc = clamp(3.0 - 3.0 * from_sun / SUN_EDGE, 0.0, 1.0), risen = clamp(ray.y * 8.0, 0.0, 1.0);
    color = mix(color, frame.sky_sun.rgb, min(glow + disc, 1.0) * risen * frame.sky_sun.w);

    float thickness = textureLod(cloud_map, ray.xz * (0.2 / (height + 0.22)), 0.0).r + frame.clouds - 1.0;
    float cover = smoothstep(0.0, CLOUD_EDGE, thickness) * risen * CLOUD_OPACITY;
    vec3 cloud = min(frame.sky_horizon.rgb * 0.75 + frame.sky_sun.rgb * frame.sky_sun.w * 0.36, 1.0);
    return mix(decode_srgb(color) * (1.0 + SUN_RADIANCE * disc * risen * frame.sky_sun.w), decode_srgb(cloud), cover);
}

void main() {
    const float FAR = 1e6;
    vec3 ray = normalize(frame.forward.xyz + (v_screen.x * frame.right.xyz + v_screen.y * frame.up.xyz) * (1.0 - frame.forward.w));
#if defined(BACKGROUND)
    out_color = vec4(background, 1.0);
#elif defined(ENVIRONMENT_MAP)
    out_color = vec4(min(panorama_towards(ray, 0.0) * frame.exposure, BRIGHTEST_STORED), 0.0);
#else
    out_color = vec4(daylight(ray) * frame.sky_exposure, frame.sky_as_is);
#endif
    out_color = mix(out_color, frame.fog_color, (1.0 - fog_clearness(ray * FAR, FAR)) * frame.fog_curve.w);
    out_depth_id = vec4(0.0);
}
