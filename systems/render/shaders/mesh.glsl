// Every mesh in every pass. VT_OUTPUT_* says what is written.
#include "common.glsl"
#include "inputs.glsl"
#include "material.glsl"
#include "surface.glsl"

#ifdef VERTEX
#define VT_VARYING out
#else
#define VT_VARYING in
#endif
VT_VARYING vec3 v_position;
VT_VARYING vec3 v_normal;
#ifdef VT_OUTPUT_MOTION
VT_VARYING vec4 v_seen_before;  // clip x, y and w, and the metres ahead
VT_VARYING vec4 v_seen_now;
#endif
#if defined(VT_BILLBOARDS) && !defined(VT_ATLAS)  // atlas_color keeps within the frame, and needs true derivatives
centroid VT_VARYING vec2 v_uv;  // or, with MSAA, a pixel on the edge would read past the frame
#else
VT_VARYING vec2 v_uv;
#endif
#ifdef VT_SECOND_UVS
VT_VARYING vec2 v_second_uv;
#else
#define v_second_uv v_uv
#endif
#ifdef VT_TANGENTS
VT_VARYING vec4 v_tangent;
#endif
#if defined(VT_VERTEX_COLORS) || defined(VT_USER_VERTEX)
VT_VARYING vec4 v_color;
#else
flat VT_VARYING vec4 v_color;
#endif
#ifdef VT_USER_VERTEX
VT_VARYING vec4 v_custom;
#else
#define v_custom vec4(0.0)
#endif
#ifdef VT_TWO_PASS
flat VT_VARYING int v_front_pass;
#endif
#ifdef VT_GLASS
VT_VARYING float v_stretch;  // metres for each unit of the mesh, along its normal
#endif

#if defined(VT_USER_LIGHTS) || defined(VT_USER_SHADE)
#include "lights.glsl"
#endif
#ifdef VT_USER_SURROUNDINGS
#include "surroundings.glsl"
#endif
#if defined(VT_KEPT_CUTOUT) && defined(FRAGMENT)
#include "kept_shape.glsl"
#endif
// Derivatives are undefined beside a pixel that has discarded, so it stays until the last of them is taken.
bool vt_discarded = false;
#ifdef VT_SHADE_IN_STEP
#define VT_DISCARD vt_discarded = true
#else
#define VT_DISCARD discard
#endif
#pragma user_code

#ifdef VERTEX
invariant gl_Position;  // passes compare their depths exactly
#ifdef VT_ATLAS
flat out vec4 v_frame;
#endif
uniform mat4 u_seen_before, u_seen_now;

void main() {
#if defined(VT_USER_VERTEX) || defined(VT_USER_SURFACE) || defined(VT_USER_SHADE)
    load_properties();
#endif
#ifdef VT_OUTPUT_MOTION
    vt_before = true;
    Vertex before = Vertex(a_position, a_normal, a_uv, mesh_color(), vec4(0.0), model_matrix());
#ifdef VT_USER_VERTEX
    vertex(before);
#endif
    v_seen_before = u_seen_before * (model_matrix() * vec4(before.position, 1.0));
    vt_before = false;
#endif
    mat4 model = model_matrix();
    Vertex v = Vertex(a_position, a_normal, a_uv, mesh_color(), vec4(0.0), model);
#ifdef VT_USER_VERTEX
    vertex(v);
    v_custom = v.custom;
#endif
    v_position = (model * vec4(v.position, 1.0)).xyz;
    v_normal = turned_normal(mat3(model), v.normal);
    v_uv = v.uv;
#ifdef VT_ATLAS
    v_frame = table_row(u_frames, 2 * int(a_pose.x));
#endif
#ifdef VT_SECOND_UVS
    v_second_uv = a_uvs.zw;
#endif
#ifdef VT_TANGENTS
    v_tangent = vec4(mat3(model) * morphed(a_rest_tangent.xyz, 2), a_rest_tangent.w * sign(determinant(mat3(model))));
#endif
    v_color = v.color;
#ifdef VT_GLASS
    v_stretch = length(mat3(model) * unit_or_zero(v.normal));
#endif
#ifdef VT_TWO_PASS
    v_front_pass = gl_InstanceID & 1;  // each instance is drawn twice in a row
#endif
    vec4 position = vec4(v_position, 1.0);
    gl_Position = u_view_projection * position;
    if (u_depth_reversed) gl_Position.z = reversed_z(gl_Position);
#ifdef VT_OUTPUT_SWATCH
    gl_Position = vec4(a_uv * 2.0 - 1.0, 0.0, 1.0);
#endif
#ifdef VT_CLIP_PLANE
    gl_ClipDistance[0] = dot(u_clip_plane, position);
#endif
#ifdef VT_OUTPUT_MOTION
    v_seen_now = u_seen_now * position;
#endif
}
#else
uniform vec2 u_gloss;  // specular and shininess, or metallic and roughness
uniform int u_samples;
uniform float u_cutout_level;
vec3 to_near_corner;

