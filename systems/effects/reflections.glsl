// Follows the mirrored ray across the screen until it passes behind something.
#include <gbuffer>

uniform float reach, strength;

#define STEPS 48

// How far a point lies behind what the camera sees there.
float hidden_by(vec3 point) {
    return gbuffer_position(eye_to_uv(point)).z - point.z;
}

vec4 effect(vec2 uv) {
    vec4 stored = gbuffer_normal(uv);
    vec2 gloss = gbuffer_material(uv).xy;
    bool physical = stored.a > 3.5;
    float mirror = (physical ? 1.0 : min(gloss.x, 1.0)) * smoothstep(20.0, 200.0, gloss.y) * strength;
    if (stored.a < 1.5 || mirror == 0.0) return vec4(0.0);
    vec3 here = gbuffer_position(uv), normal = normalize(mat3(u_view) * stored.xyz);
    vec3 incoming = u_projection[3][3] == 0.0 ? normalize(here) : vec3(0.0, 0.0, -1.0), ray = reflect(incoming, normal);
    float pixel_size = distance(here, eye_position(uv + vec2(0.0, 1.0 / u_viewport.w), -here.z));
    vec3 start = here + normal * pixel_size * 1.5;

    float before = 0.0, after = -1.0;
    for (int n = 1; n <= STEPS; n++) {
        float along = reach * pow(float(n) / STEPS, 2.0);  // fine steps near the surface
        vec3 point = start + ray * along;
        vec2 at = eye_to_uv(point);
        if (-point.z < eye_depth(0.0) || at != clamp(at, 0.0, 1.0)) break;
        float behind = hidden_by(point);
        if (behind > 0.0 && behind < 2.0 * (along - before) + 0.3) {
            after = along;
            break;
        }
        before = along;
    }
    if (after < 0.0) return vec4(0.0);
    for (int n = 0; n < 6; n++) {
        float middle = (before + after) / 2.0;
        if (hidden_by(start + ray * middle) > 0.0) after = middle; else before = middle;
    }
    vec3 hit = start + ray * after;
    vec2 at = eye_to_uv(hit), rim = min(at, 1.0 - at);
    vec3 hit_normal = mat3(u_view) * gbuffer_normal(at).xyz;
    float trust = smoothstep(0.0, 0.06, min(rim.x, rim.y)) * (1.0 - smoothstep(0.7, 1.0, after / reach));
    trust *= (1.0 - smoothstep(0.1, 0.3, hidden_by(hit) - 4.0 * pixel_size)) * float(dot(hit_normal, ray) < 0.2);
    vec4 head_on = vec4(0.5);  // the colour of the reflection, and how much of the surface it replaces
    if (physical) head_on = mix(vec4(0.04), vec4(gbuffer_color(uv).rgb, 1.0), gloss.x);
    vec4 fresnel = mix(head_on, vec4(1.0), pow(1.0 - clamp(dot(normal, -incoming), 0.0, 1.0), 5.0));
    return vec4(textureLod(source, at, 0.0).rgb, 1.0) * fresnel * (mirror * trust * fog_clarity(here));
}
