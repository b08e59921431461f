// The mean of each pixel's samples. Fetching decodes sRGB and drawing encodes it, so it is in linear light.
#ifdef VERTEX
layout(location = 0) in vec2 a_corner;

void main() {
    gl_Position = vec4(a_corner, 0.0, 1.0);
}
#else
uniform sampler2DMS u_resolved;
uniform ivec3 u_resolved_place;  // from the target's pixels to the source's, and the number of samples
layout(location = 0) out vec4 vt_out;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) + u_resolved_place.xy;
    vec4 sum = vec4(0.0);
    for (int n = 0; n < u_resolved_place.z; n++) sum += texelFetch(u_resolved, pixel, n);
    vt_out = sum / float(u_resolved_place.z);
}
#endif
