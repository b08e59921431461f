#include "screen.glsl"

#ifdef FRAGMENT
#include "panorama.glsl"
#include "fog.glsl"

void main() {
    vec2 uv = viewport_uv();
    // Parallel rays would all see one colour, so an orthographic camera gets the sky of a 60° one.
    float tall = camera_is_perspective() ? 2.0 / abs(u_projection[1][1]) : 1.155;
    vec3 ray = vec3((uv - 0.5) * vec2(u_viewport.z / u_viewport.w, -1.0) * tall, -1.0);
    if (camera_is_perspective()) ray = eye_position(uv, 1.0);
    vec3 light = sharp_sky(sky_uv(normalize(mat3(u_camera_pose) * ray)), 0.7 * tall / u_viewport.w / dot(ray, ray));
    vt_out = vec4(min(u_sky_colors * light, 6e4), 1.0);
#ifdef VT_FOG_SKY
    vt_out.rgb = mix(vt_out.rgb, u_fog_color, u_fog.z * (1.0 - fog_clarity(ray * 1e5)));
#endif
}
#endif
