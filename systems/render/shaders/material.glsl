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

#if (defined(VT_FAR_CUTOUT) || defined(VT_KEPT_CUTOUT)) && !defined(VT_USER_MAIN)
// A mipmap averages thin things away, whatever the cutoff. So past `level`, where that starts to show, this
// tries the full-size texture at random places under the pixel, which on average pass as often as they should.
// It gives the highest alpha that it found and the share that passed; or, up to that level, -1 for the share.
vec2 far_cutout(sampler2D map, vec2 uv, float level, float cutoff, int taps) {
    vec2 across = dFdx(uv), down = dFdy(uv), size = vec2(textureSize(map, 0));
    float texels = max(length(across * size), length(down * size));
    if (texels <= exp2(level)) return vec2(0.0, -1.0);
    vec2 found = vec2(0.0), start = pixel_noise(gl_FragCoord.xy).xy;
    for (int n = 0; n < taps; n++) {
        vec2 offset = fract(start + float(n) * vec2(0.7548777, 0.5698403)) - 0.5;
        vec2 at = uv + offset.x * across + offset.y * down;
#ifdef VT_ATLAS
        at = clamp(at, v_frame.xy + 0.5 / size, v_frame.xy + v_frame.zw - 0.5 / size);
#endif
        float alpha = textureLod(map, at, 0.0).a;
        found = vec2(max(found.x, alpha), found.y + step(cutoff, alpha) / float(taps));
    }
    return found;
}
#endif

// A colour as the material's blend factors expect it.
vec4 for_blending(vec4 color) {
#ifdef VT_ALPHA_MULTIPLY
    return vec4(color.rgb * color.a, color.a);
#else
    return color;
#endif
}
#endif
