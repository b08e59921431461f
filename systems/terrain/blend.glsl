// A mesh's UVs run from 0 to 1 across the whole terrain.
uniform sampler2D ground_0, ground_1, ground_2, ground_3, ground_weights;
uniform vec2 ground_repeats;

void surface(inout Surface s) {
    vec2 uv = s.uv * ground_repeats;
#if defined(GROUND_1)
    s.color.rgb *= texture(ground_0, uv).rgb;
#else
    // The first and the last weights lie on the rim, as the heights do.
    vec2 size = vec2(textureSize(ground_weights, 0));
    vec4 weights = textureLod(ground_weights, (clamp(s.uv, 0.0, 1.0) * (size - 1.0) + 0.5) / size, 0.0);
    weights.x += 1e-4;
    vec3 color = weights.x * texture(ground_0, uv).rgb + weights.y * texture(ground_1, uv).rgb;
#if !defined(GROUND_2)
    color += weights.z * texture(ground_2, uv).rgb;
#endif
#if defined(GROUND_4)
    color += weights.w * texture(ground_3, uv).rgb;
#endif
    s.color.rgb *= color / dot(weights, vec4(1.0));
#endif
}
