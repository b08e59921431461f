// 8 × 8 texels for each face, each for a part of its hemisphere that matters as much as any other.
// A texel has the light that arrives after at most one bounce; and a point where its rays landed, with the
// normal and the colour there, from which gather.glsl takes the further bounces with no ray.
#define VT_TILE ivec2(24, 16)
#include "tiles.glsl"

#ifdef FRAGMENT
#include "light.glsl"

#define VT_RAYS_ON_SURFACES 18  // for each texel
#define VT_RAYS_IN_AIR 2
#define VT_AIMED_RAYS 24
#define VT_SKY_BLUR 0.4  // so that no ray meets a panorama's sun by chance

uniform int u_emitters[64];  // one for each texel of a face, or 0
layout(location = 0) out uvec4 vt_out;

mat3 frame_around(vec3 axis) {
    vec3 side = normalize(cross(axis, abs(axis.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    return mat3(side, cross(axis, side), axis);
}

void main() {
    ivec2 texel = own_texel() & 7, square = own_texel() >> 3;
    int slot = own_slot(), emitter = u_emitters[texel.y * 8 + texel.x];
    vt_out = uvec4(0u);
    if (place_of(slot, VT_POSITION).w != VT_FREE) return;
    uvec4 place = place_of(slot, square.y * 3 + square.x);
    vec4 axis = unpackSnorm4x8(place.w);
    vec3 from = uintBitsToFloat(place.xyz), normal = normalize(axis.xyz);
    int rays = axis.w > 0.5 ? VT_RAYS_ON_SURFACES : VT_RAYS_IN_AIR;
    float cone = emitter == 0 ? 0.0 : aimed_cone(emitter, from, float(64 * rays));
    vec3 to_emitter = unit_or_zero(table_row(u_ray_entities, emitter + 5).xyz - from);

    vec3 light = vec3(0.0), color = vec3(0.0), landed = from, landed_normal = vec3(0.0);
    vec2 jitter = pixel_noise(gl_FragCoord.xy).xy;
    float kept = 0.0;
    int n = 0;
    do {
        bool is_aimed = n >= rays;
        // Even over a disc and lifted onto the hemisphere, which weighs them by their cosine.
        vec2 at = (vec2(texel) + vec2(fract(jitter.x + float(n) * 0.618034), (float(n) + jitter.y) / float(rays))) / 8.0;
        vec2 disc = sqrt(at.y) * vec2(cos(radians(360.0) * at.x), sin(radians(360.0) * at.x));
        if (is_aimed) disc = spiral_point(n - rays, VT_AIMED_RAYS) * sqrt(cone);
        float rise = sqrt(max(1.0 - dot(disc, disc), 1e-6));
        vec3 way = frame_around(is_aimed ? to_emitter : normal) * vec3(disc, rise);
        Path path = follow_ray(from, way, VT_FAR, VT_PRESENT, is_aimed ? emitter : -1, float(64 * rays));
        vec3 share = is_aimed ? vec3(0.0) : scattered_share(path), found = path.glow;
        found += share * direct_light(path.end.position, path.end.normal, share != vec3(0.0));
        if (path.is_open && !is_aimed) found += path.through * mirrored_open_sky(way, VT_SKY_BLUR);
        light += found * (is_aimed ? 64.0 * cone * max(dot(way, normal), 0.0) / (rise * VT_AIMED_RAYS) : 1.0 / float(rays));
        color += share / float(rays);
        if (share != vec3(0.0) && fract(jitter.y * 7.0 + 0.381966 * float(n)) * (++kept) < 1.0) {
            landed = path.end.position;
            landed_normal = path.end.normal;
        }
    } while (++n < rays + (cone > 0.0 ? VT_AIMED_RAYS : 0));

    // The point is in cells from the face, as three fractions of 16 bits and a power of two.
    vec3 offset = (landed - from) / node_of(slot).w;
    float power = clamp(ceil(log2(max(max(abs(offset.x), abs(offset.y)), max(abs(offset.z), 1.0)))), 0.0, 255.0);
    vec3 fractions = offset * exp2(-power) * 0.5 + 0.5;
    uvec3 tilt = uvec3(round(landed_normal * 15.0) + 15.0);
    vt_out = uvec4(
        packed_light(light), packUnorm4x8(vec4(sqrt(color), power / 255.0)), packUnorm2x16(fractions.xy),
        packUnorm2x16(vec2(fractions.z, 0.0)) | tilt.x << 16u | tilt.y << 21u | tilt.z << 26u
    );
}
#endif
