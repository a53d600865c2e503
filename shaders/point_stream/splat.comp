#version 460
#include "view.glsl"
layout(local_size_x = 128) in;

struct Star {
    vec3 position;
    uint color;
};

layout(binding = 0) readonly buffer Stars { Star stars[]; };
layout(binding = 1) buffer Film { uint film[]; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= stars.length()) return;
    Star star = stars[index];

    vec4 clip = view.camera * vec4(star.position, 1.0);
    if (clip.z < 0.0 || any(greaterThanEqual(abs(clip.xy), clip.ww))) return;
    uvec2 pixel = min(uvec2((0.5 * clip.xy / clip.w + 0.5) * view.size), view.size - 1);

    // The cap keeps sums from overflowing. The dither keeps faint stars from rounding to nothing.
    vec4 color = unpackUnorm4x8(star.color);
    float light = min(color.a * view.gain * WHITE / (clip.w * clip.w), 8.0 * WHITE);
    uvec3 amount = uvec3(color.rgb * light + (index * 2654435769u >> 8) / 16777216.0);
    for (int channel = 0; channel < 3; channel++) {
        atomicAdd(film[film_index(pixel) + channel], amount[channel]);
    }
}
