// All lighting, for the forward passes and for deferred alike.
#include "lights.glsl"
#include "surroundings.glsl"
#ifdef VT_WITH_PBR
#include "pbr.glsl"
Reflectance vt_base;  // of the surface that is being lit
#endif

// What goes to the eye of the light that comes from everywhere. It is called before `reflected_light`.
vec3 surrounding_response(Surface s, int shading) {
#ifdef VT_WITH_PBR
    vt_base = reflectance_of(s);
    // A G-buffer has several shadings, and one look at the surroundings serves them all.
    if (shading != VT_PBR) {
        vt_base = Reflectance(vec3(0.0), 0.0, s.color.rgb, vec3(0.0), vec3(0.0), 0.0, s.normal);
        s.metallic = 0.0;
        s.roughness = 1.0;
    }
    return pbr_surroundings(s, vt_base);
#else
    return surrounding_light(s.position, s.normal) * s.color.rgb;
#endif
}

// What goes to the eye of white light that arrives from one direction.
vec3 reflected_light(Surface s, int shading, vec3 to_light) {
#ifdef VT_WITH_PBR
    if (shading == VT_PBR) return pbr_direct(s, vt_base, to_light);
#endif
    float facing = dot(s.normal, to_light);
    float aligned = shading == VT_PHONG ? dot(s.to_eye, reflect(-to_light, s.normal))
                                        : dot(s.normal, normalize(to_light + s.to_eye));
    return facing > 0.0 ? facing * s.color.rgb + s.specular * pow(clamp(aligned, 0.0, 1.0), s.shininess) : vec3(0.0);
}

#if defined(VT_SHADE_IN_STEP)
// This `shade` takes derivatives, which GLSL defines only where all pixels take the same way through the code.
// So each calls it for every light in view, and drops the result if the light does not reach.
#define VT_ADD_LIGHT(found, shadowed) { LightSample light = found; bool reaches = light.color != vec3(0.0), was_discarded = vt_discarded; if (reaches && receives_shadows) light.shadow = shadowed; vec3 added = shade(s, light); if (reaches) total += added; else vt_discarded = was_discarded; }
#elif defined(VT_USER_SHADE)
// A light that does not reach is left out, or a response that ignores its colour would show the clusters.
#define VT_ADD_LIGHT(found, shadowed) { LightSample light = found; if (light.color != vec3(0.0)) { if (receives_shadows) light.shadow = shadowed; total += shade(s, light); } }
#else
#define VT_ADD_LIGHT(found, shadowed) { LightSample light = found; vec3 added = light.color * reflected_light(s, shading, light.direction); if (receives_shadows && added != vec3(0.0)) added *= shadowed; total += added; }
#endif

// A highlight that is narrower than a pixel is hit or missed by chance, and flickers. This widens it, with the
// same energy, to what the normal turns through in one pixel, after Tokuyoshi and Kaplanyan. `bend` is that
// as GGX's alpha. Wider highlights stay as they are.
Surface widened(Surface s, int shading, float bend) {
    float sharpest = (shading == VT_PHONG ? 0.5 : 2.0) / max(bend * bend, 1e-12);
    s.roughness = max(s.roughness, sqrt(1.6 * bend));  // GGX has a sharper peak for its width
    s.specular *= min((sharpest + 2.0) / (s.shininess + 2.0), 1.0);
    s.shininess = min(s.shininess, sharpest);
    return s;
}

// Shadows are looked up at `on_mesh`, with the normal from before a shader bent it, as their maps were drawn.
vec3 lit_color(Surface s, int shading, vec3 on_mesh, vec3 mesh_normal, float bend, bool receives_shadows) {
    vec3 total = s.emission;
#pragma hook covered(total)
    total += surrounding_response(s, shading) * s.occlusion;
    s = widened(s, shading, bend);
    for (int i = 0; i < VT_SUNS; i++) {
#ifdef VT_SHADOWS
        VT_ADD_LIGHT(sun_sample(i), directional_shadow(i, on_mesh, mesh_normal))
#else
        VT_ADD_LIGHT(sun_sample(i), vec3(1.0))
#endif
    }
#ifdef VT_LOCAL_LIGHTS
    for (int i = VT_MAX_SUNS; i < VT_MAX_SUNS + u_local_lights; i++) {
#ifdef VT_LOCAL_SHADOWS
        VT_ADD_LIGHT(slot_sample(i, s.position), local_shadow(i, on_mesh, mesh_normal))
#else
        VT_ADD_LIGHT(slot_sample(i, s.position), vec3(1.0))
#endif
    }
#endif
#if defined(VT_CLUSTERS) && defined(VT_SHADE_IN_STEP)
    for (int i = 0; i < u_cluster_count; i++) VT_ADD_LIGHT(clustered_sample(i, s.position), vec3(1.0))
#elif defined(VT_CLUSTERS)
    ivec2 entries = cluster_entries(s.position);
    for (int entry = entries.x; entry < entries.y; entry++) VT_ADD_LIGHT(cluster_sample(entry, s.position), vec3(1.0))
#endif
    return total;
}
