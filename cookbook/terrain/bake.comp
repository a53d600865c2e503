#version 460
// Works out, for each sample, what `terrain_baked` holds.
#include "noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Bake { vec3 scale; };
layout(binding = 0) uniform sampler2D heights;
layout(binding = 1, rgba8) uniform writeonly image2D baked;

vec3 point(ivec2 at) {
    at = clamp(at, ivec2(0), imageSize(baked) - 1);
    return vec3(at.x, texelFetch(heights, at, 0).r, at.y) * scale;
}

// The sine of the angle up to the horizon in one direction.
float horizon(ivec2 at, vec3 here, ivec2 direction) {
    float highest = -1.0;
    int farthest = max(max(imageSize(baked).x, imageSize(baked).y) / 24, 8);
    for (int i = 0; i < 4; i++) {
        vec3 to = point(at + direction * max(farthest >> 2 * i, 1)) - here;
        highest = max(highest, to.y / max(length(to), 1e-20));
    }
    return highest;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(baked)))) return;
    vec3 along_x = point(at + ivec2(1, 0)) - point(at - ivec2(1, 0));
    vec3 along_z = point(at + ivec2(0, 1)) - point(at - ivec2(0, 1));
    vec3 normal = normalize(cross(along_z, along_x)), here = point(at);

    // Opposite horizons cancel on an even slope, so only hollows darken.
    const ivec2 LINES[] = ivec2[](ivec2(1, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, -1));
    float hidden = 0.0;
    for (int i = 0; i < 4; i++) hidden += max(horizon(at, here, LINES[i]) + horizon(at, here, -LINES[i]), 0.0);

    float broad = 0.5 + 0.6 * octaves(here.xz / 65536.0, vec2(512.0), 3, 0.7, 40u);
    imageStore(baked, at, vec4((normal.xz + 1.0) * 127.0 / 255.0, 1.0 - hidden / 6.0, broad));
}
