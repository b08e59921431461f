// What every shader may use. Clip space has Y pointing down, as pictures are stored top row first.
layout(std140) uniform vt_View {  // one buffer for every program, which view.py fills
    mat4 u_view;
    mat4 u_projection;
    mat4 u_view_projection;
    mat4 u_camera_pose;  // the inverse of u_view
    mat4 u_inverse_projection;
    mat4 u_depth_to_eye;  // the same, from a uv and a depth as cameras store it
    vec4 u_z_from_w;      // where clip z follows from w: a factor and an offset, and the same for reversed depth
    vec4 u_clip_plane;
};
uniform bool u_depth_reversed;  // of the target: its depth is 1 at the near plane and 0 at the far one
uniform vec4 u_viewport;  // x, y, width and height in pixels, from the top left
uniform float u_time;     // game seconds

#ifdef VT_OUTPUT_MOTION
bool vt_before = false;  // set while a vertex is placed as it was in the last frame
uniform float u_previous_time;
#define u_time (vt_before ? u_previous_time : u_time)
#endif

// Users' shaders see depth that runs from 0 at the near plane, however the target stores it.
#define vt_flipped(depth) (u_depth_reversed ? 1.0 - (depth) : (depth))
#define vt_frag_coord vec4(gl_FragCoord.xy, vt_flipped(gl_FragCoord.z), gl_FragCoord.w)

#define VT_TABLE_WIDTH 1024
#define VT_LUMINANCE vec3(0.2126, 0.7152, 0.0722)

vec4 decode_srgb(vec4 color) {
    vec4 c = clamp(color, 0.0, 1.0);
    return vec4(mix(pow((c.rgb + 0.055) / 1.055, vec3(2.4)), c.rgb / 12.92, lessThanEqual(c.rgb, vec3(0.04045))), c.a);
}

// Within what a half float holds. A NaN from a user's shader goes black, or bloom would spread it.
vec3 storable(vec3 light) {
    return mix(min(light, 6e4), vec3(0.0), isnan(light));
}

vec3 unit_or_zero(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

vec4 table_row(sampler2D table, int index) {
    return texelFetch(table, ivec2(index & (VT_TABLE_WIDTH - 1), index >> findMSB(VT_TABLE_WIDTH)), 0);
}

bool camera_is_perspective() {
    return u_projection[3][3] == 0.0;
}

vec3 direction_to_eye(vec3 position) {
    return camera_is_perspective() ? normalize(u_camera_pose[3].xyz - position) : u_camera_pose[2].xyz;
}

// Metres in front of the camera, from a value in a depth buffer.
float eye_depth(float depth) {
    float z = depth * 2.0 - 1.0;
    return camera_is_perspective() ? u_projection[3][2] / min(z + u_projection[2][2], -1e-9)
                                   : (u_projection[3][2] - z) / u_projection[2][2];
}

// The point in the camera's space that is seen at uv, this many metres ahead.
vec3 eye_position(vec2 uv, float ahead) {
    vec3 row_w = vec3(u_projection[0].w, u_projection[1].w, u_projection[3].w - ahead * u_projection[2].w);
    vec2 ndc = uv * 2.0 - 1.0, rest = ndc * row_w.z + ahead * u_projection[2].xy - u_projection[3].xy;
    return vec3(inverse(mat2(u_projection[0].xy - ndc * row_w.x, u_projection[1].xy - ndc * row_w.y)) * rest, -ahead);
}

// The point in the world that a depth buffer's value at uv stands for.
vec3 world_position(vec2 uv, float depth) {
    vec4 seen = u_inverse_projection * vec4(vec3(uv, depth) * 2.0 - 1.0, 1.0);
    return (u_camera_pose * vec4(seen.xyz / max(seen.w, 1e-12), 1.0)).xyz;
}

// Clip z for a target whose depth is reversed. Subtracting z from w would lose all the precision that is to be
// gained, so it is worked out from w alone, unless a whole program has given z a value of its own.
float reversed_z(vec4 clip) {
    float slack = 4e-6 * (abs(clip.w) + dot(abs(u_camera_pose[3].xyz), vec3(1.0)));
    bool is_usual = u_z_from_w.x != 0.0 && abs(u_z_from_w.x * clip.w + u_z_from_w.y - clip.z) < slack;
    return is_usual ? u_z_from_w.z * clip.w + u_z_from_w.w : 0.5 * (clip.w - clip.z);
}

// Three numbers from 0 to 1 that look random, by Jarzynski and Olano's pcg3d.
vec3 pixel_noise(vec2 pixel) {
    uvec3 v = uvec3(pixel, 0u) * 1664525u + 1013904223u;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    v ^= v >> 16u;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    return vec3(v >> 8u) / 16777216.0;
}

// The uv at which a point in the camera's space is seen.
vec2 eye_to_uv(vec3 position) {
    vec4 clip = u_projection * vec4(position, 1.0);
    return clip.xy / clip.w * 0.5 + 0.5;
}

// Where the nth of `count` points lies when they are spread evenly over the unit disc.
vec2 spiral_point(int n, int count) {
    float angle = float(n) * 2.39996323;
    return sqrt((float(n) + 0.5) / float(count)) * vec2(cos(angle), sin(angle));
}
