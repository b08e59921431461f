// What a user's whole program is given before its own text, and what is done after its main().
#include "common.glsl"
#include "inputs.glsl"
#include "material.glsl"
#ifdef VT_USER_LIGHTS
#include "lights.glsl"
#endif
#ifdef VT_USER_SURROUNDINGS
#include "surroundings.glsl"
#endif

#define main vt_main
#pragma user_code
#undef main

void main() {
    load_properties();
#ifdef VERTEX
    vt_main();
#ifdef VT_CLIP_PLANE
    gl_ClipDistance[0] = dot(u_clip_plane, u_camera_pose * (u_inverse_projection * gl_Position));
#endif
    if (u_depth_reversed) gl_Position.z = reversed_z(gl_Position);
#elif defined(VT_USER_FRAG_DEPTH)
    gl_FragDepth = vt_flipped(gl_FragCoord.z);
    vt_main();
    gl_FragDepth = vt_flipped(gl_FragDepth);
#else
    vt_main();
#endif
}
