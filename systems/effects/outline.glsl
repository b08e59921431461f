#include <depth>

uniform sampler2D outline_depth, outline_normal;
uniform vec4 ink;
uniform float width, crease;

struct Seen { vec3 position; vec3 normal; float ahead; bool solid; };

Seen seen_at(vec2 uv) {
    ivec2 size = textureSize(outline_depth, 0), pixel = clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1);
    float depth = texelFetch(outline_depth, pixel, 0).r;
    vec4 normal = texelFetch(outline_normal, pixel, 0);
    return Seen(world_position((vec2(pixel) + 0.5) / vec2(size), depth), normal.xyz, eye_depth(depth), normal.a > 0.0);
}

vec4 effect(vec2 uv) {
    Seen here = seen_at(uv);
    float found = 0.0;
    for (int n = 0; n < 8; n++) {
        vec2 way = vec2(cos(radians(45.0) * float(n)), sin(radians(45.0) * float(n))) * source_texel();
        // A silhouette's line lies outside the nearer thing. A floor seen at a slant is far, but in its plane.
        Seen far = seen_at(uv + way * width);
        float gap = abs(dot(here.position - far.position, far.normal)), other_gap = abs(dot(here.position - far.position, here.normal));
        bool silhouette = far.solid && (!here.solid || (far.ahead < here.ahead && max(gap, other_gap) > 0.01 * width * abs(far.ahead)));
        // A crease's lies half on each side.
        Seen near = seen_at(uv + way * max(width / 2.0, 0.6));
        bool bend = here.solid && near.solid && dot(here.normal, near.normal) < cos(radians(crease))
            && abs(here.ahead - near.ahead) < 0.02 * width * abs(here.ahead);
        found += float(silhouette || bend);
    }
    vec4 color = texture(source, uv);
    return mix(color, vec4(ink.rgb, 1.0), ink.a * min(found / 2.0, 1.0));
}
