// What the vertex stage is given. The locations match framework/graphics/gl/buffers.py.
#ifdef VERTEX
layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec2 a_uv;
layout(location = 3) in vec4 a_vertex_color;
layout(location = 8) in mat3x4 a_model_rows;
layout(location = 11) in vec4 a_instance_color;

mat4 model_matrix() {
    return mat4(transpose(a_model_rows));
}

// Vertex colour times instance colour, in linear light.
vec4 mesh_color() {
#ifdef VT_VERTEX_COLORS
    return decode_srgb(a_instance_color) * a_vertex_color;
#else
    return decode_srgb(a_instance_color);
#endif
}

// By the cofactor matrix, which unlike the inverse survives a scale of zero. Not of length 1.
vec3 normal_to_world(vec3 normal) {
    mat3 m = mat3(transpose(a_model_rows));
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * (dot(m[0], cofactors[0]) < 0.0 ? -normal : normal);
}
#endif
