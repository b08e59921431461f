// For material features that have a direction in the surface. `side` is -1 on a back face, whose normal
// has been flipped already.

// The ways in which a normal map's red and green lean, on the side that `s.normal` points to.
mat2x3 tangent_frame(Surface s, vec2 uv, float side) {
#ifdef VT_TANGENTS
    vec3 right = unit_or_zero(v_tangent.xyz - s.normal * dot(s.normal, v_tangent.xyz));
    return mat2x3(right * side, cross(s.normal, right) * (v_tangent.w < 0.0 ? -1.0 : 1.0));
#else
    // Solved from how position and UV change across the screen, so it follows any deformation.
    vec2 across = dFdx(uv), down = dFdy(uv);
    mat2x3 steps = mat2x3(dFdx(s.position), dFdy(s.position)) * sign(across.x * down.y - across.y * down.x);
    vec3 along_u = unit_or_zero(steps * vec2(down.y, -across.y));
    vec3 along_v = unit_or_zero(steps * vec2(-down.x, across.x));
    vec3 right = unit_or_zero(along_u - s.normal * dot(s.normal, along_u)), up = cross(s.normal, right);
    return mat2x3(right, dot(up, along_v) > 0.0 ? -up : up) * side;
#endif
}

// The normal that a texel of a normal map stands for.
vec3 mapped_normal(Surface s, vec2 uv, float side, vec4 texel, float scale) {
    vec3 lean = texel.xyz * 2.0 - 1.0;
    return unit_or_zero(tangent_frame(s, uv, side) * (lean.xy * scale) + s.normal * max(lean.z, 1e-3));
}
