// The G-buffer. A decal blends the first three channels of each texture and leaves the alphas.
//   color:    base colour, occlusion
//   normal:   world normal, shading model (0 where nothing was drawn)
//   material: specular or metallic, gloss, 1 + bend if it receives shadows or else -bend, folded mesh normal x
//   emission: emission, folded mesh normal y
uniform sampler2D u_gbuffer_color;
uniform sampler2D u_gbuffer_normal;
uniform sampler2D u_gbuffer_material;
uniform sampler2D u_gbuffer_emission;
uniform sampler2D u_gbuffer_depth;

// Roughness is stored as a shininess, so that a decal of one shading suits a surface of another.
vec2 stored_gloss(Surface s, int shading) {
    float roughness = max(s.roughness, 0.01);
    return shading == VT_PBR ? vec2(s.metallic, 6.0 / (roughness * roughness) - 5.0) : vec2(s.specular, s.shininess);
}

float stored_roughness(float gloss) {
    return min(sqrt(6.0 / (gloss + 5.0)), 1.0);
}

vec2 fold_outer_half(vec2 v) {
    return (1.0 - abs(v.yx)) * vec2(v.x < 0.0 ? -1.0 : 1.0, v.y < 0.0 ? -1.0 : 1.0);
}

// A unit vector as a point on an unfolded octahedron.
vec2 fold_normal(vec3 n) {
    n /= abs(n.x) + abs(n.y) + abs(n.z);
    return n.z < 0.0 ? fold_outer_half(n.xy) : n.xy;
}

vec3 unfold_normal(vec2 v) {
    float z = 1.0 - abs(v.x) - abs(v.y);
    return normalize(vec3(z < 0.0 ? fold_outer_half(v) : v, z));
}

ivec2 gbuffer_pixel(vec2 uv) {
    ivec2 size = textureSize(u_gbuffer_depth, 0);
    return clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1);
}

// The point in the camera's space that the G-buffer holds nearest to uv.
vec3 gbuffer_position(vec2 uv) {
    ivec2 pixel = gbuffer_pixel(uv);
    vec2 centre = (vec2(pixel) + 0.5) / vec2(textureSize(u_gbuffer_depth, 0));
    vec4 seen = u_depth_to_eye * vec4(centre, texelFetch(u_gbuffer_depth, pixel, 0).r, 1.0);
    return seen.xyz / max(seen.w, 1e-12);
}

Surface gbuffer_surface(vec2 uv, vec3 seen) {
    ivec2 pixel = gbuffer_pixel(uv);
    vec4 base = texelFetch(u_gbuffer_color, pixel, 0), material = texelFetch(u_gbuffer_material, pixel, 0);
    vec3 position = (u_camera_pose * vec4(seen, 1.0)).xyz;
    return Surface(
        vec4(base.rgb, 1.0), normalize(texelFetch(u_gbuffer_normal, pixel, 0).xyz), texelFetch(u_gbuffer_emission, pixel, 0).rgb,
        material.x, material.y, min(material.x, 1.0), stored_roughness(material.y), base.a,
        position, direction_to_eye(position), uv, uv, vec4(0.0)
    );
}
