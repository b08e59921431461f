// A pixel for each job: moves its probe out of any solid, and finds the planes that fence in what it sees.
#include "tiles.glsl"

#ifdef FRAGMENT
#include "rays.glsl"

#define VT_FEELERS 64
#define VT_STRAY 0.45   // cells that a probe may leave its node by
#define VT_REACH 1.15   // and within which it needs fences
#define VT_NEAREST 0.05 // that it comes to a surface

layout(location = 0) out uvec4 vt_out[2];

// Spread over the sphere, with the six axes first.
vec3 feeler(int n, int count) {
    float up = 1.0 - 2.0 * (float(n - 6) + 0.5) / float(count - 6), angle = float(n) * 2.39996323;
    return n < 6 ? face_axis(n) : vec3(sqrt(max(1.0 - up * up, 0.0)) * vec2(cos(angle), sin(angle)), up).xzy;
}

bool is_fenced_off(vec4 plane, vec4 fence, vec3 point) {
    float side = dot(fence, vec4(point, 2.0)) * VT_FENCE_GAIN;
    return side < 0.05 || (side < 1.5 && dot(plane.xyz, unit_or_zero(fence.xyz)) > 0.98);
}

void main() {
    int job = int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x);
    if (job >= u_job_count) discard;
    vec4 node = node_of(u_jobs[job]);
    vec3 position = node.xyz;
    float cell = node.w;

    bool is_buried, has_moved;
    int tries = 0;
    do {
        vec4 way_out = vec4(0.0, 0.0, 0.0, VT_FAR), push = vec4(0.0);
        int backs = 0, n = 0;
        do {
            vec3 way = feeler(n, 16);
            Hit hit = nearest_hit(position + vec3(1.1e-3, 1.7e-3, 1.3e-3) * cell, way, VT_FAR, VT_PRESENT);
            Landing at = landing_of(hit, position, way);
            float gap = hit.distance / cell, depth = gap * abs(dot(way, at.normal));
            if (hit.entity >= 0 && at.is_back) {
                backs += at.is_inside ? 5 : 2;  // a mesh with open ends may be a solid, or only a sheet
                if (gap < way_out.w) way_out = vec4(way * (gap + VT_NEAREST), gap);
            } else if (hit.entity >= 0 && gap < 2.0 * VT_NEAREST && VT_NEAREST - depth > push.w + 0.01) {
                push = vec4(at.normal, 1.0) * (VT_NEAREST - depth);
            }
        } while (++n < 16);
        is_buried = backs > 22;
        vec3 shift = is_buried ? way_out.xyz : push.xyz;
        has_moved = shift != vec3(0.0) && ++tries < 4 && all(lessThan(abs(position + shift * cell - node.xyz), vec3(VT_STRAY * cell)));
        if (has_moved) position += shift * cell;
    } while (has_moved);

    // Each is in cells from the node: where a feeler ends and how much that matters, and a normal and the widest fade there.
    vec4 points[VT_FEELERS], normals[VT_FEELERS];
    vec3 own = (position - node.xyz) / cell;
    float sizes[VT_FEELERS];
    int count = 0, n = 0;
    do {
        vec3 way = feeler(n, VT_FEELERS), ends = (VT_REACH * sign(way + 1e-9) - own) * reciprocal(way);
        Hit hit = nearest_hit(position, way, min(min(abs(ends.x), abs(ends.y)), abs(ends.z)) * cell, VT_PRESENT);
        Landing at = landing_of(hit, position, way);
        // Walls have large triangles and clutter has small ones, so walls get the few fences first.
        points[count] = vec4((at.position - node.xyz) / cell, min(at.size / cell, 2.0) / (hit.distance / cell + 0.3));
        vec3 from = at.position - at.normal * (clearance(at.position) + 1e-3 * cell);
        bool is_closed = (at.flags & VT_CLOSED) != 0;
        Hit far_side = nearest_hit(from, -at.normal, hit.entity < 0 ? -1.0 : is_closed ? VT_FAR : 0.6 * cell, VT_PRESENT);
        // A sheet may be so thin that this ray starts beyond it, so a solid must show a way out, or one within it.
        bool has_way_out = !at.is_back && landing_of(far_side, from, -at.normal).is_back;
        bool is_solid = far_side.entity >= 0 && (has_way_out || (is_closed && far_side.distance < 0.6 * cell));
        normals[count] = vec4(at.normal, is_solid ? 0.7 * min(far_side.distance / cell, 0.6) : 0.0);
        sizes[count] = at.size / cell;
        if (hit.entity < 0) points[count].w = 0.0;
        if (hit.entity < 0) normals[count] = vec4(0.0);
        count++;
    } while (++n < VT_FEELERS && !is_buried);

    mat4 fences = mat4(vec4(0, 0, 0, 1), vec4(0, 0, 0, 1), vec4(0, 0, 0, 1), vec4(0, 0, 0, 1));
    int made = 0;
    do {
        vec4 point = vec4(0.0), normal = vec4(0.0);
        float size = 0.0;
        for (n = 0; n < count; n++) {
            if (is_fenced_off(normals[n], fences[0], points[n].xyz)) points[n].w = 0.0;
            if (points[n].w > point.w) {
                point = points[n];
                normal = normals[n];
                size = sizes[n];
            }
        }
        float fade = normal.w;
        vec4 past = vec4(0.0);  // the feeler that ends farthest beyond the plane, and how far
        for (n = 0; n < count; n++) {  // a wall may have a window or a door in it, which is thinner
            float depth = dot(point.xyz - points[n].xyz, normal.xyz);
            if (dot(normals[n].xyz, normal.xyz) > 0.98 && depth > -0.02) fade = min(fade, max(depth, 0.0) + normals[n].w);
            if (depth > past.w) past = vec4(points[n].xyz, depth);
        }
        // The plane of a table or of a ball's facet goes on where they do not, and would draw a line on the walls.
        // Unlike a roof, they have a way round to their other side.
        bool may_be_loose = point.w > 0.0 && past.w > normal.w / 0.7 + 0.03 && (abs(normal.y) > 0.7 || size < 0.2);
        vec3 from = node.xyz + mix(own, past.xyz, 0.97) * cell;
        vec3 to = node.xyz + (point.xyz - normal.xyz * (normal.w / 0.7 + 0.1)) * cell;
        Hit between = nearest_hit(from, unit_or_zero(to - from), may_be_loose ? distance(from, to) : -1.0, VT_PRESENT);
        if (may_be_loose && between.entity < 0) fade = 1.0;
        // The slope is rounded first, so that the offset can make up for that at the point.
        vec3 slope = round(normal.xyz * 127.0 / max(fade * VT_FENCE_GAIN, 1.0)) / 127.0;
        vec4 fence = vec4(slope, (min(fade, 1.0 / VT_FENCE_GAIN) - dot(slope, point.xyz)) / 2.0);
        if (point.w > 0.0) fences = mat4(fence, fences[0], fences[1], fences[2]);
        made = point.w > 0.0 ? made + 1 : 4;
    } while (made < 4);
    if (is_buried) fences[0] = vec4(0.0, 0.0, 0.0, -1.0);
    fences = transpose(fences);
    vt_out[0] = uvec4(floatBitsToUint(position), is_buried ? VT_BURIED : VT_FREE);
    vt_out[1] = uvec4(packSnorm4x8(fences[0]), packSnorm4x8(fences[1]), packSnorm4x8(fences[2]), packSnorm4x8(fences[3]));
}
#endif
