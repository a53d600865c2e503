#version 460
// Mixes the next smaller level, enlarged through a tent filter, into this one.
#include "common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 2, rgba16f) uniform image2D level;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(level);
    if (any(greaterThanEqual(at, size))) return;
    vec4 box = (vec4(at, at) + 0.5 + vec4(-1.0, -1.0, 1.0, 1.0)) / vec4(size, size);
    vec4 wider = textureLod(source, box.xy, 0.0) + textureLod(source, box.zy, 0.0)
        + textureLod(source, box.xw, 0.0) + textureLod(source, box.zw, 0.0);
    imageStore(level, at, mix(imageLoad(level, at), 0.25 * wider, spread));
}
