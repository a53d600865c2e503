#version 460
// The tone-mapped picture for FXAA, with brightness as the eye sees it in alpha.
#include "develop.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 2, rgba16f) uniform writeonly image2D developed;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(developed);
    if (any(greaterThanEqual(at, size))) return;
    vec3 color = develop((vec2(at) + 0.5) / vec2(size));
    float luma = sqrt(dot(clamp(color, 0.0, 1.0), vec3(0.299, 0.587, 0.114)));
    imageStore(developed, at, vec4(color, luma));
}
