// A material's maps besides its colour texture, applied to a surface.
uniform sampler2D u_normal_map, u_emissive_map, u_occlusion_map, u_metallic_roughness_map;
uniform vec4 u_normal_map_uv[3], u_emissive_map_uv[3], u_occlusion_map_uv[3], u_metallic_roughness_map_uv[3];
uniform float u_normal_scale;
uniform float u_occlusion_strength;

vec3 unit_or_zero(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

// The ways in which a normal map's red and green lean, on the side that `s.normal` points to.
mat2x3 tangent_frame(Surface s, vec2 uv, float side) {
#ifdef VT_TANGENTS
    vec3 right = unit_or_zero(v_tangent.xyz - s.normal * dot(s.normal, v_tangent.xyz));
    return mat2x3(right * side, cross(s.normal, right) * (v_tangent.w < 0.0 ? -1.0 : 1.0));
#else
    // Solved from how position and UV change across the screen, so it follows any deformation.
    vec2 across = dFdx(uv), down = dFdy(uv);
    mat2x3 steps = mat2x3(dFdx(s.position), dFdy(s.position)) * sign(across.x * down.y - across.y * down.x);
    vec3 along_u = unit_or_zero(steps * vec2(down.y, -across.y)), along_v = unit_or_zero(steps * vec2(-down.x, across.x));
    vec3 right = unit_or_zero(along_u - s.normal * dot(s.normal, along_u)), up = cross(s.normal, right);
    return mat2x3(right, dot(up, along_v) > 0.0 ? -up : up) * side;
#endif
}

// `side` is -1 on a back face, whose normal has been flipped already.
void apply_maps(inout Surface s, vec4 uvs, float side) {
#ifdef VT_NORMAL_MAP
    vec2 uv = placed_uv(uvs, u_normal_map_uv);
    vec3 lean = texture(u_normal_map, uv).xyz * 2.0 - 1.0;
    s.normal = unit_or_zero(tangent_frame(s, uv, side) * (lean.xy * u_normal_scale) + s.normal * max(lean.z, 1e-3));
#endif
#ifdef VT_EMISSIVE_MAP
    s.emission *= texture(u_emissive_map, placed_uv(uvs, u_emissive_map_uv)).rgb;
#endif
#ifdef VT_OCCLUSION_MAP
    s.occlusion = mix(1.0, texture(u_occlusion_map, placed_uv(uvs, u_occlusion_map_uv)).r, u_occlusion_strength);
#endif
#ifdef VT_METALLIC_ROUGHNESS_MAP
    vec4 texel = texture(u_metallic_roughness_map, placed_uv(uvs, u_metallic_roughness_map_uv));
    s.roughness *= texel.g;
    s.metallic *= texel.b;
#endif
}
