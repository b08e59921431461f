// Traces rays through the tables of ray_scene.py.
//
// Loops test at their end, and there is no stack: llvmpipe runs a loop's body once more after a test at its
// start has failed, and reads an array one pixel at a time.
//
// In Mesa 22.3, a pixel that has left a loop goes on working out the loop's values while its neighbours finish.
// So what is read after a loop must either be carried from turn to turn, or follow from variables that the
// pixel's last turn did not change.
uniform sampler2D u_ray_entities, u_ray_meshes;
uniform sampler2D u_swatch_scatters, u_swatch_gives, u_swatch_stops;
uniform ivec2 u_swatches;  // how many lie side by side, and the side of one

#define VT_PRESENT 1
#define VT_CASTS 2
#define VT_OPAQUE 4
#define VT_CLOSED 8
#define VT_BOX 16
#define VT_EMITS_COLOR 32
#define VT_EXIT_ONLY 64  // a solid of glass, which tints a ray once, where it leaves
#define VT_ONE_SIDED 128
#define VT_FAR 1e7

struct Hit {
    float distance;
    int entity;  // its first row, or -1
    int triangle;
};

vec3 reciprocal(vec3 way) {
    return 1.0 / mix(way, vec3(1e-20), lessThan(abs(way), vec3(1e-20)));
}

mat3x4 entity_inverse(int entity) {
    return mat3x4(table_row(u_ray_entities, entity), table_row(u_ray_entities, entity + 1), table_row(u_ray_entities, entity + 2));
}

// Walks on from `node` to the next leaf that the ray enters. Gives its first item, or -1 at the end of the tree.
int next_leaf(sampler2D table, inout int node, vec3 from, vec3 steps, float reach) {
    int item = -1;
    do {
        vec4 low = table_row(table, max(node, 0)), high = table_row(table, max(node, 0) + 1);
        vec3 a = (low.xyz - from) * steps, b = (high.xyz - from) * steps, ins = min(a, b), outs = max(a, b);
        bool enters = node >= 0 && max(max(ins.x, ins.y), max(ins.z, 0.0)) <= min(min(outs.x, outs.y), min(outs.z, reach));
        item = max(item, enters ? -1 - int(high.w) : -1);
        node = enters && high.w >= 0.0 ? int(high.w) : node < 0 ? -1 : int(low.w);
    } while (item < 0 && node >= 0);
    return item;
}

// Where solids touch, a ray that leaves one should find that, and not the outside of the next.
#define VT_BACKS_FIRST 0.999

// Möller and Trumbore's test, with a little overlap so that no ray slips between two triangles.
float triangle_distance(int row, vec3 from, vec3 way, int flags) {
    vec3 b = table_row(u_ray_meshes, row + 1).xyz, c = table_row(u_ray_meshes, row + 2).xyz;
    vec3 offset = from - table_row(u_ray_meshes, row).xyz, p = cross(way, c), q = cross(offset, b);
    float facing = dot(b, p);
    vec3 found = vec3(dot(offset, p), dot(way, q), dot(c, q)) / facing;
    bool counts = facing < 0.0 || (facing > 0.0 && (flags & VT_EXIT_ONLY) == 0);
    bool is_within = min(found.x, found.y) > -1e-4 && found.x + found.y < 1.0001 && found.z > 0.0;
    return counts && is_within ? found.z * (facing < 0.0 && (flags & VT_CLOSED) != 0 ? VT_BACKS_FIRST : 1.0) : VT_FAR;
}

