#version 460
// The sky as a rough surface reflects it, seen head on.
#include "filter.glsl"
#include "ggx.glsl"

layout(push_constant) uniform Lobe {
    float roughness;
    uint samples;
};

vec3 filtered(vec3 normal) {
    vec3 tangent = normalize(cross(abs(normal.y) < 0.999 ? vec3(0, 1, 0) : vec3(1, 0, 0), normal));
    mat3 frame = mat3(tangent, cross(normal, tangent), normal);
    float alpha = roughness * roughness, side = textureSize(sky, 0).x;
    vec4 sum = vec4(0.0);
    for (uint index = 0u; index < samples; index++) {
        vec3 facet = ggx_normal(index, samples, alpha);
        vec3 light = reflect(vec3(0.0, 0.0, -1.0), facet);
        if (light.z <= 0.0) break;

        // Each sample reads the mip whose texels are as wide as the gaps between samples, and a
        // little more. A sun then reaches every texel that it should, not a few as bright specks.
        float spread = mix(1.0, alpha * alpha, facet.z * facet.z) / alpha;
        float mip = log2(spread * side * sqrt(6.0 / samples)) + 0.25;
        sum += light.z * vec4(textureLod(sky, frame * light, mip).rgb, 1.0);
    }
    return sum.rgb / sum.w;
}
