// The G-buffer. A decal blends the first three channels of each texture and leaves the alphas.
//   color:    base colour, 1
//   normal:   world normal, shading model (0 where nothing was drawn)
//   material: specular, shininess, whether it receives shadows, folded mesh normal x
//   emission: emission, folded mesh normal y
uniform sampler2D u_gbuffer_color;
uniform sampler2D u_gbuffer_normal;
uniform sampler2D u_gbuffer_material;
uniform sampler2D u_gbuffer_emission;
uniform sampler2D u_gbuffer_depth;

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
    return eye_position(centre, eye_depth(texelFetch(u_gbuffer_depth, pixel, 0).r));
}
