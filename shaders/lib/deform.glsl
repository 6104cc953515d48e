// Morph targets and skinning. Their numbers come in float textures, which have no small limit on size as uniforms do.
uniform sampler2D pose;    // (target, weight) for each morph target in use, then three texels for each joint
uniform sampler2D morphs;  // a position and a normal for each target and vertex
uniform int morph_count, vertex_count;

vec4 fetch(sampler2D table, int index) {
    return texelFetch(table, ivec2(index & (TABLE_WIDTH - 1), index / TABLE_WIDTH), 0);
}

void morph(inout Vertex v) {
    for (int i = 0; i < morph_count; i++) {
        vec2 target = fetch(pose, i).xy;
        int first = 2 * (int(target.x) * vertex_count + gl_VertexID);
        v.position += target.y * fetch(morphs, first).xyz;
        v.normal += target.y * fetch(morphs, first + 1).xyz;
    }
}

mat3x4 joint_matrix(float joint) {
    int first = morph_count + 3 * int(joint);
    return mat3x4(fetch(pose, first), fetch(pose, first + 1), fetch(pose, first + 2));
}

mat3x4 skin_matrix(vec4 joints, vec4 weights) {
    return weights.x * joint_matrix(joints.x) + weights.y * joint_matrix(joints.y)
         + weights.z * joint_matrix(joints.z) + weights.w * joint_matrix(joints.w);
}