#include "lights.glsl"
#include "fog.glsl"
#include "peel.glsl"
#include "tangents.glsl"
#ifdef VT_WITH_PBR
#include "microfacets.glsl"
#include "surroundings.glsl"
#endif

// How far a normal turns within one pixel: see `widened` in lighting.glsl.
float bend_of(vec3 normal) {
    vec3 across = dFdx(normal), down = dFdy(normal);
    return min(sqrt(0.4 * (dot(across, across) + dot(down, down))), 0.42);
}

#pragma material_features
#ifdef VT_WITH_PBR
#include "pbr.glsl"
#endif

#ifdef VT_OUTPUT_GBUFFER
#include "gbuffer.glsl"
layout(location = 0) out vec4 vt_out[4];
#elif defined(VT_OUTPUT_WEIGHTED)
layout(location = 0) out vec4 vt_out[2];
#elif defined(VT_OUTPUT_SWATCH)
layout(location = 0) out vec4 vt_out[3];
#elif defined(VT_OUTPUT_COLOR) && defined(VT_GLASS)
layout(location = 0, index = 0) out vec4 vt_added;
layout(location = 0, index = 1) out vec4 vt_kept;  // of what is in the picture already
#else
layout(location = 0) out vec4 vt_out[1];
#endif

#if defined(VT_OUTPUT_COLOR) || defined(VT_OUTPUT_WEIGHTED)
#if VT_SHADING != VT_UNLIT
#include "lighting.glsl"
#endif

vec4 shaded_color(Surface s, vec3 mesh_normal, float bend) {
#if VT_SHADING == VT_UNLIT
    vec4 color = vec4(s.color.rgb + s.emission, s.color.a);
#else
    vec4 color = vec4(lit_color(s, VT_SHADING, s.position + to_near_corner, mesh_normal, bend, u_receive_shadows), s.color.a);
#endif
#ifdef VT_FOG
    float clarity = fog_clarity((u_view * vec4(s.position, 1.0)).xyz);
#if defined(VT_ALPHA_ADD) || defined(VT_ALPHA_MULTIPLY)
    color.a *= clarity;
#elif defined(VT_ALPHA_PREMULTIPLIED)
    color.rgb = mix(u_fog_color * color.a, color.rgb, clarity);
#elif defined(VT_GLASS)  // what shows through has its fog already
    color.rgb = mix(u_fog_color * (1.0 - pbr_passing(s)), color.rgb, clarity);
#else
    color.rgb = mix(u_fog_color, color.rgb, clarity);
#endif
#endif
    return vec4(storable(color.rgb), color.a);
}
#endif

// The light that gets past a surface that blends.
vec3 passed_light(Surface s) {
#if defined(VT_GLASS)
    return mix(vec3(1.0), pbr_passing(s), s.color.a);
#else
#ifdef VT_ALPHA_PREMULTIPLIED
    vec3 dye = s.color.rgb + 1.0 - s.color.a;
#else
    vec3 dye = mix(vec3(1.0), s.color.rgb, s.color.a);
#endif
#ifndef VT_ALPHA_MULTIPLY
    dye *= 1.0 - s.color.a;
#endif
    return dye;
#endif
}

