// Keeps the samples of a fragment that lie in one slab: behind one layer's depth, and up to another's.
#ifdef VT_PEEL
#ifdef VT_PEEL_SAMPLES
uniform sampler2DMS u_peel_front, u_peel_back;
#else
uniform sampler2D u_peel_front, u_peel_back;
#endif
uniform ivec2 u_peel_limits;  // whether there is a front and a back

int samples_in_slab(float depth) {
    int mask = 0;
    float away = u_depth_reversed ? -1.0 : 1.0;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    for (int n = 0; n < u_samples; n++) {  // with one sample, n is the mipmap level
        bool behind_front = u_peel_limits.x == 0 || away * depth > away * texelFetch(u_peel_front, pixel, n).r;
        bool before_back = u_peel_limits.y == 0 || away * depth <= away * texelFetch(u_peel_back, pixel, n).r;
        if (behind_front && before_back) mask |= 1 << n;
    }
    return mask;
}
#endif
