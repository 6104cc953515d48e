// Places the vertices of every mesh, for every pass.
#include "lib/view.glsl"
#include "lib/hooks.glsl"
#if defined(SKIN) || defined(MORPH)
#include "lib/deform.glsl"
#endif
#include "material"

in vec3 in_position, in_normal;
in vec2 in_uv, in_uv2;
in vec4 in_color, in_tangent, in_joints, in_weights;

// One set for each copy drawn. The axes are those of its world matrix, and their w make up its translation.
in vec4 item_x, item_y, item_z;
in vec4 item_color;  // a: the node's opacity
in vec4 item_tag;    // the grid's offset, and the node's id

out vec3 v_relative, v_normal, v_grid;
out vec4 v_color, v_tangent, v_uvs;
flat out vec3 v_item;  // the node's id, its opacity and its mean scale

uniform float u_point_size;

void main() {
    Vertex v = Vertex(in_position, vec3(0.0, 1.0, 0.0), vec2(0.0));
    vec4 tangent = vec4(0.0);
    v_color = vec4(item_color.rgb, 1.0);
#ifdef NORMALS
    v.normal = in_normal;
#endif
#ifdef UVS
    v.uv = in_uv;
#endif
#ifdef TANGENTS
    tangent = in_tangent;
#endif
#ifdef COLORS
    v_color *= in_color;
#endif
#ifdef MORPH
    apply_morphs(v);
#endif
#ifdef VERTEX_HOOK
    vertex(v);
#endif

    mat3 axes = mat3(item_x.xyz, item_y.xyz, item_z.xyz);
    vec3 offset = from_origin(vec3(item_x.w, item_y.w, item_z.w));
#ifdef SKIN
    mat3x4 skin = skin_matrix(in_joints, in_weights);
    axes = transpose(mat3(skin));
    offset += vec3(skin[0].w, skin[1].w, skin[2].w);
#endif
    v_relative = axes * v.position + offset;
    gl_Position = view.to_clip * vec4(v_relative, 1.0);

    // Cofactors are the inverse transpose times the determinant, and exist even when a scale is zero.
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    float handedness = dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    v_normal = cofactors * v.normal;
    v_normal *= handedness * inversesqrt(dot(v_normal, v_normal) + 1e-36);
    v_tangent = vec4(axes * tangent.xyz, tangent.w * handedness);
#ifdef UVS2
    v_uvs = vec4(v.uv, in_uv2);
#else
    v_uvs = v.uv.xyxy;
#endif
#ifdef NO_FACES
    gl_PointSize = max(u_point_size * view.origin.w, 1.0);
#endif

    // Metres along the node's own axes. The pattern repeats every 2 m, so it is counted from near the eye.
    vec3 scale = sqrt(vec3(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]))) + 1e-18;
    v_grid = v.position * scale + 2.0 * floor(0.5 * (offset * axes) / scale) + item_tag.xyz;
    v_item = vec3(item_tag.w, item_color.a, (scale.x + scale.y + scale.z) / 3.0);
}
