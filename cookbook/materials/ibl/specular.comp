#version 460
// The sky as a rough surface reflects it, seen head on.
#include "filter.glsl"
#include "spiral.glsl"

layout(push_constant) uniform Lobe {
    float roughness;
    uint samples;
};

vec3 filtered(vec3 normal) {
    vec3 tangent = normalize(cross(abs(normal.y) < 0.999 ? vec3(0, 1, 0) : vec3(1, 0, 0), normal));
    mat3 frame = mat3(tangent, cross(normal, tangent), normal);
    float alpha = roughness * roughness, side = textureSize(sky, 0).x;

    // A sun shows far out in the lobe's tail, where GGX's own spread would put almost no samples.
    // So each doubling of alpha² + slope² gets as many, up to the slope that reflects to the horizon.
    float growth = log(1.0 + 1.0 / (alpha * alpha)) / samples;
    vec4 sum = vec4(0.0);
    for (uint index = 0u; index < samples; index++) {
        float thinning = exp(growth * (index + 0.5));
        vec3 facet = spiral_facet(index, alpha * sqrt(thinning - 1.0));
        vec3 light = reflect(vec3(0.0, 0.0, -1.0), facet);

        // Each sample reads the mip whose texels are as wide as the gaps between samples. A sun then
        // reaches every texel that it should, and not just a few as bright specks.
        float gap = alpha * facet.z * facet.z * sqrt(6.0 * growth * thinning);
        vec3 color = textureLod(sky, frame * light, log2(gap * side) + 0.25).rgb;
        sum += light.z / thinning * vec4(color, 1.0);
    }
    return sum.rgb / sum.w;
}
