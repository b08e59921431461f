uniform vec3 u_fog_color;
uniform vec2 u_fog;  // density and start

// How much of a surface's own colour is left, at a position in the camera's space.
float fog_clarity(vec3 position) {
#ifdef VT_FOG
    float far = camera_is_perspective() ? length(position) : -position.z;
    return exp(-u_fog.x * max(far - u_fog.y, 0.0));
#else
    return 1.0;
#endif
}
