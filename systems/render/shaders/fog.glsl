uniform vec3 u_fog_color;
uniform vec3 u_fog;         // density, start, and how much it covers the sky
uniform vec2 u_fog_height;  // where it has that density, and how quickly it thins above

// How much of a surface's own colour is left, at a position in the camera's space.
float fog_clarity(vec3 position) {
#ifdef VT_FOG
    float far = camera_is_perspective() ? length(position) : -position.z, through = max(far - u_fog.y, 0.0);
#ifdef VT_FOG_HEIGHT
    // The mean of an exponential along the ray, from the thickest point so that nothing overflows.
    vec3 eye = camera_is_perspective() ? vec3(0.0) : vec3(position.xy, 0.0);
    float end = (u_camera_pose * vec4(position, 1.0)).y;
    float begin = mix(end, (u_camera_pose * vec4(eye, 1.0)).y, through / max(far, 1e-9));
    float rise = max(u_fog_height.y * abs(end - begin), 1e-3);
    through *= exp(min(u_fog_height.y * (u_fog_height.x - min(begin, end)), 40.0)) * (1.0 - exp(-rise)) / rise;
#endif
    return exp(-u_fog.x * through);
#else
    return 1.0;
#endif
}
