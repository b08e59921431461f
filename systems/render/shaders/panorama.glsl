// The sky's light in any direction, as systems/render/extract/sky.py prepares it.
#define VT_SKY_BLURS 5.0

uniform sampler2D u_sky;
uniform sampler2D u_sky_blurs;  // one above another, for roughness 0.2 to 1
uniform mat3 u_sky_colors;      // from a texel to linear light
uniform float u_sky_turn;

vec2 sky_uv(vec3 way) {
    float around = atan(way.x, abs(way.x) + abs(way.z) < 1e-9 ? 1.0 : -way.z);
    return vec2(0.5 + around / radians(360.0) + u_sky_turn, 0.5 - atan(way.y, length(way.xz)) / radians(180.0));
}

// Averaged over about this many radians. The level is explicit, as derivatives jump at the seam.
vec3 sharp_sky(vec2 uv, float angle) {
    return textureLod(u_sky, uv, log2(angle * float(textureSize(u_sky, 0).y) / radians(180.0))).rgb;
}

vec3 blurred_sky(vec2 uv, float level) {
    float rim = 0.5 * VT_SKY_BLURS / float(textureSize(u_sky_blurs, 0).y);
    return textureLod(u_sky_blurs, vec2(uv.x, (level + clamp(uv.y, rim, 1.0 - rim)) / VT_SKY_BLURS), 0.0).rgb;
}

// The roughest lobe is a cosine, so it is also what a matt surface gathers.
vec3 diffuse_sky(vec3 normal) {
    return u_sky_colors * blurred_sky(sky_uv(normal), VT_SKY_BLURS - 1.0);
}

vec3 mirrored_sky(vec3 way, float roughness) {
    vec2 uv = sky_uv(way);
    float steps = roughness * VT_SKY_BLURS, below = min(floor(steps), VT_SKY_BLURS - 1.0), share = steps - below;
    vec3 sharper = below == 0.0 ? sharp_sky(uv, 0.005 + 1.5 * roughness * roughness) : blurred_sky(uv, below - 1.0);
    return u_sky_colors * mix(sharper, blurred_sky(uv, below), below == 0.0 ? share * share : share);
}
