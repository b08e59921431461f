uniform sampler2D taa_history;  // its alpha is how many frames are in it
uniform sampler2D taa_motion, taa_motion_before;
uniform float most;

// What the 3×3 pixels around a place do: the nearest one's motion, and the ranges of their motions and depths.
struct Around { vec2 motion; vec4 motions; vec2 depths; };

vec4 motion_at(sampler2D map, vec2 uv, ivec2 offset) {
    ivec2 size = textureSize(map, 0);
    return texelFetch(map, clamp(ivec2(uv * vec2(size)) + offset, ivec2(0), size - 1), 0);
}

Around look_around(sampler2D map, vec2 uv, bool as_they_were) {
    Around found = Around(vec2(0.0), vec4(1e9, 1e9, -1e9, -1e9), vec2(1e9, -1e9));
    for (int n = 0; n < 9; n++) {
        vec4 texel = motion_at(map, uv, ivec2(n % 3 - 1, n / 3 - 1));
        float depth = as_they_were ? texel.z : texel.w;
        if (depth < found.depths.x) found.motion = texel.xy;
        found.motions = vec4(min(found.motions.xy, texel.xy), max(found.motions.zw, texel.xy));
        found.depths = vec2(min(found.depths.x, depth), max(found.depths.y, depth));
    }
    return found;
}

// A Catmull-Rom filter in five lookups. A bilinear one would blur whatever moves a little more in each frame.
vec4 sharp_history(vec2 uv) {
    vec2 size = vec2(textureSize(taa_history, 0)), centre = floor(uv * size - 0.5) + 0.5, f = uv * size - centre;
    vec2 w0 = f * (-0.5 + f * (1.0 - 0.5 * f)), w3 = f * f * (0.5 * f - 0.5), w12 = 1.0 - w0 - w3;
    vec2 low = (centre - 1.0) / size, high = (centre + 2.0) / size;
    vec2 middle = (centre + f * (0.5 + f * (2.0 - 1.5 * f)) / w12) / size;
    vec4 sum = texture(taa_history, middle) * w12.x * w12.y
        + (texture(taa_history, vec2(low.x, middle.y)) * w0.x + texture(taa_history, vec2(high.x, middle.y)) * w3.x) * w12.y
        + (texture(taa_history, vec2(middle.x, low.y)) * w0.y + texture(taa_history, vec2(middle.x, high.y)) * w3.y) * w12.x;
    return sum / (w12.x * w12.y + (w0.x + w3.x) * w12.y + (w0.y + w3.y) * w12.x);
}

// Light beyond white counts for less, or one bright sample would outweigh all the others at an edge.
float weight_of(vec3 light) {
    return 1.0 / max(max(light.r, light.g), max(light.b, 1.0));
}

// Brightness and two axes of hue. A box around some greys then holds no other colour, as it would in RGB.
const mat3 TO_YCOCG = mat3(0.25, 0.5, -0.25, 0.5, 0.0, 0.5, 0.25, -0.5, -0.25), TO_RGB = mat3(1, 1, 1, 1, 0, -1, -1, 1, -1);

vec4 effect(vec2 uv) {
    vec3 now = texture(source, uv).rgb, least = TO_YCOCG * now, greatest = least;
    for (int n = 0; n < 9; n++) {
        vec3 near = TO_YCOCG * texture(source, uv + vec2(n % 3 - 1, n / 3 - 1) * source_texel()).rgb;
        least = min(least, near);
        greatest = max(greatest, near);
    }
    Around here = look_around(taa_motion, uv, true);
    vec2 from = uv - here.motion;
    Around there = look_around(taa_motion_before, from, false);
    vec4 history = sharp_history(from);

    // The history is of something else if that was off the screen, at another depth, or going another way.
    bool apart = here.depths.x > there.depths.y + 0.02 * abs(there.depths.y) || there.depths.x > here.depths.y + 0.02 * abs(here.depths.y);
    // It is also if something nearer has gone. Jitter moves an edge by a pixel, so this looks one further.
    float nearest = here.depths.x;
    for (int n = 0; n < 9; n++) nearest = min(nearest, motion_at(taa_motion, uv, 2 * ivec2(n % 3 - 1, n / 3 - 1)).z);
    apart = apart || nearest > there.depths.x + 0.01 * abs(there.depths.x);
    vec4 change = (here.motions - there.motions) / source_texel().xyxy;
    float swerve = max(length(change.xy), length(change.zw));
    float count = from != clamp(from, 0.0, 1.0) || apart ? 0.0 : clamp(history.a, 0.0, most - 1.0) * (1.0 - smoothstep(0.1, 0.5, swerve));

    // Nor can it hold a colour that is no longer anywhere near, as after a shadow has passed.
    vec3 before = max(TO_RGB * clamp(TO_YCOCG * history.rgb, least, greatest), 0.0);
    // But the grain of a far cut-out misses these nine pixels in some frames, and must not be lost each time.
    if (there.depths.x < 0.9 * here.depths.x) before = max(history.rgb, 0.0);
    float ours = weight_of(now), theirs = weight_of(before) * count;
    return vec4((now * ours + before * theirs) / (ours + theirs), count + 1.0);
}