void write_outputs(Surface s, vec3 mesh_normal, float bend) {
#if defined(VT_OUTPUT_COLOR) && defined(VT_GLASS)
    vec3 color = shaded_color(s, mesh_normal, bend).rgb, passing = pbr_passing(s);
    vt_added.a = s.color.a * (1.0 - dot(passing, VT_LUMINANCE));
#ifdef VT_BACKDROP
    vec3 backdrop;
#pragma hook behind(backdrop, s)
    color += passing * backdrop;
    passing = vec3(0.0);
#endif
    vt_added.rgb = color * s.color.a;
    vt_kept = vec4(mix(vec3(1.0), passing, s.color.a), 1.0);
#elif defined(VT_OUTPUT_COLOR)
    vt_out[0] = for_blending(shaded_color(s, mesh_normal, bend));
#elif defined(VT_OUTPUT_WEIGHTED)
    vec4 color = shaded_color(s, mesh_normal, bend);
#ifndef VT_ALPHA_PREMULTIPLIED
    color.rgb *= color.a;
#endif
    float ahead = abs((u_view * vec4(s.position, 1.0)).z);
    float weight = clamp(2.0 / (1e-5 + pow(ahead / 5.0, 3.0)), 2e-3, 100.0);
    weight = min(weight, 4e3 / max(max(color.r, color.g), max(color.b, 1.0)));  // the sum is a half float
    vt_out[0] = vec4(color.rgb * weight, color.a);
    vt_out[1] = vec4(color.a * weight, 0.0, 0.0, 0.0);
#elif defined(VT_OUTPUT_GBUFFER)
#ifdef VT_BLENDED
    vec4 alphas = vec4(s.color.a);
#else
    vec4 alphas = vec4(s.occlusion, VT_SHADING, fold_normal(mesh_normal));
#endif
#if VT_SHADING == VT_UNLIT
    s.emission += max(s.color.rgb - 1.0, 0.0);  // the base colour is stored in bytes
#endif
    vt_out[0] = vec4(s.color.rgb, alphas.x);
    vt_out[1] = vec4(s.normal, alphas.y);
    vt_out[2] = vec4(stored_gloss(s, VT_SHADING), u_receive_shadows ? 1.0 + bend : -bend, alphas.z);
    vt_out[3] = vec4(s.emission, alphas.w);
#elif defined(VT_OUTPUT_NORMAL)
    vt_out[0] = vec4(s.normal, 1.0);
#elif defined(VT_OUTPUT_MOTION)
    vec2 moved = v_seen_now.xy / v_seen_now.z - v_seen_before.xy / max(v_seen_before.z, 1e-6);
    vt_out[0] = clamp(vec4(0.5 * moved, v_seen_before.w, v_seen_now.w), -6e4, 6e4);
#elif defined(VT_OUTPUT_TINT)
    vt_out[0] = vec4(passed_light(s), gl_FragCoord.z);
#elif defined(VT_OUTPUT_SWATCH)
    // What it scatters, gives off and stops, all over its UVs. A hole leaves zeros.
    s.to_eye = s.normal;
#ifndef VT_GLASS
    float glowing = s.color.a;
    vec3 scattered = s.color.rgb * s.color.a;
#else
    float glowing = 1.0;
    vec3 scattered = mix(reflectance_of(s).diffuse, s.color.rgb, s.metallic) * s.color.a;
#endif
    vec3 stopped = 1.0 - passed_light(s);
#if VT_SHADING == VT_UNLIT
    s.emission += s.color.rgb;
    scattered = vec3(0.0);
#endif
#if defined(VT_ALPHA_MULTIPLY)
    glowing = 0.0;
    scattered = vec3(0.0);
#elif defined(VT_ALPHA_ADD)
    stopped = scattered = vec3(0.0);
#endif
    vt_out = vec4[](vec4(storable(scattered), 1.0), vec4(storable(s.emission * glowing), 1.0), vec4(stopped, 1.0));
#endif
}

