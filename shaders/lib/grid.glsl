// How much a metre grid darkens a point: lines and a faint chequer, on the plane that its face is nearest to.
float grid_shade(vec3 metres) {
    const float LINE_WIDTH = 0.016, LINE_DEPTH = 0.28, CHEQUER_DEPTH = 0.035;
    vec3 dx = dFdx(metres), dy = dFdy(metres);
    // The weights settle ties, so that a face at 45 degrees does not flicker between two planes.
    vec3 facing = abs(cross(dx, dy)) * vec3(1.0, 1.2, 1.1);
    bool is_floor = facing.y >= max(facing.x, facing.z), faces_x = !is_floor && facing.x > facing.z;
    vec3 spread = abs(dx) + abs(dy) + 1e-6;
    vec2 point = vec2(faces_x ? metres.z : metres.x, is_floor ? metres.z : metres.y);
    vec2 pixel = vec2(faces_x ? spread.z : spread.x, is_floor ? spread.z : spread.y);

    // A triangle wave of period 2: the signed distance to the nearest line.
    vec2 wave = abs(fract(point * 0.5 - 0.25) * 2.0 - 1.0) - 0.5;
    vec2 per_pixel = 1.0 / pixel, fade = clamp(1.5 - 3.0 * pixel, 0.0, 1.0);
    vec2 lines = clamp((0.5 * LINE_WIDTH - abs(wave)) * per_pixel + 0.5, vec2(0.0), min(LINE_WIDTH * per_pixel, 1.0));
    vec2 squares = clamp(2.0 * wave * per_pixel, -1.0, 1.0) * fade;
    lines *= fade;
    return 1.0 - LINE_DEPTH * max(lines.x, lines.y) - CHEQUER_DEPTH * (1.0 + squares.x * squares.y);
}
