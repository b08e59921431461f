#include "screen.glsl"

#ifdef FRAGMENT
#include "surface.glsl"
#include "gbuffer.glsl"
#include "lighting.glsl"
#include "fog.glsl"

void main() {
    vec2 uv = viewport_uv();
    ivec2 pixel = gbuffer_pixel(uv);
    vec4 normal = texelFetch(u_gbuffer_normal, pixel, 0);
    int shading = int(normal.a + 0.5);
    if (shading == 0) discard;
    vec4 material = texelFetch(u_gbuffer_material, pixel, 0), emission = texelFetch(u_gbuffer_emission, pixel, 0);
    vec3 seen = gbuffer_position(uv);
    Surface s = gbuffer_surface(uv, seen);
    float bend = max(max(material.z - 1.0, -material.z), 0.0);
    vec3 color = s.color.rgb + s.emission;
    if (shading != VT_UNLIT) color = lit_color(s, shading, s.position, unfold_normal(vec2(material.a, emission.a)), bend, material.z > 0.5);
    vt_out = vec4(storable(mix(u_fog_color, color, fog_clarity(seen))), 1.0);
    gl_FragDepth = texelFetch(u_gbuffer_depth, pixel, 0).r;
}
#endif
