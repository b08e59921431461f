// Looks up shadow maps, as systems/render/shadows/fitting.py laid them out.
//
// Each texel is compared with the receiver's own plane at that texel, not with one biased depth.
// A surface therefore never shadows itself however wide the filter, and shadows stay attached.
#if defined(VT_SHADOWS) || defined(VT_LOCAL_SHADOWS)
uniform sampler2DArray u_shadow_depth;
uniform sampler2DArray u_shadow_tint;         // light let through, and the depth of the nearest tinting caster
uniform mat4 u_shadow_space[VT_MAX_LIGHTS];
uniform ivec4 u_shadow_setup[VT_MAX_LIGHTS];  // layer, tiles across, views (0 for no shadows), filter
uniform vec4 u_shadow_range[VT_MAX_LIGHTS];   // near, far, spread (0 for orthographic), whether tinted
uniform vec2 u_shadow_style[VT_MAX_LIGHTS];   // strength, softness
uniform vec3 u_cascades[4 * VT_MAX_SUNS];     // x, y and half the side

struct ShadowReceiver {
    vec2 pixel;    // in the whole map
    vec4 tile;     // the lowest and highest pixel that may be read
    float layer;
    bool tinted;
    float depth;
    vec2 slope;    // of depth, for each pixel
    vec2 bias;     // at the centre, and more for each pixel from it, since surfaces curve
    float room;    // how far the surface's own plane lies behind the point, which has been lifted off it
};

// The depth that a caster must be nearer than, at these texel centres.
vec4 shadow_limits(ShadowReceiver r, vec4 x, vec4 y) {
    x -= r.pixel.x;
    y -= r.pixel.y;
    // Following the plane towards the light may lead through a roof, so it is followed no sooner than it must be.
    vec4 rise = x * r.slope.x + y * r.slope.y;
    return min(r.depth + max(rise, min(rise + r.room, 0.0)) - r.bias.x - r.bias.y * (abs(x) + abs(y)), 1.0);
}

// Four texels around a corner of the grid, in textureGather's order.
struct ShadowTexels {
    vec4 limits;
    vec4 solid;    // the depths of the nearest casters that stop light
    vec4 tinting;  // and of those that colour it
    mat4x3 dyes;
};

ShadowTexels shadow_texels(ShadowReceiver r, vec2 corner) {
    corner = clamp(corner, r.tile.xy, r.tile.zw);
    vec4 x = corner.x + vec4(-0.5, 0.5, 0.5, -0.5), y = corner.y + vec4(0.5, 0.5, -0.5, -0.5);
    ShadowTexels t;
    t.limits = shadow_limits(r, x, y);
    t.solid = textureGather(u_shadow_depth, vec3(corner / vec2(textureSize(u_shadow_depth, 0).xy), r.layer));
    t.tinting = vec4(1.0);
#ifdef VT_SHADOW_TINT
    for (int k = 0; k < 4; k++) {
        vec4 texel = texelFetch(u_shadow_tint, ivec3(x[k], y[k], r.layer), 0);
        t.tinting[k] = r.tinted ? texel.a + 2.0 / 65535.0 : 1.0;  // the tint's depth has 16 bits
        t.dyes[k] = t.tinting[k] < t.limits[k] ? texel.rgb : vec3(1.0);
    }
#endif
    return t;
}

// The light through four texels, with weights for the left and right columns and the top and bottom rows.
// Each texel's light takes that texel's tint, or a window's frame would get a white fringe.
// `moment` gains each lit texel's weight times its offset from the point, and the weight itself.
vec3 shadow_weighted(ShadowReceiver r, vec2 corner, vec2 columns, vec2 rows, inout vec3 moment) {
    ShadowTexels t = shadow_texels(r, corner);
    vec4 lit = step(t.limits, t.solid) * columns.xyyx * rows.yyxx;
    moment += dot(lit, vec4(1.0)) * vec3(corner - r.pixel, 1.0) + 0.5 * vec3(lit.yx - lit.xz + lit.zy - lit.ww, 0.0);
#ifdef VT_SHADOW_TINT
    return t.dyes * lit;
#else
    return vec3(dot(lit, vec4(1.0)));
#endif
}

vec3 shadow_bilinear(ShadowReceiver r, vec2 pixel, inout vec3 moment) {
    vec2 corner = floor(pixel + 0.5), f = pixel + 0.5 - corner;
    return shadow_weighted(r, corner, vec2(1.0 - f.x, f.x), vec2(1.0 - f.y, f.y), moment);
}

