// The share of a point's light that reaches the eye. Air is clear nearby; a dense medium follows Beer's law.
float fog_clearness(vec3 relative, float metres) {
    float haze = frame.fog_density * metres * min(frame.fog_top / max(relative.y, 1e-9), 1.0);
    return 1.0 / (1.0 + haze * (frame.fog_curve.x + haze * (frame.fog_curve.y + haze * frame.fog_curve.z)));
}
