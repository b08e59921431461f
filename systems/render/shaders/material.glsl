// A material's colour and texture.
uniform vec4 u_color = vec4(1.0);
uniform float u_cutoff;
uniform sampler2D u_texture;

#ifdef FRAGMENT
vec4 material_color(vec2 uv) {
#ifdef VT_TEXTURE
    vec4 texel = texture(u_texture, uv);
#ifdef VT_TEXTURE_PREMULTIPLIED
    texel.rgb /= max(texel.a, 1e-6);
#endif
    return u_color * texel;
#else
    return u_color;
#endif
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
