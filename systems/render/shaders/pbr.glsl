// Metallic-roughness shading, as appendix B of the glTF specification defines it.
#define VT_DIELECTRIC 0.04
#define VT_SMOOTHEST 0.03  // a perfect mirror would show a point light in no pixel at all

uniform sampler2D u_specular_albedo;  // see systems/render/extract/sky.py

// The BRDF times π, since a light of intensity 1 fully lights a white surface.
vec3 pbr_direct(Surface s, vec3 to_light) {
    float lit = max(dot(s.normal, to_light), 0.0), seen = clamp(abs(dot(s.normal, s.to_eye)), 1e-4, 1.0);
    vec3 sum = to_light + s.to_eye, halfway = sum * inversesqrt(max(dot(sum, sum), 1e-12));
    float alpha = max(s.roughness, VT_SMOOTHEST) * max(s.roughness, VT_SMOOTHEST), a2 = alpha * alpha;
    // The sine comes from a cross product, since one minus the cosine has no digits left in a highlight.
    vec3 sine = cross(s.normal, halfway);
    float cosine = dot(s.normal, halfway), spread = dot(sine, sine) + cosine * cosine * a2;
    float masking = lit * sqrt(mix(seen * seen, 1.0, a2)) + seen * sqrt(mix(lit * lit, 1.0, a2));
    float mirror = a2 / max(spread * spread, 1e-30) * 0.5 / masking;
    float grazing = pow(clamp(1.0 - dot(s.to_eye, halfway), 0.0, 1.0), 5.0);
    vec3 dielectric = mix(s.color.rgb, vec3(mirror), mix(VT_DIELECTRIC, 1.0, grazing));
    return lit * mix(dielectric, mirror * mix(s.color.rgb, vec3(1.0), grazing), s.metallic);
}

// The light that bounces among the facets more than once, by Fdez-Agüera's series.
vec3 rebounded(vec3 head_on, vec3 once, float lost) {
    vec3 mean = head_on + (1.0 - head_on) / 21.0;
    return once * lost * mean / (1.0 - lost * mean);
}

// `mirrored` is the light from the direction of reflection, and `diffuse` the mean around the normal.
vec3 pbr_surroundings(Surface s, vec3 mirrored, vec3 diffuse) {
    vec2 at = vec2(clamp(abs(dot(s.normal, s.to_eye)), 0.0, 1.0), s.roughness);
    vec2 albedo = textureLod(u_specular_albedo, at, 0.0).xy;
    float lost = 1.0 - albedo.x - albedo.y;
    vec3 base = min(s.color.rgb, 1.0), metal = base * albedo.x + albedo.y, coat = vec3(VT_DIELECTRIC * albedo.x + albedo.y);
    vec3 coat_again = rebounded(vec3(VT_DIELECTRIC), coat, lost);
    vec3 dielectric = coat * mirrored + (coat_again + s.color.rgb * (1.0 - coat - coat_again)) * diffuse;
    return mix(dielectric, metal * mirrored + rebounded(base, metal, lost) * diffuse, s.metallic);
}
