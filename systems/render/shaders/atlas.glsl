// Reads one frame of an atlas, at any size, with no colour from the frames around it.
//
// A mipmap's texels straddle the edges of frames, so the usual lookup mixes neighbours into a small sprite.
// This reads only texels that were made from the frame alone. So that skipping the others loses little, it
// reads a finer level, with 1.25 to 2.5 texels across a pixel, and averages four lookups to cover the pixel.
// With more texels than that, the lookups would skip some, and fine detail would sparkle.
#ifdef FRAGMENT
// `frame` is a corner and a size in UVs. Every texel that it touches must belong to the frame.
vec4 atlas_color(sampler2D atlas, vec4 frame, vec2 uv) {
#ifdef VT_ATLAS_NEAREST
    // Pixel art has no mipmaps, but the UVs of a very thin triangle can stray past its corners.
    return textureLod(atlas, clamp(uv, frame.xy, frame.xy + frame.zw), 0.0);
#else
    ivec2 whole = textureSize(atlas, 0);
    vec2 size = vec2(whole);
    vec2 low = floor(frame.xy * size + 0.005), high = ceil((frame.xy + frame.zw) * size - 0.005);
    vec2 across = dFdx(uv) * size, down = dFdy(uv) * size;
    vec2 footprint = sqrt(across * across + down * down);  // of a pixel, in texels

    // The frame stays five texels wide, which leaves at least one between the margins below.
    float scale = min(max(footprint.x, footprint.y) / 1.25, min(high.x - low.x, high.y - low.y) / 5.0);
    int level = int(log2(max(scale, 1.0)));
    ivec2 texels = max(whole >> level, 1);
    vec2 to_level = vec2(texels) / size;
    // Where a side does not halve evenly, a driver's filter may reach one texel further, unless the texture ends.
    vec2 uneven = vec2(notEqual(texels << level, whole));
    vec2 first = ceil(low * to_level - 0.001) + 0.5 + uneven * sign(low);
    vec2 last = floor(high * to_level + 0.001) - 0.5 - uneven * sign(size - high);

    // The part of the frame under this pixel. It closes to a point as the sprite reaches its full size.
    vec2 reach = 0.5 * footprint * clamp(footprint - 1.0, 0.0, 1.0);
    vec2 from = clamp(uv * size - reach, low, high), to = clamp(uv * size + reach, low, high);
    vec2 a = clamp(mix(from, to, 0.25) * to_level, first, last) / vec2(texels);
    vec2 b = clamp(mix(from, to, 0.75) * to_level, first, last) / vec2(texels);
    float lod = float(level);
    vec4 color = textureLod(atlas, a, lod);
    if (a == b) return color;
    color += textureLod(atlas, b, lod) + textureLod(atlas, vec2(a.x, b.y), lod) + textureLod(atlas, vec2(b.x, a.y), lod);
    return color / 4.0;
#endif
}
#endif
