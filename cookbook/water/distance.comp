#version 460
// Turns reversed depth into distance along the camera's axis.

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Unproject { mat4 inverse_projection; };
#if MULTISAMPLED
layout(binding = 0) uniform sampler2DMS depth;
#else
layout(binding = 0) uniform sampler2D depth;
#endif
layout(binding = 1, r32f) uniform writeonly image2D distances;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(distances)))) return;
    float farthest = texelFetch(depth, at, 0).r;
#if MULTISAMPLED
    // At the outline of an object, the samples that water covers are the far ones.
    for (int i = 1; i < textureSamples(depth); i++) farthest = min(farthest, texelFetch(depth, at, i).r);
#endif
    vec4 point = inverse_projection * vec4(0.0, 0.0, farthest, 1.0);
    imageStore(distances, at, vec4(farthest > 0.0 ? -point.z / point.w : 1e9));
}
