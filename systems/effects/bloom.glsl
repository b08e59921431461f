#include "../render/shaders/screen.glsl"

#ifdef FRAGMENT
uniform sampler2D u_glow;
uniform float u_threshold;
uniform float u_intensity;

// Four smooth taps, which together weigh a small tent of texels.
vec3 blurred(sampler2D picture, vec2 uv, float reach) {
    vec2 a = reach / vec2(textureSize(picture, 0)), b = vec2(a.x, -a.y);
    return (texture(picture, uv + a) + texture(picture, uv - a) + texture(picture, uv + b) + texture(picture, uv - b)).rgb / 4.0;
}

void main() {
    vec2 uv = viewport_uv();
#if defined(VT_DOWN)
    vec3 color = min(blurred(source, uv, 1.0), 1e3);
    float peak = max(color.r, max(color.g, color.b));
    vt_out = vec4(color * max(peak - u_threshold, 0.0) / max(peak, 1e-6), 0.0);
#elif defined(VT_UP)
    vt_out = vec4(blurred(u_glow, uv, 0.6), 0.0);
#else
    vt_out = texture(source, uv) + vec4(blurred(u_glow, uv, 0.6) * u_intensity, 0.0);
#endif
}
#endif
