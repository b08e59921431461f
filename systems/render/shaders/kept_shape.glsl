// The colour of the material that an override stands in for, whose holes it keeps.
uniform sampler2D u_kept_texture;
uniform vec4 u_kept_texture_uv[3];
uniform vec4 u_kept_color;
uniform float u_kept_cutoff;
uniform float u_kept_level;

vec4 kept_color() {
    vec2 uv = placed_uv(vec4(v_uv, v_second_uv), u_kept_texture_uv);
    vec4 texel = texture(u_kept_texture, uv);
    vec2 far = far_cutout(u_kept_texture, uv, u_kept_level, 0.0, 1);
    return v_color * u_kept_color * vec4(texel.rgb, far.y >= 0.0 ? far.x : texel.a);
}
