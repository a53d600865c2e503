#version 460
// What a GGX surface reflects of an even sky, as f0 * x + y. Across is the square root of the
// cosine of the view angle, which gives grazing angles more texels, and down is roughness.
#include "spiral.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform writeonly image2D response;

const uint SAMPLES = 1024u;

void main() {
    vec2 at = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(response));
    float alpha = at.y * at.y, facing = at.x * at.x;
    vec3 view = vec3(sqrt(1.0 - facing * facing), 0.0, facing);
    vec2 sum = vec2(0.0);
    for (uint index = 0u; index < SAMPLES; index++) {
        // Spread as GGX spreads them.
        vec3 facet = spiral_facet(index, alpha * sqrt((index + 0.5) / (SAMPLES - index - 0.5)));
        vec2 cosines = vec2(facing, reflect(-view, facet).z);
        if (cosines.y <= 0.0) continue;
        // Height-correlated Smith shadowing, over the density of the sample.
        vec2 roots = sqrt(mix(cosines * cosines, vec2(1.0), alpha * alpha));
        float grazing = dot(view, facet);
        float weight = 2.0 * cosines.y * grazing / (dot(cosines.yx, roots) * facet.z);
        float fresnel = pow(max(1.0 - grazing, 0.0), 5.0);
        sum += weight * vec2(1.0 - fresnel, fresnel);
    }
    // Sampling error must not let a surface give back more than it gets.
    imageStore(response, ivec2(gl_GlobalInvocationID.xy), vec4(sum / max(sum.x + sum.y, SAMPLES), 0.0, 0.0));
}
