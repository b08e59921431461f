// One depth for each pixel of an MSAA buffer. A driver's copy would take one sample, which is off the centre.
#include "screen.glsl"

#ifdef FRAGMENT
uniform sampler2DMS u_depths;
uniform ivec3 u_depths_place;  // of the viewport, and the number of samples
uniform bool u_depths_reversed;

// 1 at the near plane and 0 at the far one.
float nearness(int n) {
    float stored = texelFetch(u_depths, ivec2(gl_FragCoord.xy) + u_depths_place.xy, n).r;
    return u_depths_reversed ? stored : 1.0 - stored;
}

void main() {
    float least = 1.0, most = 0.0, sum = 0.0;
    for (int n = 0; n < u_depths_place.z; n++) {
        float each = nearness(n);
        least = min(least, each);
        most = max(most, each);
        sum += each;
    }
#ifdef VT_FARTHEST
    float chosen = least;  // so that whatever shows in the pixel passes a depth test at its centre
#else
    // On one surface the mean is the centre's depth. Across an edge it would be a point in mid-air.
    float chosen = least < most && most - least < 0.03 * most ? sum / float(u_depths_place.z) : nearness(0);
#endif
    gl_FragDepth = u_depth_reversed ? chosen : 1.0 - chosen;
}
#endif
