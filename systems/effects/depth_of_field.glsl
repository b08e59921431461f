// Radii are in heights of the picture, and are negative in front of the focus.
uniform sampler2D dof_depth, dof_blurred;
uniform float focus, blur;

float radius_at(vec2 uv) {
    return blur * max(1.0 - focus / max(eye_depth(texture(dof_depth, uv).r), 1e-4), -2.0);
}

#if defined(SHRINK)
vec4 effect(vec2 uv) {
    return vec4(texture(source, uv).rgb, radius_at(uv));
}
#elif defined(GATHER)
// Each pixel gathers the neighbours whose discs reach it. Its alpha is how much comes from blur in front.
#define TAPS 64

vec4 effect(vec2 uv) {
    vec4 here = texture(source, uv);
    vec2 to_uv = vec2(source_texel().x / source_texel().y, 1.0);
    float pixel = source_texel().y, spacing = max(2.0 * blur / sqrt(float(TAPS)), 1e-5), covered = 0.0;
    vec4 sum = vec4(here.rgb, 1.0) / max(here.a * here.a, spacing * spacing);
    for (int n = 0; n < TAPS; n++) {
        vec2 offset = spiral_point(n, TAPS) * 2.0 * blur;
        vec4 other = texture(source, uv + offset * to_uv);
        // What lies behind cannot spread over a sharper thing in front of it.
        float radius = other.a > here.a ? min(abs(other.a), abs(here.a)) : abs(other.a);
        float weight = clamp((radius - length(offset)) / pixel + 0.5, 0.0, 1.0) / max(radius * radius, spacing * spacing);
        sum += vec4(other.rgb, 1.0) * weight;
        if (other.a < min(here.a, 0.0) - pixel) covered += weight;
    }
    return vec4(sum.rgb / sum.a, min(3.0 * covered / sum.a, 1.0));
}
#else
vec4 effect(vec2 uv) {
    vec4 sharp = texture(source, uv), blurred = texture(dof_blurred, uv);
    float share = max(smoothstep(0.5, 2.0, abs(radius_at(uv)) / source_texel().y), blur > 0.0 ? blurred.a : 0.0);
    return vec4(mix(sharp.rgb, blurred.rgb, share), sharp.a);
}
#endif
