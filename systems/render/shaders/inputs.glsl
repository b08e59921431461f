// What the vertex stage is given. The locations match framework/graphics/gl/buffers.py.
#ifdef VERTEX
layout(location = 0) in vec3 a_rest_position;
layout(location = 1) in vec3 a_rest_normal;
layout(location = 2) in vec4 a_uvs;
layout(location = 3) in vec4 a_vertex_color;
layout(location = 4) in vec4 a_rest_tangent;
layout(location = 5) in vec4 a_joints;
layout(location = 6) in vec4 a_weights;
layout(location = 7) in int a_row;  // of the instance table: see framework/graphics/instances.py

uniform samplerBuffer u_instance_matrices;
uniform samplerBuffer u_instance_colors;
uniform samplerBuffer u_instance_properties;
uniform samplerBuffer u_instance_inputs;

uniform sampler2D u_poses;

#ifdef VT_HAS_MOVED
uniform sampler2D u_previous_rows;  // each row's matrix and inputs in the last frame
uniform sampler2D u_previous_poses;
#define vt_either(before, now) (vt_before ? before : now)
#else
#define vt_either(before, now) now
#endif

#define vt_matrix_row(n) vt_either(table_row(u_previous_rows, 4 * a_row + n), texelFetch(u_instance_matrices, 3 * a_row + n))
#define vt_pose_row(index) vt_either(table_row(u_previous_poses, index), table_row(u_poses, index))
#define a_model_rows mat3x4(vt_matrix_row(0), vt_matrix_row(1), vt_matrix_row(2))
#define a_instance_color texelFetch(u_instance_colors, a_row)
// See animation/skinning.py and render/extract/billboards.py.
#define a_pose vt_either(table_row(u_previous_rows, 4 * a_row + 3), texelFetch(u_instance_inputs, a_row))

uniform sampler2D u_morphs;
uniform ivec3 u_morph_shape;  // targets, planes and vertices

// A vertex's position (plane 0), normal (1) or tangent (2), after its morph targets.
vec3 morphed(vec3 rest, int plane) {
#ifdef VT_MORPHS
    int targets = a_pose.w > 0.0 && plane < u_morph_shape.y ? u_morph_shape.x : 0;
    for (int n = 0; n < targets; n++) {
        float weight = vt_pose_row(int(a_pose.z) + n / 4)[n % 4];
        if (weight != 0.0) rest += weight * table_row(u_morphs, (n * u_morph_shape.y + plane) * u_morph_shape.z + gl_VertexID).xyz;
    }
#endif
    return rest;
}

#define a_normal morphed(a_rest_normal, 1)

#ifdef VT_BILLBOARDS
#define VT_FLIP 1
#define VT_BILLBOARD 2
#define VT_UPRIGHT 4
#define VT_FLIP_Y 8
// A tile turns its picture within its own place: over its diagonal first, as Tiled has it.
#define VT_TILE_DIAGONAL 16
#define VT_TILE_FLIP_Y 32
#define VT_TILE_FLIP_X 64
uniform sampler2D u_frames;

bool vt_has_flag(int flag) {
    return (int(a_pose.w) & flag) != 0;
}

vec2 vt_billboard_corner() {
    vec4 quad = table_row(u_frames, 2 * int(a_pose.x) + 1);
    vec2 corner = a_rest_position.xy * (vt_has_flag(VT_TILE_DIAGONAL) ? quad.yx : quad.xy) + quad.zw + a_pose.yz;
    return corner * vec2(vt_has_flag(VT_FLIP) ? -1.0 : 1.0, vt_has_flag(VT_FLIP_Y) ? -1.0 : 1.0);
}

vec2 vt_billboard_uv() {
    vec4 frame = table_row(u_frames, 2 * int(a_pose.x));
    vec2 uv = mix(a_uvs.xy, 1.0 - a_uvs.xy, bvec2(vt_has_flag(VT_TILE_FLIP_X), vt_has_flag(VT_TILE_FLIP_Y)));
    return frame.xy + (vt_has_flag(VT_TILE_DIAGONAL) ? uv.yx : uv) * frame.zw;
}

#define a_position vec3(vt_billboard_corner(), 0.0)
#define a_uv vt_billboard_uv()
#else
#define a_position morphed(a_rest_position, 0)
#define a_uv a_uvs.xy
#endif

// From the mesh's space to the world's: the entity's matrix, or the blend of this vertex's joints.
mat4 model_matrix() {
    mat3x4 rows = a_model_rows;
#ifdef VT_SKIN
    int stride = int(a_pose.y);
    if (stride > 0) {
        rows = mat3x4(0.0);
        for (int n = 0; n < 4; n++) {
            int first = int(a_pose.x) + 3 * stride * int(a_joints[n]);
            rows += a_weights[n] * mat3x4(vt_pose_row(first), vt_pose_row(first + stride), vt_pose_row(first + 2 * stride));
        }
    }
#endif
    mat4 model = mat4(transpose(rows));
#ifdef VT_BILLBOARDS
    if ((int(a_pose.w) & VT_BILLBOARD) != 0) {
        vec4 up = (int(a_pose.w) & VT_UPRIGHT) == 0 ? u_camera_pose[1] : vec4(0.0, 1.0, 0.0, 0.0);
        model = mat4(u_camera_pose[0] * length(model[0]), up * length(model[1]), u_camera_pose[2], model[3]);
    }
#endif
    return model;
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
vec3 turned_normal(mat3 m, vec3 normal) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * (dot(m[0], cofactors[0]) < 0.0 ? -normal : normal);
}

vec3 normal_to_world(vec3 normal) {
    return turned_normal(mat3(model_matrix()), normal);
}
#endif
