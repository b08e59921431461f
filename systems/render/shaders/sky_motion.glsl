// The motion of what is infinitely far away, which only a turn of the camera moves.
#include "screen.glsl"

#ifdef FRAGMENT
uniform mat4 u_seen_before, u_seen_now;

void main() {
    vec4 way = u_camera_pose * vec4(eye_position(viewport_uv(), 1.0), 0.0), now = u_seen_now * way, before = u_seen_before * way;
    vec2 moved = camera_is_perspective() ? now.xy / now.z - before.xy / max(before.z, 1e-6) : vec2(0.0);
    vt_out = clamp(vec4(0.5 * moved, 6e4, 6e4), -6e4, 6e4);
}
#endif