void main() {
    int samples = -1;
    float side = 1.0;
#ifdef VT_BACK_FACES
    if (!gl_FrontFacing) side = -1.0;
#endif
    vec3 mesh_normal = unit_or_zero(v_normal) * side;
    vec3 to_eye = direction_to_eye(v_position);
    // With MSAA, a pixel of which one sample shows is shaded at its centre, which may be through a wall and in
    // the sun. So where a pixel spans much depth, shadows are looked up at its corner that is nearest the eye.
    // A centroid input would not help where surfaces overlap, and llvmpipe 22.3 gets those wrong in perspective.
    mat2x3 steps = mat2x3(dFdx(v_position), dFdy(v_position));
    vec2 nearing = to_eye * steps;
    to_near_corner = steps * (sign(nearing) * smoothstep(0.1, 0.25, abs(nearing))) * (u_samples > 1 ? 0.5 : 0.0);
    vec2 screen_uv = (gl_FragCoord.xy - u_viewport.xy) / u_viewport.zw;
    vec4 uvs = vec4(v_uv, v_second_uv);
    Surface s = Surface(
        v_color * material_color(uvs), mesh_normal, vec3(0.0), u_gloss.x, u_gloss.y, u_gloss.x, u_gloss.y, 1.0,
        v_position, to_eye, v_uv, screen_uv, v_custom
    );
    vec2 far = vec2(0.0, -1.0);
#ifdef VT_FAR_CUTOUT
#ifdef VT_ALPHA_TO_COVERAGE
    int taps = u_samples;
#else
    int taps = 1;
#endif
    float untextured = u_color.a * v_color.a;
    far = far_cutout(u_texture, placed_uv(uvs, u_texture_uv), u_cutout_level, u_cutoff / max(untextured, 1e-6), taps);
    if (far.y >= 0.0) s.color.a = far.x * untextured;
#endif
#pragma hook apply(s, uvs, side)
#if defined(VT_USER_SURFACE) || defined(VT_USER_SHADE)
    load_properties();
#endif
#ifdef VT_USER_SURFACE
#ifdef VT_USER_FRAG_DEPTH
    gl_FragDepth = vt_flipped(gl_FragCoord.z);
    surface(s);
    gl_FragDepth = vt_flipped(gl_FragDepth);
#else
    surface(s);
#endif
    s.color = vec4(max(s.color.rgb, 0.0), clamp(s.color.a, 0.0, 1.0));
    s.normal = normalize(s.normal);
    s.metallic = clamp(s.metallic, 0.0, 1.0);
    s.roughness = clamp(s.roughness, 0.0, 1.0);
    s.occlusion = clamp(s.occlusion, 0.0, 1.0);
    s.position = v_position;
    s.to_eye = to_eye;
#endif
    float bend = bend_of(s.normal);

#if defined(VT_ALPHA_TO_COVERAGE)
    // Sharpened to one pixel around the cutoff, so the edge is smooth and the rest is solid or gone.
    float change = fwidth(s.color.a);
    float coverage = change > 1e-5 ? (s.color.a - u_cutoff) / change + 0.5 : step(u_cutoff, s.color.a);
    if (far.y >= 0.0) coverage = step(u_cutoff, s.color.a) * (far.y > 0.0 ? far.y : 1.0);
    int covered = int(clamp(coverage, 0.0, 1.0) * float(u_samples) + 0.5);
    samples = covered == u_samples ? -1 : (1 << covered) - 1;
    if (samples == 0) VT_DISCARD;
#elif defined(VT_CLIP)
    if (s.color.a < u_cutoff) VT_DISCARD;
#endif
#ifdef VT_DEFERRED_DISCARD
    if (vt_discarded) VT_DISCARD;
#endif
#ifndef VT_BLENDED
    s.color.a = 1.0;
#endif
#if (defined(VT_OUTPUT_PEEL) || defined(VT_OUTPUT_TINT)) && !defined(VT_ALPHA_PREMULTIPLIED)
    if (s.color.a == 0.0) VT_DISCARD;  // what cannot be seen must not use up a layer
#endif
#ifdef VT_TWO_PASS
    if (gl_FrontFacing != (v_front_pass == 1)) VT_DISCARD;
#endif
    float depth = clamp(gl_FragCoord.z, 0.0, 1.0);
#ifdef VT_PEEL
    samples &= samples_in_slab(depth);
    if (samples == 0) VT_DISCARD;
#endif
#ifdef VT_OUTPUT_PEEL
    gl_FragDepth = depth;  // the pixel's, not each sample's, since later passes can compare only that
#endif
#if defined(VT_ALPHA_TO_COVERAGE) || defined(VT_PEEL_SAMPLES)
    gl_SampleMask[0] = samples;
#endif
    write_outputs(s, mesh_normal, bend);
#if defined(VT_SHADE_IN_STEP) || defined(VT_DEFERRED_DISCARD)
    if (vt_discarded) discard;
#endif
}
#endif
