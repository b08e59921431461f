// Exposure, colour grading and vignette.
#include "../render/shaders/screen.glsl"

#ifdef FRAGMENT
uniform vec3 u_gain = vec3(1.0);
uniform float u_saturation = 1.0;
uniform float u_contrast = 1.0;
uniform float u_vignette = 0.0;

void main() {
    vec2 uv = viewport_uv();
    vec4 texel = texture(source, uv);
    vec3 color = texel.rgb * u_gain;
    color = max(mix(vec3(dot(color, VT_LUMINANCE)), color, u_saturation), 0.0);
    color = 0.18 * pow(color / 0.18, vec3(u_contrast));
    color *= 1.0 - u_vignette * smoothstep(0.3, 1.0, distance(uv, vec2(0.5)) * sqrt(2.0));
    vt_out = vec4(min(color, 6e4), texel.a);
}
#endif
