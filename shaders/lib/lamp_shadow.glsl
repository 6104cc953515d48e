// Shadows of point and spot lights: the six faces of a cube round each, as tiles of one atlas.
uniform sampler2DShadow lamp_shadow_map;

float lamp_visibility(vec3 from_lamp, vec3 face_normal, float first_tile) {
    const float NEAR = 0.02;  // as in fpsgl/render/lamp_shadows.py, which also lays out the faces
    float across = frame.tiles_across, tile_size = frame.tile_size, share = frame.face_share;
    vec3 size = abs(from_lamp);
    vec3 point = from_lamp + face_normal * (max(size.x, max(size.y, size.z)) * 2.0 * SHADOW_LIFT_TEXELS / (tile_size * share));
    size = abs(point);
    bool is_x = size.x >= max(size.y, size.z), is_y = size.y >= size.z;
    point = is_x ? point.yzx : is_y ? point.zxy : point;
    float tile = first_tile + (is_x ? 0.0 : is_y ? 2.0 : 4.0) + (point.z < 0.0 ? 1.0 : 0.0);
    float row = floor((tile + 0.5) / across), nearness = 1.0 / max(abs(point.z), NEAR);
    vec2 within = vec2(point.z < 0.0 ? point.x : -point.x, point.y) * (0.5 * share * nearness) + 0.5;
    vec2 texels = (vec2(tile - row * across, row) + within) * tile_size;
    return shadow_filter(lamp_shadow_map, vec2(1.0 / (across * tile_size)), texels, 1.0 - NEAR * nearness);
}
