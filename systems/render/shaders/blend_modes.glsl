// A surface shader for the blend modes of paint programs. The formulas are those of the W3C's "Compositing and
// Blending". Editors apply them to sRGB numbers, so this does too, with a copy of the picture behind.
uniform sampler2D u_backdrop;
uniform int mode;  // its place in BLEND_MODES, in graphics/atlas.py

vec3 to_srgb(vec3 light) {
    vec3 c = clamp(light, 0.0, 1.0);
    return mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

vec3 to_light(vec3 srgb) {
    vec3 c = clamp(srgb, 0.0, 1.0);
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

vec3 hard_light(vec3 under, vec3 over) {
    return mix(1.0 - 2.0 * (1.0 - under) * (1.0 - over), 2.0 * under * over, lessThanEqual(over, vec3(0.5)));
}

vec3 soft_light(vec3 under, vec3 over) {
    vec3 lighter = mix(sqrt(under), ((16.0 * under - 12.0) * under + 4.0) * under, lessThanEqual(under, vec3(0.25)));
    return under + (2.0 * over - 1.0) * mix(lighter - under, under * (1.0 - under), lessThanEqual(over, vec3(0.5)));
}

vec3 blended(vec3 under, vec3 over) {
    switch (mode) {
    case 1:  // multiply
        return under * over;
    case 2:  // screen
        return under + over - under * over;
    case 3:  // overlay
        return hard_light(over, under);
    case 4:  // darken
        return min(under, over);
    case 5:  // lighten
        return max(under, over);
    case 6:  // color_dodge
        return min(under / max(1.0 - over, 1e-3), 1.0);
    case 7:  // color_burn
        return 1.0 - min((1.0 - under) / max(over, 1e-3), 1.0);
    case 8:  // hard_light
        return hard_light(under, over);
    case 9:  // soft_light
        return soft_light(under, over);
    case 10:  // difference
        return abs(under - over);
    case 11:  // exclusion
        return under + over - 2.0 * under * over;
    default:  // plus
        return under + over;
    }
}

void surface(inout Surface s) {
#ifdef VT_BACKDROP
    vec3 behind = clamp(textureLod(u_backdrop, s.screen_uv, 0.0).rgb, 0.0, 1.0), under = to_srgb(behind);
    vec3 wanted = to_light(mix(under, blended(under, to_srgb(s.color.rgb)), s.color.a));
    // This is the colour that the material's own blending turns into that. Modes that only lighten or only
    // darken give a difference or a ratio, so that pictures which share one copy still add up where they overlap.
#if defined(VT_ALPHA_ADD)
    s.color = vec4(wanted - behind, 1.0);
#elif defined(VT_ALPHA_MULTIPLY)
    s.color = vec4(mix(wanted / max(behind, 1e-6), vec3(1.0), lessThan(behind, vec3(1e-6))), 1.0);
#else
    vec3 needed = max(1.0 - (wanted + 1e-6) / (behind + 1e-6), (wanted - behind) / max(1.0 - behind, 1e-6));
    s.color.a = max(max(s.color.a, needed.r), max(needed.g, needed.b));  // so that the colour is from 0 to 1
    s.color.rgb = behind + (wanted - behind) / max(s.color.a, 1e-3);
#endif
#endif
}
