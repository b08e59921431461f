#include "screen.glsl"

#ifdef FRAGMENT
uniform vec3 u_sky[3];  // overhead, at the horizon and underfoot

void main() {
    vec2 uv = viewport_uv();
    // Parallel rays would all see one colour, so an orthographic camera gets the sky of a 60° one.
    vec3 ray = camera_is_perspective() ? eye_position(uv, 1.0) : vec3(0.0, (0.5 - uv.y) * 1.155, -1.0);
    float height = normalize(mat3(u_camera_pose) * ray).y;
    float away = 1.0 - pow(max(1.0 - abs(height), 0.0), height > 0.0 ? 5.0 : 24.0);
    vt_out = vec4(mix(u_sky[1], height > 0.0 ? u_sky[0] : u_sky[2], away), 1.0);
}
#endif
