// A material's colour and texture.
uniform vec4 u_color = vec4(1.0);
uniform float u_cutoff;
uniform sampler2D u_texture;

#ifdef FRAGMENT
uniform vec4 u_texture_uv[3];
#ifdef VT_ATLAS
#include "atlas.glsl"
flat in vec4 v_frame;
#endif

// Where a Sampler reads, from both of a mesh's UVs.
vec2 placed_uv(vec4 uvs, vec4 placement[3]) {
    return vec2(dot(uvs, placement[0]), dot(uvs, placement[1])) + placement[2].xy;
}

vec4 material_color(vec4 uvs) {
#ifdef VT_TEXTURE
#ifdef VT_ATLAS
    vec4 texel = atlas_color(u_texture, v_frame, uvs.xy);
#else
    vec4 texel = texture(u_texture, placed_uv(uvs, u_texture_uv));
#endif
#ifdef VT_TEXTURE_PREMULTIPLIED
    texel.rgb /= max(texel.a, 1e-6);
#endif
    return u_color * texel;
#else
    return u_color;
#endif
}

vec4 material_color(vec2 uv) {
    return material_color(uv.xyxy);
}

// A colour as the material's blend factors expect it.
vec4 for_blending(vec4 color) {
#ifdef VT_ALPHA_MULTIPLY
    return vec4(color.rgb * color.a, color.a);
#else
    return color;
#endif
}
#endif
