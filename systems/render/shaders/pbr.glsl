// Metallic-roughness shading, as appendix B of the glTF specification defines it.
// Each `#pragma hook` calls those of a material's features that have a function for it.
#include "microfacets.glsl"
#include "surroundings.glsl"

Reflectance reflectance_of(Surface s) {
    Reflectance r = Reflectance(vec3(VT_DIELECTRIC), 1.0, s.color.rgb, vec3(0.0), s.color.rgb, 0.0, s.normal);
#pragma hook reflectance(r, s)
    return r;
}

// What goes to the eye of white light that arrives from one direction.
vec3 pbr_direct(Surface s, Reflectance r, vec3 to_light) {
    float mirror = ggx(s.normal, s.to_eye, to_light, s.roughness);
#pragma hook highlight(mirror, s, to_light)
    float grazing = schlick(dot(s.to_eye, unit_or_zero(to_light + s.to_eye)));
    vec3 fresnel = mix(r.dielectric, vec3(r.at_rim), grazing);
    vec3 dielectric = r.diffuse * (1.0 - largest(fresnel)) + mirror * fresnel * (1.0 + r.dielectric * r.rebound);
    vec3 metal = mirror * mix(r.metal, vec3(1.0), grazing) * (1.0 + r.metal * r.rebound);
    vec3 light = max(dot(s.normal, to_light), 0.0) * mix(dielectric, metal, s.metallic);
#pragma hook direct(light, s, to_light)
    return light;
}

// The light that bounces among the facets more than once, by Fdez-Agüera's series.
vec3 rebounded(vec3 head_on, float at_rim, vec3 once, float lost) {
    vec3 mean = head_on + (at_rim - head_on) / 21.0;
    return once * lost * mean / (1.0 - lost * mean);
}

// What goes to the eye of the light that comes from everywhere.
vec3 pbr_surroundings(Surface s, Reflectance r) {
    Surroundings around = surroundings(s.position, s.normal, reflect(-s.to_eye, r.normal), s.roughness);
    vec2 albedo = specular_albedo(s.normal, s.to_eye, s.roughness);
    float lost = 1.0 - albedo.x - albedo.y;
    vec3 base = min(r.metal, 1.0), metal = base * albedo.x + albedo.y, coat = r.dielectric * albedo.x + r.at_rim * albedo.y;
    vec3 coat_again = rebounded(r.dielectric, r.at_rim, coat, lost);
    vec3 dielectric = coat * around.mirrored + (coat_again + r.diffuse * (1.0 - largest(coat + coat_again))) * around.diffuse;
    vec3 light = mix(dielectric, metal * around.mirrored + rebounded(base, 1.0, metal, lost) * around.diffuse, s.metallic);
#pragma hook surrounding(light, s, around.diffuse)
    return light;
}

// The share of what is behind a surface that shows through it.
vec3 pbr_passing(Surface s) {
    Reflectance r = reflectance_of(s);
    vec2 albedo = specular_albedo(s.normal, s.to_eye, s.roughness);
    vec3 light = r.passing * (1.0 - s.metallic) * (1.0 - largest(r.dielectric * albedo.x + r.at_rim * albedo.y));
#pragma hook covered(light)
    return light;
}
