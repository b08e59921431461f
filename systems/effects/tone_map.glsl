// The constants are the published ones: Stephen Hill's fit of the ACES transforms, Benjamin
// Wrensch's fit of Troy Sobotka's AgX, and Khronos PBR Neutral.
#include <samples>

#if defined(ACES)
vec3 tone_map(vec3 color) {
    const mat3 into = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const mat3 back = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    vec3 x = into * (color / 0.6);  // brightened, so that middle grey stays about where it was
    return back * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.4329510) + 0.238081));
}
#elif defined(AGX)
vec3 tone_map(vec3 color) {
    const mat3 inset = mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const vec2 stops = vec2(-12.47393, 4.026069);
    vec3 x = clamp((log2(max(inset * color, 1e-10)) - stops.x) / (stops.y - stops.x), 0.0, 1.0);
    x = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(inverse(inset) * x, 0.0), vec3(2.2));
}
#else
vec3 tone_map(vec3 color) {
    const float knee = 0.76, fade = 0.15;
    float least = min(color.r, min(color.g, color.b));
    color -= least < 0.08 ? least - 6.25 * least * least : 0.04;
    float peak = max(color.r, max(color.g, color.b));
    if (peak < knee) return color;
    float lowered = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3(lowered), color * lowered / peak, 1.0 / (fade * (peak - lowered) + 1.0));
}
#endif

// A mean of bright and dark samples is still too bright for the screen, so the edge would be jagged again.
// So each is mapped alone.
vec4 effect(vec2 uv) {
    vec3 total = vec3(0.0);
    for (int n = 0; n < sample_count(); n++) total += clamp(tone_map(max(source_sample(n), 0.0)), 0.0, 1.0);
    return vec4(total / float(sample_count()), texture(source, uv).a);
}