// The nearest entity that has the `wanted` flag. A ray for shadows stops at any opaque one.
Hit nearest_hit(vec3 from, vec3 way, float reach, int wanted) {
    Hit hit = Hit(reach, -1, 0);
    vec3 steps = reciprocal(way);
    int node = 0;
    do {
        int entity = next_leaf(u_ray_entities, node, from, steps, hit.distance), row = max(entity, 0);
        mat3x4 inverse = entity_inverse(row);
        ivec2 facts = ivec2(table_row(u_ray_entities, row + 3).xy);
        int flags = entity < 0 || (facts.y & wanted) == 0 ? 0 : facts.y;
        vec3 own_from = vec4(from, 1.0) * inverse, own_way = vec4(way, 0.0) * inverse, own_steps = reciprocal(own_way);

        vec3 ins = -own_from * own_steps - 0.5 * abs(own_steps), outs = ins + abs(own_steps);
        float enters = max(max(ins.x, ins.y), ins.z), leaves = min(min(outs.x, outs.y), outs.z);
        bool is_inside = enters <= 0.0 || (flags & VT_EXIT_ONLY) != 0;
        float far = is_inside ? leaves * ((flags & VT_CLOSED) != 0 ? VT_BACKS_FIRST : 1.0) : enters;
        if ((flags & VT_BOX) != 0 && enters <= leaves && far > 0.0 && far < hit.distance) {
            bvec3 on = is_inside ? equal(outs, vec3(leaves)) : equal(ins, vec3(enters));
            int face = on.x ? 0 : on.y ? 2 : 4;
            face += int(((on.x ? own_way.x : on.y ? own_way.y : own_way.z) > 0.0) != is_inside);
            hit = Hit(far, entity, facts.x + 2 + 10 * face);
        }
#ifdef VT_HAS_TRIANGLES
        int inner = flags != 0 && (flags & VT_BOX) == 0 ? facts.x : -1;
        do {
            int first = next_leaf(u_ray_meshes, inner, own_from, own_steps, hit.distance);
            float a = triangle_distance(max(first, 0), own_from, own_way, flags), b = triangle_distance(max(first, 0) + 5, own_from, own_way, flags);
            if (first >= 0 && min(a, b) < hit.distance) hit = Hit(min(a, b), entity, a < b ? first : first + 5);
        } while (inner >= 0);
#endif
        if (wanted == VT_CASTS && hit.entity == entity && (flags & VT_OPAQUE) != 0) node = -1;
    } while (node >= 0);
    return hit;
}

struct Landing {  // where a ray has met something
    vec3 position;
    vec3 normal;     // on the side of the ray
    bool is_back;    // of something that is never seen from behind
    bool is_inside;  // the same, of a solid
    float size;      // of the triangle, as the side of a square
    int flags;
    vec3 color;      // of the entity and its vertices
    ivec2 texel;     // of the swatches
};

Landing landing_of(Hit hit, vec3 from, vec3 way) {
    int entity = max(hit.entity, 0);
    mat3x4 inverse = entity_inverse(entity);
    vec4 a = table_row(u_ray_meshes, hit.triangle), b = table_row(u_ray_meshes, hit.triangle + 1), c = table_row(u_ray_meshes, hit.triangle + 2);
    ivec3 facts = ivec3(table_row(u_ray_entities, entity + 3).xyz);
    vec3 position = from + way * hit.distance, area = cross(b.xyz, c.xyz), normal = mat3(inverse) * area;
    vec3 offset = vec4(position, 1.0) * inverse - a.xyz;
    vec2 within = vec2(dot(cross(offset, c.xyz), area), dot(cross(b.xyz, offset), area)) / max(dot(area, area), 1e-36);
    vec4 uvs = table_row(u_ray_meshes, hit.triangle + 3);
    vec2 uv = uvs.xy + within.x * (uvs.zw - uvs.xy) + within.y * (table_row(u_ray_meshes, hit.triangle + 4).xy - uvs.xy);
    ivec2 texel = ivec2(facts.z % u_swatches.x, facts.z / u_swatches.x) * u_swatches.y;
    bool is_behind = dot(normal, way) > 0.0;
    return Landing(
        position, unit_or_zero(is_behind ? -normal : normal),
        is_behind && (facts.y & VT_ONE_SIDED) != 0, is_behind && (facts.y & VT_CLOSED) != 0,
        sqrt(length(normal) / abs(determinant(mat3(inverse)))), facts.y,
        table_row(u_ray_entities, entity + 4).rgb * vec3(a.w, b.w, c.w),
        texel + clamp(ivec2(fract(uv) * float(u_swatches.y)), 0, u_swatches.y - 1)
    );
}

// How far off a surface a ray must start so as not to meet it again.
float clearance(vec3 position) {
    return 2e-4 + 4e-6 * dot(abs(position), vec3(1.0));
}
