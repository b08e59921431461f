#include <depth>

uniform sampler2D shafts_depth, shafts_air;

#ifdef MARCH
#include <lights>

uniform float density, reach, glare;
uniform int steps;

// Sums the sunlight along the ray. Each of 4×4 pixels starts at another place, and they are averaged later.
vec4 effect(vec2 uv) {
    ivec2 size = textureSize(shafts_depth, 0), pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(shafts_depth, min(ivec2(uv * vec2(size)), size - 1), 0).r;
    vec3 start = world_position(uv, 0.0), way = world_position(uv, depth) - start;
    float far = min(length(way), reach), offset = (float((pixel.x % 4 * 5 + pixel.y % 4 * 4) * 7 % 16) + 0.5) / 16.0;
    way = normalize(world_position(uv, 0.5) - start);
    vec3 sum = vec3(0.0);
    for (int n = 0; n < steps * min(sun_count(), 1); n++) {
        float along = far * (float(n) + offset) / float(steps);
        LightSample sun = get_light(0, start + way * along, vec3(0.0));
        // Henyey and Greenstein's share for this angle, times 4π.
        float phase = (1.0 - glare * glare) / pow(1.0 + glare * glare - 2.0 * glare * dot(way, sun.direction), 1.5);
        sum += sun.color * sun.shadow * phase * exp(-density * along);
    }
    return vec4(sum * density * far / float(steps), min(eye_depth(depth), reach));
}
#else
vec4 effect(vec2 uv) {
    ivec2 size = textureSize(shafts_air, 0), first = ivec2(floor(uv * vec2(size) - 1.5));
    float ahead = eye_depth(texture(shafts_depth, uv).r), farthest = 0.0;
    vec4 texels[16], sum = vec4(0.0), color = texture(source, uv);
    for (int n = 0; n < 16; n++) {
        texels[n] = texelFetch(shafts_air, clamp(first + ivec2(n % 4, n / 4), ivec2(0), size - 1), 0);
        farthest = max(farthest, texels[n].a);
    }
    // Rays that ended on something else count for little, so that no glow creeps over a nearer thing.
    for (int n = 0; n < 16; n++) sum += vec4(texels[n].rgb, 1.0) / (1.0 + pow(abs(texels[n].a / min(ahead, farthest) - 1.0) * 10.0, 4.0));
    return vec4(color.rgb + sum.rgb / max(sum.a, 1e-20), color.a);
}
#endif
