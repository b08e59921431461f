// First each pixel tries a few neighbours, in a pattern that turns over 4×4 pixels.
// Then, under SMOOTH, averaging over 4×4 pixels of the same surface removes the pattern.
#include <gbuffer>

uniform sampler2D occlusion_picture;
uniform float radius, strength;

vec4 effect(vec2 uv) {
    ivec2 size = textureSize(source, 0), pixel = ivec2(uv * vec2(size));
    vec4 stored = gbuffer_normal(uv);
    if (stored.a < 1.5) return vec4(1.0);  // nothing lit is there
    vec3 here = gbuffer_position(uv), normal = normalize(mat3(u_view) * stored.xyz);
#ifdef SMOOTH
    vec2 sum = vec2(0.0);
    for (int n = 0; n < 16; n++) {
        vec2 at = uv + vec2(n % 4 - 2, n / 4 - 2) * source_texel();
        float same_surface = float(n == 10 || abs(dot(gbuffer_position(at) - here, normal)) < 0.1 * radius);
        sum += same_surface * vec2(texelFetch(source, clamp(ivec2(at * vec2(size)), ivec2(0), size - 1), 0).r, 1.0);
    }
    // Only the share of the pixel's light that came from its surroundings can be taken away.
    vec3 surrounding = gbuffer_ambient(uv) * fog_clarity(here);
    vec3 share = min(surrounding / max(texelFetch(occlusion_picture, pixel, 0).rgb, 1e-6), 1.0);
    return vec4(1.0 - share * strength * (1.0 - sum.x / sum.y), 1.0);
#else
    vec2 reach = abs(eye_to_uv(here + vec3(radius, radius, 0.0)) - uv);
    int variant = (pixel.x % 4 + pixel.y % 4 * 4) * 7 % 16;
    float occlusion = 0.0;
    for (int n = 0; n < 12; n++) {
        float along = (float(n) + (float(variant) + 0.5) / 16.0) / 12.0, angle = float(n) * 2.39996323 + float(variant) * 1.9635;
        vec3 offset = gbuffer_position(uv + along * reach * vec2(cos(angle), sin(angle))) - here;
        float gap = length(offset);
        occlusion += max(dot(offset, normal) / (gap + 0.02 * radius) - 0.1, 0.0) * (1.0 - smoothstep(0.5, 1.5, gap / radius));
    }
    return vec4(exp(-occlusion * 0.33), 1.0, 1.0, 1.0);
#endif
}
