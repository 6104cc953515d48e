// A flag in the wind. Save a change while custom_shader.py runs, and it shows at once.
uniform float time;
uniform vec3 stripe;

void vertex(inout Vertex v) {
    float phase = 9.0 * v.uv.x + 2.0 * v.uv.y - 4.0 * time;
    float swing = 0.22 * v.uv.x;  // none at the pole
    v.position.z += swing * sin(phase);
    v.normal = normalize(vec3(-3.0 * swing * cos(phase), 0.0, 1.0));
}

void surface(inout Surface s) {
    float bands = sin(25.0 * (0.6 * abs(s.uv.y - 0.5) + s.uv.x));
    s.color = mix(s.color, stripe, smoothstep(-0.08, 0.08, bands));
}
