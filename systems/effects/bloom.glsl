uniform sampler2D bloom_glow;
uniform float threshold, intensity;

// Four smooth taps, which together weigh a small tent of texels.
vec3 blurred(sampler2D picture, vec2 uv, float reach) {
    vec2 a = reach / vec2(textureSize(picture, 0)), b = vec2(a.x, -a.y);
    return (texture(picture, uv + a) + texture(picture, uv - a) + texture(picture, uv + b) + texture(picture, uv - b)).rgb / 4.0;
}

vec4 effect(vec2 uv) {
#if defined(DOWN)
    vec3 color = min(blurred(source, uv, 1.0), 1e3);
    float peak = max(color.r, max(color.g, color.b));
    return vec4(color * max(peak - threshold, 0.0) / max(peak, 1e-6), 0.0);
#elif defined(UP)
    return vec4(blurred(source, uv, 0.6), 0.0);
#else
    return texture(source, uv) + vec4(blurred(bloom_glow, uv, 0.6) * intensity, 0.0);
#endif
}
