// A surface shader for the blend modes of paint programs. The formulas are those of the W3C's "Compositing and
// Blending". Editors apply them to sRGB numbers, so this does too, with a copy of the picture behind.
uniform sampler2D u_backdrop;

vec3 to_srgb(vec3 light) {
    vec3 c = clamp(light, 0.0, 1.0);
    return mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

vec3 hard_light(vec3 under, vec3 over) {
    return mix(1.0 - 2.0 * (1.0 - under) * (1.0 - over), 2.0 * under * over, lessThanEqual(over, vec3(0.5)));
}

vec3 blended(vec3 under, vec3 over) {
#if defined(MODE_MULTIPLY)
    return under * over;
#elif defined(MODE_SCREEN)
    return under + over - under * over;
#elif defined(MODE_OVERLAY)
    return hard_light(over, under);
#elif defined(MODE_DARKEN)
    return min(under, over);
#elif defined(MODE_LIGHTEN)
    return max(under, over);
#elif defined(MODE_COLOR_DODGE)
    return min(under / max(1.0 - over, 1e-3), 1.0);
#elif defined(MODE_COLOR_BURN)
    return 1.0 - min((1.0 - under) / max(over, 1e-3), 1.0);
#elif defined(MODE_HARD_LIGHT)
    return hard_light(under, over);
#elif defined(MODE_SOFT_LIGHT)
    vec3 lighter = mix(sqrt(under), ((16.0 * under - 12.0) * under + 4.0) * under, lessThanEqual(under, vec3(0.25)));
    return under + (2.0 * over - 1.0) * mix(lighter - under, under * (1.0 - under), lessThanEqual(over, vec3(0.5)));
#elif defined(MODE_DIFFERENCE)
    return abs(under - over);
#elif defined(MODE_EXCLUSION)
    return under + over - 2.0 * under * over;
#else
    return under + over;
#endif
}

void surface(inout Surface s) {
#ifdef VT_BACKDROP
    vec3 behind = clamp(textureLod(u_backdrop, s.screen_uv, 0.0).rgb, 0.0, 1.0), under = to_srgb(behind);
    vec3 wanted = decode_srgb(vec4(mix(under, blended(under, to_srgb(s.color.rgb)), s.color.a), 1.0)).rgb;
    // This is the colour that the material's own blending turns into that. Modes that only lighten or only
    // darken give a difference or a ratio, so that pictures which share one copy still add up where they overlap.
#if defined(VT_ALPHA_ADD)
    s.color = vec4(wanted - behind, 1.0);
#elif defined(VT_ALPHA_MULTIPLY)
    s.color = vec4(mix(wanted / max(behind, 1e-6), vec3(1.0), lessThan(behind, vec3(1e-6))), 1.0);
#else
    s.color.rgb = behind + (wanted - behind) / max(s.color.a, 1e-3);
#endif
#endif
}
