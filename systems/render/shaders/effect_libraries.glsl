// What `#include <gbuffer>` and `#include <samples>` give to an effect function.
#ifdef VT_USER_GBUFFER
#include "surface.glsl"
#include "gbuffer.glsl"
#include "lighting.glsl"
#include "fog.glsl"

vec4 gbuffer_color(vec2 uv) { return texelFetch(u_gbuffer_color, gbuffer_pixel(uv), 0); }
vec4 gbuffer_normal(vec2 uv) { return texelFetch(u_gbuffer_normal, gbuffer_pixel(uv), 0); }
vec4 gbuffer_material(vec2 uv) { return texelFetch(u_gbuffer_material, gbuffer_pixel(uv), 0); }

vec3 gbuffer_ambient(vec2 uv) {
    Surface s = gbuffer_surface(uv, gbuffer_position(uv));
    return surrounding_response(s, int(gbuffer_normal(uv).a + 0.5)) * s.occlusion;
}
#endif

#ifdef VT_EACH_SAMPLE
// The MSAA samples of the scene, with what the effects so far have done to the pixel: a gain, and added light.
uniform sampler2DMS u_scene;
uniform ivec3 u_scene_place;  // of the viewport, and the number of samples
uniform float u_gain;
ivec2 vt_scene_pixel;
vec3 vt_added_light;

void find_added_light(vec2 uv) {
    vt_scene_pixel = ivec2(uv * vec2(textureSize(source, 0))) + u_scene_place.xy;
    vec3 sum = vec3(0.0);
    for (int n = 0; n < u_scene_place.z; n++) sum += texelFetch(u_scene, vt_scene_pixel, n).rgb;
    // The factor allows for a half float's rounding.
    vt_added_light = max(texture(source, uv).rgb - 1.002 * u_gain * sum / float(u_scene_place.z), 0.0);
}

int sample_count() { return u_scene_place.z; }
vec3 source_sample(int n) { return u_gain * texelFetch(u_scene, vt_scene_pixel, n).rgb + vt_added_light; }
#else
int sample_count() { return 1; }
vec3 source_sample(int n) { return textureLod(source, viewport_uv(), 0.0).rgb; }
#endif
