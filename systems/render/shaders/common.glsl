// What every shader may use. Clip space has Y pointing down, as pictures are stored top row first.
layout(std140) uniform vt_View {  // one buffer for every program, which view.py fills
    mat4 u_view;
    mat4 u_projection;
    mat4 u_view_projection;
    mat4 u_camera_pose;  // the inverse of u_view
};
uniform vec4 u_viewport;  // x, y, width and height in pixels, from the top left
uniform float u_time;     // game seconds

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
    return camera_is_perspective() ? u_projection[3][2] / (z + u_projection[2][2])
                                   : (u_projection[3][2] - z) / u_projection[2][2];
}

// The point in the camera's space that is seen at uv, this many metres ahead.
vec3 eye_position(vec2 uv, float ahead) {
    vec2 across = (uv * 2.0 - 1.0) / vec2(u_projection[0][0], u_projection[1][1]);
    return vec3(camera_is_perspective() ? across * ahead : across, -ahead);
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
