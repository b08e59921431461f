// Everything in the UI: a rounded box with an edge, which may show a picture or a mask of text.
#include "screen.glsl"
#include "atlas.glsl"

#ifdef FRAGMENT
uniform vec4 u_box;    // x, y, width and height, in pixels
uniform vec3 u_shape;  // the corners' radius, the edge's width, and how far in the rim is blurred
uniform vec4 u_color;
uniform vec4 u_edge_color;
uniform vec4 u_crop = vec4(0.0, 0.0, 1.0, 1.0);  // of a picture: a corner and a size, in UVs

void main() {
    vec2 at = gl_FragCoord.xy - u_box.xy;
    vec4 fill = vec4(u_color.rgb, 1.0) * u_color.a;
#ifdef VT_MASK
    vt_out = fill * texelFetch(source, ivec2(at), 0).r;
#else
#if defined(VT_ATLAS)
    fill *= atlas_color(source, u_crop, u_crop.xy + u_crop.zw * at / u_box.zw);
#elif defined(VT_PICTURE)
    fill *= texture(source, u_crop.xy + u_crop.zw * at / u_box.zw);
#endif
    vec2 beyond = abs(at - u_box.zw / 2.0) - u_box.zw / 2.0 + u_shape.x;
    float inside = u_shape.x - length(max(beyond, 0.0)) - min(max(beyond.x, beyond.y), 0.0);
    float edge = u_shape.y > 0.0 ? clamp(u_shape.y + 0.5 - inside, 0.0, 1.0) * u_edge_color.a : 0.0;
    float covered = u_shape.z > 0.0 ? smoothstep(0.0, u_shape.z, inside) : clamp(inside + 0.5, 0.0, 1.0);
    vt_out = mix(fill, vec4(u_edge_color.rgb, 1.0), edge) * covered;
#endif
}
#endif
