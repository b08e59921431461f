// First each pixel tries a few neighbours, in a pattern that turns over 4×4 pixels.
// Then, under VT_SMOOTH, averaging over 4×4 pixels of the same surface removes the pattern.
#include "../render/shaders/screen.glsl"

#ifdef FRAGMENT
#include "../render/shaders/surface.glsl"
#include "../render/shaders/gbuffer.glsl"
#include "../render/shaders/fog.glsl"

#ifdef VT_SMOOTH
#include "../render/shaders/lighting.glsl"
uniform sampler2D u_picture;
#endif

uniform float u_radius;
uniform float u_strength;

void main() {
    vec2 uv = viewport_uv();
    ivec2 pixel = gbuffer_pixel(uv);
    vec4 stored = texelFetch(u_gbuffer_normal, pixel, 0);
    vt_out = vec4(1.0);
    if (stored.a < VT_UNLIT + 0.5) return;
    vec3 here = gbuffer_position(uv), normal = normalize(mat3(u_view) * stored.xyz);
#ifdef VT_SMOOTH
    vec2 sum = vec2(0.0);
    for (int n = 0; n < 16; n++) {
        vec2 at = uv + vec2(n % 4 - 2, n / 4 - 2) * source_texel();
        float same_surface = float(n == 10 || abs(dot(gbuffer_position(at) - here, normal)) < 0.1 * u_radius);
        sum += same_surface * vec2(texelFetch(source, gbuffer_pixel(at), 0).r, 1.0);
    }
    // Only the share of the pixel's light that came from its surroundings can be taken away.
    Surface s = gbuffer_surface(uv, here);
    vec3 surrounding = surrounding_response(s, int(stored.a + 0.5)) * s.occlusion * fog_clarity(here);
    vec3 share = min(surrounding / max(texelFetch(u_picture, pixel, 0).rgb, 1e-6), 1.0);
    vt_out.rgb = 1.0 - share * u_strength * (1.0 - sum.x / sum.y);
#else
    vec2 reach = abs(eye_to_uv(here + vec3(u_radius, u_radius, 0.0)) - uv);
    int variant = (pixel.x % 4 + pixel.y % 4 * 4) * 7 % 16;
    float occlusion = 0.0;
    for (int n = 0; n < 12; n++) {
        float along = (float(n) + (float(variant) + 0.5) / 16.0) / 12.0, angle = float(n) * 2.39996323 + float(variant) * 1.9635;
        vec3 offset = gbuffer_position(uv + along * reach * vec2(cos(angle), sin(angle))) - here;
        float gap = length(offset);
        occlusion += max(dot(offset, normal) / (gap + 0.02 * u_radius) - 0.1, 0.0) * (1.0 - smoothstep(0.5, 1.5, gap / u_radius));
    }
    vt_out.r = exp(-occlusion * 0.33);
#endif
}
#endif
