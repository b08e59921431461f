#include "screen.glsl"

#ifdef FRAGMENT
uniform sampler2D u_weights;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy - u_viewport.xy);
    vec4 sum = texelFetch(source, pixel, 0);  // its alpha is what is left uncovered
    float weight = min(texelFetch(u_weights, pixel, 0).r, 6e4);
    vt_out = vec4(min(sum.rgb, 6e4) / max(weight, 1e-7), 1.0) * (1.0 - sum.a);
}
#endif
