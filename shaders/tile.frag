// Turns a buffer's numbers into colours, and lays a map over them.
// The renderer defines SIGNED, MAP and VALUE_MAP, because software OpenGL pays even for branches that are not taken.
uniform sampler2D values;
uniform vec2 valuesScale;  // From texels to texture coordinates.
uniform vec4 texelLimits;  // The first and last texel centres that hold data.
uniform mat4 swizzle;      // From stored channels to red, green, blue and alpha.
uniform float opaque;      // Added to alpha.
uniform vec2 range;        // The low end, and the reciprocal of the length.
uniform vec4 imageBox;     // The image itself, in texels. Outside it is the apron.
uniform vec3 background;
uniform vec3 diverging[5];
in vec2 texel;
out vec4 colour;

#if MAP
uniform isampler2D writers;
uniform ivec3 blockSize;
uniform int gridWidth;
uniform int mapKind;        // As MapKind in tile_renderer.hpp.
uniform float zoom;         // Screen pixels to a texel.
uniform vec2 borderAlphas;  // Of block and warp borders.
uniform vec3 categories[8];
uniform vec3 sequential[5];
#endif
#if VALUE_MAP
uniform sampler2D mapValues;
uniform vec2 mapRange;
#endif

vec3 ramp(vec3 stops[5], float t) {
    vec4 share = clamp(4 * t - vec4(0, 1, 2, 3), 0, 1);
    return mix(mix(mix(mix(stops[0], stops[1], share.x), stops[2], share.y), stops[3], share.z), stops[4], share.w);
}

// Stripes, so that a mark is never taken for a colour of the picture.
vec3 striped(vec3 a, vec3 b) { return fract((gl_FragCoord.x + gl_FragCoord.y) / 10) < 0.6 ? a : b; }

#if MAP
int writerAt(vec2 position) { return texelFetch(writers, ivec2(clamp(position, texelLimits.xy, texelLimits.zw)), 0).r; }

// Block, and thread within it.
ivec2 split(int number) {
    int threads = blockSize.x * blockSize.y * blockSize.z;
    int block = number / threads;
    return ivec2(block, number - block * threads);
}

vec3 mapColour(ivec2 id) {
#if VALUE_MAP
    float value = texelFetch(mapValues, ivec2(texel), 0).r;
    if (isnan(value)) return striped(vec3(0.45), vec3(0.35));  // Not simulated yet.
    if (mapKind == 7) return value < 1.5 ? categories[4] : categories[5];
    return ramp(sequential, (value - mapRange.x) * mapRange.y);
#else
    int row = id.x / gridWidth;
    int threadRow = id.y / blockSize.x;
    if (mapKind <= 2) return categories[(mapKind == 1 ? id.x - row * gridWidth + 3 * row : id.y >> 5) & 7];
    vec2 fraction = mapKind == 3   ? vec2(id.y & 31, 32)
                    : mapKind == 4 ? vec2(id.y - threadRow * blockSize.x, blockSize.x)
                    : mapKind == 5 ? vec2(threadRow % blockSize.y, blockSize.y)
                                   : vec2(id.y, blockSize.x * blockSize.y * blockSize.z);
    return ramp(sequential, fraction.x / max(1, fraction.y - 1));
#endif
}

vec3 withMap(vec3 picture) {
    int number = writerAt(texel);
    if (number < 0) return striped(vec3(1, 0, 0.8), vec3(0));
    ivec2 id = split(number);
    vec3 mapped = mapColour(id) * (0.4 + 0.75 * dot(picture, vec3(0.3, 0.55, 0.15)));
    // Until pixels are large, the picture shows through a patchwork, which would otherwise drown it.
    if (mapKind <= 2) mapped = mix(mapped, picture, max(0, 0.4 - borderAlphas.y));
    // A border lies where the writer a screen pixel away belongs to another block or warp.
    float edge = 0;
    for (int axis = 0; axis < 2; ++axis) {
        vec2 along = vec2(axis == 0, axis == 1) * (zoom > 12 ? 2 : 1) / zoom;
        ivec2 other = split(max(0, writerAt(texel - along)));
        edge = max(edge, other.x != id.x ? borderAlphas.x : other.y >> 5 != id.y >> 5 ? borderAlphas.y : 0);
    }
    return mix(mapped, vec3(0), edge);
}
#endif

void main() {
    vec4 stored = texture(values, clamp(texel, texelLimits.xy, texelLimits.zw) * valuesScale);
    vec4 value = swizzle * stored;
#if SIGNED
    // The channel that is furthest from zero speaks for the pixel; a mean could cancel.
    float high = max(value.r, max(value.g, value.b));
    float low = min(value.r, min(value.g, value.b));
    vec3 picture = ramp(diverging, ((high > -low ? high : low) - range.x) * range.y);
#else
    vec3 picture = clamp((value.rgb - range.x) * range.y, 0, 1);
    vec2 square = floor(gl_FragCoord.xy / 8);
    picture = mix(vec3(0.4 + 0.4 * fract((square.x + square.y) / 2)), picture, clamp(value.a + opaque, 0, 1));
#endif
    if (any(isinf(stored))) picture = striped(vec3(0, 1, 1), vec3(0, 0.4, 0.4));
    if (any(isnan(stored))) picture = striped(vec3(1, 0, 1), vec3(0.4, 0, 0.4));
#if MAP
    picture = withMap(picture);
#endif
    bool outside = any(lessThan(texel, imageBox.xy)) || any(greaterThan(texel, imageBox.zw));
    colour = vec4(mix(picture, background, outside ? 0.3 : 0.0), 1);
}
