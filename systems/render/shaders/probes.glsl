// Reads the probes that systems/bounce_light/ fills.
//
// A point blends the eight probes around it. So that none lights it through a wall, each probe has four planes
// that fence in the space it sees. A plane fades its probe out over less than the thickness of what it lies on,
// which leaves no edge in the light beside a pillar, and needs only one texel.
#define VT_MAX_GRIDS 8
#define VT_PROBE_ROW 64
#define VT_PROBE_LIFT 0.08  // cells that a point is lifted off its surface
#define VT_FENCE_GAIN 32.0  // the steepest fade, for each cell
#define VT_BURIED_FENCE -63.0  // only a probe that is inside a solid is fenced off further

uniform usampler2D u_probes;  // see bounce_light/shaders/pack.glsl
uniform sampler2D u_probe_mirrors;  // and mirror.glsl
uniform vec4 u_grids[5 * VT_MAX_GRIDS];
#ifdef VT_ONE_GRID
#define u_grid_count 1
#else
uniform int u_grid_count;
#endif

struct Grid {
    vec3 corner;  // where its first node is
    float spacing;
    ivec3 shape;
    int first_slot;
    ivec3 wrap;  // the slots stay put as the grid slides, so its first node has this one
};

Grid grid_at(int number) {
    vec4 place = u_grids[5 * number], slots = u_grids[5 * number + 1];
    return Grid(place.xyz, place.w, ivec3(slots.xyz), int(slots.w), ivec3(u_grids[5 * number + 2].xyz));
}

// 1 inside a grid, falling to 0 at the sides where another takes over.
float grid_share(int number, vec3 position) {
    vec3 at = (position - u_grids[5 * number].xyz) / u_grids[5 * number].w;
    vec3 room = min(at - u_grids[5 * number + 3].xyz, u_grids[5 * number + 4].xyz - at);
    return clamp(min(min(room.x, room.y), room.z) / 1.5, 0.0, 1.0);
}

ivec2 probe_tile(int slot) {
    return ivec2(slot & (VT_PROBE_ROW - 1), slot >> findMSB(VT_PROBE_ROW));
}

// Nine bits for each of red, green and blue, and five for a shared power of two.
vec3 unpacked_light(uint bits, float factor) {
    return vec3(ivec3(uvec3(bits, bits >> 9u, bits >> 18u) & 511u)) * (factor * uintBitsToFloat(((bits >> 27u) + 103u) << 23u));
}

vec4 unpacked_bytes(uint bits) {
    return vec4(ivec4(bits << 24u, bits << 16u, bits << 8u, bits) >> 24);
}

// A direction as a point of the unit square, on an unfolded octahedron; and back.
vec2 octahedral_uv(vec3 way) {
    way /= abs(way.x) + abs(way.y) + abs(way.z);
    vec2 outer = (1.0 - abs(way.zx)) * (step(0.0, way.xz) * 2.0 - 1.0);
    return (way.y < 0.0 ? outer : way.xz) * 0.5 + 0.5;
}

struct Blend {       // of the probes around a point
    vec3 diffuse;
    float presence;  // how far they have been traced
    mat2x4 weights;  // which sum to 1
    ivec3 slots[2];  // a probe's slot is a sum of an x, a y and a z from these
};

int corner_slot(Blend blend, ivec3 corner) {
    ivec3 parts = blend.slots[0] + corner * (blend.slots[1] - blend.slots[0]);
    return parts.x + parts.y + parts.z;
}

// Gives its weight.
float add_corner(int k, int octant, vec3 within, vec3 faces, inout Blend blend, inout vec4 sum) {
    ivec3 corner = ivec3(k, k >> 1, k >> 2) & 1;
    ivec2 tile = probe_tile(corner_slot(blend, corner)) * ivec2(10, 1);
    uvec4 fence = texelFetch(u_probes, tile + ivec2(8, 0), 0), light = texelFetch(u_probes, tile + ivec2(octant, 0), 0);
    vec3 offset = within - vec3(corner), nearness = 1.0 - abs(offset);
    vec4 sides = mat4(unpacked_bytes(fence.x), unpacked_bytes(fence.y), unpacked_bytes(fence.z), unpacked_bytes(fence.w)) * vec4(offset, 2.0);
    float inside = min(min(sides.x, sides.y), min(sides.z, sides.w)) * (VT_FENCE_GAIN / 127.0);
    float share = nearness.x * nearness.y * nearness.z * float(int(light.w & 255u)), open = clamp(inside, 0.0, 1.0);
    vec3 own = unpacked_light(light.x, faces.x) + unpacked_light(light.y, faces.y) + unpacked_light(light.z, faces.z);
    // If all are fenced off, as in a crack, the small term lets the darkest light the point.
    float weight = share * (open * open + (inside > VT_BURIED_FENCE ? 1e-9 : 0.0) / (own.r + own.g + own.b + 1e-4));
    sum += weight * vec4(own, 1.0);
    blend.presence += share / 255.0;
    return weight;
}

