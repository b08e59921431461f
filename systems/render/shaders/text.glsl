#include "screen.glsl"

#ifdef FRAGMENT
uniform vec4 u_color;
uniform vec4 u_background;

void main() {
    float ink = texture(source, viewport_uv()).r * u_color.a;
    vt_out = mix(vec4(u_background.rgb, 1.0) * u_background.a, vec4(u_color.rgb, 1.0), ink);
}
#endif
