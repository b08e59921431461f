// What users' `vertex` and `surface` functions are given.
#define VT_UNLIT 1
#define VT_PHONG 2
#define VT_BLINN_PHONG 3
#define VT_PBR 4

struct Vertex {  // in the mesh's own space
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec4 color;
    vec4 custom;  // for the surface function
    mat4 model;  // to the world; changing it has no effect
};

struct Surface {  // in the world, and in linear light
    vec4 color;
    vec3 normal;
    vec3 emission;
    float specular;   // these two are for Phong and Blinn-Phong,
    float shininess;
    float metallic;   // and these two for PBR
    float roughness;
    float occlusion;  // the share of the surrounding light that arrives
    // Changing the rest has no effect.
    vec3 position;
    vec3 to_eye;
    vec2 uv;
    vec2 screen_uv;
    vec4 custom;  // from the vertex function, blended across the triangle
};