Blend blend_probes(Grid grid, vec3 position, vec3 normal) {
    vec3 at = clamp((position - grid.corner) / grid.spacing + normal * VT_PROBE_LIFT, vec3(0.0), vec3(grid.shape) - 1.001);
    vec3 within = fract(at), faces = normal * normal;
    Blend blend;
    for (int side = 0; side < 2; side++) {
        ivec3 node = ivec3(at) + grid.wrap + side;
        node -= grid.shape * ivec3(greaterThanEqual(node, grid.shape));
        blend.slots[side] = node * ivec3(1, grid.shape.x, grid.shape.x * grid.shape.y) + ivec3(grid.first_slot, 0, 0);
    }
    int octant = int(normal.x < 0.0) + 2 * int(normal.y < 0.0) + 4 * int(normal.z < 0.0);
    vec4 sum = vec4(0.0);
    blend.presence = 0.0;
#define VT_CORNER(k) add_corner(k, octant, within, faces, blend, sum)
    blend.weights[0] = vec4(VT_CORNER(0), VT_CORNER(1), VT_CORNER(2), VT_CORNER(3));
    blend.weights[1] = vec4(VT_CORNER(4), VT_CORNER(5), VT_CORNER(6), VT_CORNER(7));
    blend.diffuse = sum.rgb / max(sum.a, 1e-30);
    blend.weights /= max(sum.a, 1e-30);
    return blend;
}

vec4 mirror_texel(ivec2 tile, vec2 start, float side, vec3 way) {
    vec2 pixel = vec2(tile * ivec2(48, 32)) + start + 1.0 + octahedral_uv(way) * (side - 2.0);
    return textureLod(u_probe_mirrors, pixel / vec2(textureSize(u_probe_mirrors, 0)), 0.0);
}

// What the same probes see along a ray: the light of the scenery, and the share that is open sky.
vec4 blend_mirrors(Blend blend, vec3 position, vec3 way, float roughness) {
    float matt = smoothstep(0.45, 0.9, roughness), blur = smoothstep(0.1, 0.45, roughness), total = 1e-9;
    vec4 sum = vec4(blend.diffuse, 0.0) * total, low = max(blend.weights[0] - 0.03, 0.0), high = max(blend.weights[1] - 0.03, 0.0);
    int waiting = matt == 1.0 ? 0 : int(dot(sign(low), vec4(1, 2, 4, 8)) + dot(sign(high), vec4(16, 32, 64, 128)));
    do {  // llvmpipe runs every branch, but does leave a loop
        int k = max(findLSB(waiting), 0);
        ivec2 tile = probe_tile(corner_slot(blend, ivec3(k, k >> 1, k >> 2) & 1));
        vec4 probe = uintBitsToFloat(texelFetch(u_probes, tile * ivec2(10, 1) + ivec2(9, 0), 0));
        float weight = dot(k < 4 ? low : high, vec4(equal(ivec4(k & 3), ivec4(0, 1, 2, 3)))) * sign(probe.w);
        // The probe stands elsewhere, so it is asked for where the ray meets a sphere as far off as what it sees.
        vec3 offset = position - probe.xyz;
        float far = 1.0 / max(mirror_texel(tile, vec2(32.0, 0.0), 16.0, way).r, 1e-4), along = dot(offset, way);
        vec3 towards = offset + way * max(sqrt(max(far * far - dot(offset, offset) + along * along, 0.0)) - along, length(offset) + 1e-6);
        vec4 seen = mix(mirror_texel(tile, vec2(0.0), 32.0, towards), mirror_texel(tile, vec2(32.0, 16.0), 8.0, towards), blur);
        sum += weight * seen * vec4(probe.www, 1.0);
        total += weight;
        waiting &= waiting - 1;
    } while (waiting != 0);
    return mix(sum / total, vec4(blend.diffuse, 0.0), matt);
}

// Finer grids come first, and each leaves to the next what it does not cover. This blends the next that has a
// share of the point, and takes that from what is `left`.
Blend next_blend(vec3 position, vec3 normal, inout int next, inout float left, out float share) {
#ifdef VT_ONE_GRID
    const int number = 0;
    share = grid_share(0, position);
#else
    bool goes_on;
    do {  // in the way that bounce_light/shaders/rays.glsl explains
        share = grid_share(next, position);
        goes_on = share == 0.0 && next + 1 < u_grid_count;
        next += int(goes_on);
    } while (goes_on);
    int number = next++;
#endif
    Blend blend = blend_probes(grid_at(number), position, normal);
    share *= left * min(blend.presence * 1.0001, 1.0);
    left -= share;
    return blend;
}

#ifdef VT_ONE_GRID
#define VT_HAS_MORE(next, left) false
#else
#define VT_HAS_MORE(next, left) (left > 0.0 && next < u_grid_count)
#endif

// The last part is the share that no probe covers.
vec4 probed_diffuse(vec3 position, vec3 normal) {
    vec3 diffuse = vec3(0.0);
    float left = 1.0, share;
    int next = 0;
    do {
        Blend blend = next_blend(position, normal, next, left, share);
        diffuse += share * blend.diffuse;
    } while (VT_HAS_MORE(next, left));
    return vec4(diffuse, left);
}

// The same, and what is mirrored, whose last part is the share of that which is open sky.
vec4 probed_diffuse_and_mirrored(vec3 position, vec3 normal, vec3 way, float roughness, out vec4 mirrored) {
    vec3 diffuse = vec3(0.0);
    float left = 1.0, share;
    int next = 0;
    mirrored = vec4(0.0);
    do {
        Blend blend = next_blend(position, normal, next, left, share);
        diffuse += share * blend.diffuse;
        mirrored += share * blend_mirrors(blend, position, way, roughness);
    } while (VT_HAS_MORE(next, left));
    mirrored.a += left;
    return vec4(diffuse, left);
}
