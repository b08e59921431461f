// Exposure, colour grading and vignette.
uniform vec3 gain = vec3(1.0);
uniform float saturation = 1.0;
uniform float contrast = 1.0;
uniform float vignette = 0.0;
const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

vec4 effect(vec2 uv) {
    vec4 texel = texture(source, uv);
    vec3 color = texel.rgb * gain;
    color = max(mix(vec3(dot(color, LUMINANCE)), color, saturation), 0.0);
    color = 0.18 * pow(color / 0.18, vec3(contrast));
    color *= 1.0 - vignette * smoothstep(0.3, 1.0, distance(uv, vec2(0.5)) * sqrt(2.0));
    return vec4(min(color, 6e4), texel.a);
}
