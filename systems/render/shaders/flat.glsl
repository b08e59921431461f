// Coloured, textured triangles whose corners are in the screen's pixels. The viewport only clips them.
#include "common.glsl"

#ifdef VERTEX
layout(location = 0) in vec2 a_pixel;
layout(location = 2) in vec2 a_uv;
layout(location = 3) in vec4 a_color;
out vec2 v_uv;
out vec4 v_color;

void main() {
    gl_Position = vec4((a_pixel - u_viewport.xy) / u_viewport.zw * 2.0 - 1.0, 0.0, 1.0);
    v_uv = a_uv;
    v_color = a_color;
}
#else
uniform sampler2D source;
in vec2 v_uv;
in vec4 v_color;
layout(location = 0) out vec4 vt_out;

void main() {
    vt_out = v_color * texture(source, v_uv);
}
#endif
