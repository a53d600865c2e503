// What the shaders of the effects share.
#include "post.glsl"

layout(push_constant) uniform Parameters {
    float exposure;
    uint curve;
    float intensity;
    float spread;
    float threshold;
};
layout(binding = 0) uniform sampler2D source;

// The scene after exposure, and always finite: one NaN would spread over the picture in a blur.
vec3 exposed(vec2 uv) {
    vec3 color = textureLod(source, uv, 0.0).rgb * exposure;
    return mix(clamp(color, 0.0, 65000.0), vec3(0.0), isnan(color));
}

// The part of a colour that blooms. The ceiling keeps one glinting pixel from flashing.
vec3 bright(vec3 color) {
    const float CEILING = 1000.0;
    float peak = max(color.r, max(color.g, color.b));
    return color * (clamp(peak - threshold, 0.0, CEILING) / max(peak, 1e-6));
}
