// What a material's own GLSL is given: see docs/materials.md.
struct Vertex {
    vec3 position;  // in the mesh's space, after morphing and before skinning
    vec3 normal;
    vec2 uv;
};

struct Surface {
    vec3 position;  // in the world
    vec3 to_eye;
    vec2 uv;
    vec3 normal;
    vec3 color;     // linear
    float alpha;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;
};
