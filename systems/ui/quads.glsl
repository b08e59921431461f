// Everything in the UI: rounded boxes with an edge, pictures and glyphs. components/ui/quads.py has the rows.
#include "../render/shaders/common.glsl"
#include "../render/shaders/atlas.glsl"

#ifdef VERTEX
#define VT_PASSED flat out
#else
#define VT_PASSED flat in
#endif
VT_PASSED vec4 v_box, v_color, v_edge_color, v_crop;
VT_PASSED vec4 v_shape;  // the corners' radius, the edge's width, how far in the rim is blurred, and the source

#ifdef VERTEX
uniform sampler2D u_quads;
uniform int u_first;
layout(location = 0) in vec2 a_corner;

void main() {
    int row = 6 * (u_first + gl_InstanceID);
    vec4 box = table_row(u_quads, row), clip = table_row(u_quads, row + 1);
    v_box = vec4(box.xy, box.zw - box.xy);
    v_color = table_row(u_quads, row + 2);
    v_edge_color = table_row(u_quads, row + 3);
    v_shape = table_row(u_quads, row + 4);
    v_crop = table_row(u_quads, row + 5);
    vec2 low = max(max(floor(box.xy), clip.xy), 0.0), high = max(min(min(ceil(box.zw), clip.zw), u_viewport.zw), low);
    gl_Position = vec4(mix(low, high, 0.5 + 0.5 * a_corner) / u_viewport.zw * 2.0 - 1.0, 0.0, 1.0);
}
#else
uniform sampler2D u_picture, u_glyphs;
layout(location = 0) out vec4 vt_out;

void main() {
    vec2 at = gl_FragCoord.xy - v_box.xy;
    vec4 fill = vec4(v_color.rgb, 1.0) * v_color.a;
#ifdef VT_PICTURE
    vec2 uv = v_crop.xy + v_crop.zw * at / v_box.zw;
#ifdef VT_ATLAS
    vec4 seen = atlas_color(u_picture, v_crop, uv);
#else
    vec4 seen = texture(u_picture, uv);
#endif
    fill *= v_shape.w > 0.0 ? seen : vec4(1.0);
#endif
#ifdef VT_GLYPHS
    fill *= v_shape.w < 0.0 ? texelFetch(u_glyphs, ivec2(v_crop.xy + at), 0).r : 1.0;
#endif
    vec2 beyond = abs(at - v_box.zw / 2.0) - v_box.zw / 2.0 + v_shape.x;
    float inside = v_shape.x - length(max(beyond, 0.0)) - min(max(beyond.x, beyond.y), 0.0);
    float edge = v_shape.y > 0.0 ? clamp(v_shape.y + 0.5 - inside, 0.0, 1.0) * v_edge_color.a : 0.0;
    float covered = v_shape.z > 0.0 ? smoothstep(0.0, v_shape.z, inside) : clamp(inside + 0.5, 0.0, 1.0);
    vt_out = mix(fill, vec4(v_edge_color.rgb, 1.0), edge) * covered;
}
#endif
