// Finds the edge through a pixel, walks along it to both ends, and from where the pixel stands
// between them estimates how much of it the other side covers.
const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

float brightness(vec2 uv) {
    return sqrt(dot(clamp(textureLod(source, uv, 0.0).rgb, 0.0, 1.0), LUMINANCE));
}

// The distance in pixels to the end of the edge, and how the brightness differs there.
vec2 edge_end(vec2 uv, vec2 along, vec2 across, float level, float contrast) {
    float walked = 0.0, change = 0.0;
    for (int n = 0; n < 10 && abs(change) < contrast / 4.0; n++) {
        walked += n < 4 ? 1.0 : 2.0;
        vec2 at = uv + along * walked;
        change = (brightness(at) + brightness(at + across)) / 2.0 - level;
    }
    return vec2(walked - 0.5, change);
}

vec4 effect(vec2 uv) {
    vec2 texel = source_texel(), right = vec2(texel.x, 0.0), down = vec2(0.0, texel.y);
    float here = brightness(uv);
    vec4 around = vec4(brightness(uv - right), brightness(uv + right), brightness(uv - down), brightness(uv + down));
    vec4 gaps = abs(around - here);
    if (max(max(gaps.x, gaps.y), max(gaps.z, gaps.w)) < 0.06) return textureLod(source, uv, 0.0);

    vec4 corners = vec4(brightness(uv - texel), brightness(uv + right - down), brightness(uv - right + down), brightness(uv + texel));
    float vertically = 2.0 * abs(around.z + around.w - 2.0 * here) + abs(corners.x + corners.z - 2.0 * around.x) + abs(corners.y + corners.w - 2.0 * around.y);
    float sideways = 2.0 * abs(around.x + around.y - 2.0 * here) + abs(corners.x + corners.y - 2.0 * around.z) + abs(corners.z + corners.w - 2.0 * around.w);
    bool lies_flat = vertically >= sideways;
    vec2 sides = lies_flat ? around.zw : around.xy, along = lies_flat ? right : down, across = lies_flat ? down : right;
    bool first = abs(sides.x - here) >= abs(sides.y - here);
    float other = first ? sides.x : sides.y, level = (here + other) / 2.0;
    across *= first ? -1.0 : 1.0;

    vec2 a = edge_end(uv, along, across, level, abs(other - here)), b = edge_end(uv, -along, across, level, abs(other - here));
    vec2 nearer = a.x < b.x ? a : b;
    float covered = (nearer.y < 0.0) != (here < level) ? 0.5 - nearer.x / (a.x + b.x) : 0.0;
    return textureLod(source, uv + across * max(covered, 0.15 * float(a.x + b.x < 2.5)), 0.0);
}
