// Morph targets and skinning. Their numbers come in float textures, which have no small limit on size as uniforms do.
uniform sampler2D pose;    // (target, weight) for each morph target in use, then three texels for each joint
uniform sampler2D morphs;  // a position and a normal for each target and vertex
uniform int morph_count, vertex_count;

vec4 data_texel(sampler2D data, int index) {
    return texelFetch(data, ivec2(index & (DATA_TEXTURE_WIDTH - 1), index / DATA_TEXTURE_WIDTH), 0);
}

void apply_morphs(inout Vertex v) {
    for (int i = 0; i < morph_count; i++) {
        vec2 target = data_texel(pose, i).xy;
        int first = 2 * (int(target.x) * vertex_count + gl_VertexID);
        v.position += target.y * data_texel(morphs, first).xyz;
        v.normal += target.y * data_texel(morphs, first + 1).xyz;
    }
}

mat3x4 joint_matrix(float joint) {
    int first = morph_count + 3 * int(joint);
    return mat3x4(data_texel(pose, first), data_texel(pose, first + 1), data_texel(pose, first + 2));
}

mat3x4 skin_matrix(vec4 joints, vec4 weights) {
    return weights.x * joint_matrix(joints.x) + weights.y * joint_matrix(joints.y)
         + weights.z * joint_matrix(joints.z) + weights.w * joint_matrix(joints.w);
}