// All or nothing, along a line that runs between the texels and not round their corners.
vec3 shadow_hard(ShadowReceiver r) {
    vec2 corner = floor(r.pixel + 0.5), f = r.pixel + 0.5 - corner;
    ShadowTexels t = shadow_texels(r, corner);
    vec4 lit = step(t.limits, t.solid) * vec4(1.0 - f.x, f.x, f.x, 1.0 - f.x) * vec4(f.y, f.y, 1.0 - f.y, 1.0 - f.y);
    float share = dot(lit, vec4(1.0));
#ifdef VT_SHADOW_TINT
    return share < 0.5 ? vec3(0.0) : t.dyes * lit / share;
#else
    return vec3(step(0.5, share));
#endif
}

// A tent over 4×4 texels.
vec3 shadow_pcf(ShadowReceiver r, inout vec3 moment) {
    vec2 corner = floor(r.pixel + 0.5), f = r.pixel + 0.5 - corner;
    vec4 x = vec4(1.0 - f.x, 2.0 - f.x, 1.0 + f.x, f.x), y = vec4(1.0 - f.y, 2.0 - f.y, 1.0 + f.y, f.y);
    return (shadow_weighted(r, corner + vec2(-1, -1), x.xy, y.xy, moment) + shadow_weighted(r, corner + vec2(1, -1), x.zw, y.xy, moment)
          + shadow_weighted(r, corner + vec2(-1, 1), x.xy, y.zw, moment) + shadow_weighted(r, corner + vec2(1, 1), x.zw, y.zw, moment)) / 16.0;
}

// A filter spreads light two texels into a shadow, which where texels are large is through the wall of a room.
// Light that has spread so comes all from one side, unlike that which falls through leaves or past a pole.
// This gives the share to keep, by how far off the middle of the lit texels is: a third of the filter's
// `radius` for a point on a shadow's true edge, and more for one inside.
float shadow_contained(vec3 moment, float radius, float texel) {
    float aside = length(moment.xy) / max(moment.z * radius, 1e-6);
    return 1.0 - smoothstep(0.012, 0.024, texel) * smoothstep(0.24, 0.38, aside);
}

vec4 shadow_metres(vec4 depth, vec4 range) {
    return range.z == 0.0 ? mix(vec4(range.x), vec4(range.y), depth) : range.x / (1.0 - depth * (1.0 - range.x / range.y));
}

// The radius in pixels of the penumbra, from how far above the receiver its casters are; 0 if there are none.
float shadow_penumbra(ShadowReceiver r, vec4 range, float ahead, float pixels_a_metre) {
    float widest = min((ahead - range.x) * pixels_a_metre, 0.03 * (r.tile.z - r.tile.x));
    float gap = 0.0, found = 0.0;
    for (int n = 0; n < 16; n++) {
        vec2 point = spiral_point(n, 16);
        ShadowTexels t = shadow_texels(r, floor(r.pixel + 0.5 + point * length(point) * widest * float(n > 0)));
        vec4 casters = min(t.solid, t.tinting), blocks = 1.0 - step(t.limits, casters);
        gap += dot(blocks, ahead - shadow_metres(casters, range));
        found += dot(blocks, vec4(1.0));
    }
    return found == 0.0 ? 0.0 : clamp(gap / found * pixels_a_metre, 1.0, max(widest, 1.0));
}

// The light that reaches a point, given in the space of one of the light's views.
// `half_side` is half of what the view covers, in metres, at the point's distance.
vec3 shadow_in_view(int light, int view, vec3 point, vec3 normal, float half_side, float slack) {
    ivec4 setup = u_shadow_setup[light];
    vec4 range = u_shadow_range[light];
    bool perspective = range.z > 0.0;
    float side = float(textureSize(u_shadow_depth, 0).x / setup.y), texel = 2.0 * half_side / side;
    if (normal == vec3(0.0)) normal = vec3(0.0, 0.0, 1.0);  // a point in mid-air faces the light
    float facing = perspective ? dot(normal, point) / point.z : normal.z;
    normal *= facing < 0.0 ? -1.0 : 1.0;
    // The more steeply the light grazes, the more of the filter is kept off the surface by lifting the point.
    float lift = texel * mix(2.5, 1.0, smoothstep(0.35, 0.75, abs(facing)));
    point += normal * (lift + slack);
    float ahead = -point.z;
    float scale = range.y / (range.y - range.x);
    float per_metre = perspective ? scale * range.x / (ahead * ahead) : 1.0 / (range.y - range.x);
    vec2 tilt = vec2(normal.x, -normal.y) / max(abs(facing), 0.08);
    vec2 origin = vec2(view % setup.y, view / setup.y) * side;

    ShadowReceiver r;
    r.pixel = origin + (point.xy * vec2(0.5, -0.5) / (perspective ? ahead * range.z : half_side) + 0.5) * side;
    r.tile = vec4(origin + 1.0, origin + side - 1.0);
    r.layer = float(setup.x);
    r.tinted = range.w > 0.0;
    r.depth = perspective ? scale * (1.0 - range.x / ahead) : (ahead - range.x) * per_metre;
    r.room = (lift - 0.5 * texel) / max(abs(facing), 0.08) * per_metre;
    r.slope = tilt * texel * per_metre;
    r.bias = vec2(0.25, 0.06 * (1.0 + length(tilt))) * texel * per_metre + vec2(3e-7, 0.0);

    vec3 lit = vec3(1.0), moment = vec3(0.0);
    float blur = 0.0, sun_texel = perspective ? 0.0 : texel;  // a lamp's texels do not grow with the scene
#ifdef VT_SHADOW_HARD
    if (setup.w == 0) lit = shadow_hard(r);
#endif
#ifdef VT_SHADOW_PCF
    if (setup.w == 1) {
        lit = shadow_pcf(r, moment);
        lit *= shadow_contained(moment, 2.0, sun_texel);
    }
#endif
#ifdef VT_SHADOW_PCSS
    if (setup.w == 2) blur = shadow_penumbra(r, range, ahead, 0.5 * u_shadow_style[light].y / texel);
    if (blur > 0.0) {
        lit = vec3(0.0);
        for (int n = 0; n < 32; n++) lit += shadow_bilinear(r, r.pixel + spiral_point(n, 32) * blur, moment) / 32.0;
        // A blur of many texels is the penumbra that was asked for.
        lit *= mix(shadow_contained(moment, blur + 0.7, sun_texel), 1.0, smoothstep(2.0, 4.0, blur));
    }
#endif
    return lit;
}

// A position that deferred lighting rebuilds from depth is less exact the farther away it is.
float shadow_slack(vec3 position) {
    return camera_is_perspective() ? 2e-4 * distance(position, u_camera_pose[3].xyz) : 2e-4;
}

vec3 directional_shadow(int light, vec3 position, vec3 normal) {
    vec3 point = (u_shadow_space[light] * vec4(position, 1.0)).xyz;
    normal = mat3(u_shadow_space[light]) * normal;
    vec3 total = vec3(0.0);
    float left = 1.0;
    // The sharpest cascade that holds the point, fading into the next at its rim.
    int next = 0, count = u_shadow_setup[light].z;
    while (left > 0.0) {
        float share = 0.0;
        vec3 square;
        for (; next < count && share == 0.0; next++) {
            square = u_cascades[4 * light + next];
            vec2 offset = abs(point.xy - square.xy) / square.z;
            share = 1.0 - smoothstep(0.88, 0.94, max(offset.x, offset.y));
        }
        if (share == 0.0) break;
        total += left * share * shadow_in_view(light, next - 1, point - vec3(square.xy, 0.0), normal, square.z, shadow_slack(position));
        left *= 1.0 - share;
    }
    return mix(vec3(1.0), total + left, u_shadow_style[light].x);
}

vec3 local_shadow(int light, vec3 position, vec3 normal) {
    int views = u_shadow_setup[light].z, view = 0;
    if (views == 0) return vec3(1.0);
    vec3 point = (u_shadow_space[light] * vec4(position, 1.0)).xyz;
    normal = mat3(u_shadow_space[light]) * normal;
    if (views == 6) {
        vec3 size = abs(point);
        int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        point = axis == 0 ? point.yzx : axis == 1 ? point.zxy : point;
        normal = axis == 0 ? normal.yzx : axis == 1 ? normal.zxy : normal;
        view = 2 * axis + int(point.z < 0.0);
        vec3 turn = point.z < 0.0 ? vec3(1.0) : vec3(-1.0, 1.0, -1.0);
        point *= turn;
        normal *= turn;
    }
    vec3 lit = shadow_in_view(light, view, point, normal, -point.z * u_shadow_range[light].z, shadow_slack(position));
    return mix(vec3(1.0), lit, u_shadow_style[light].x);
}
#endif
