// Fine detail for surface hooks, which fades out before it would shimmer.
#include "noise.glsl"

// From 1 while a pattern with features one unit apart is resolved, to 0 once it is not.
float resolved(vec3 at) {
    return ramp(1.0, 0.35, max(length(dFdx(at)), length(dFdy(at))));
}

float detail(vec3 at) {
    return noise(at) * resolved(at);
}

// The share of this pixel in which `value` is above 0.
float above(float value) {
    return clamp(0.5 + value / max(fwidth(value), 1e-6), 0.0, 1.0);
}

// The share of this pixel in which `offset` is within `reach` of 0.
float stripe(float offset, float reach, float pixel) {
    return (clamp(offset + 0.5 * pixel, -reach, reach) - clamp(offset - 0.5 * pixel, -reach, reach)) / pixel;
}

// Tilts the normal as if the surface were raised by `height`.
void emboss(inout Surface s, float height) {
    vec3 across = cross(dFdy(s.position), s.normal), down = cross(s.normal, dFdx(s.position));
    float area = dot(dFdx(s.position), across);
    vec3 slope = (dFdx(height) * across + dFdy(height) * down) * sign(area) / max(abs(area), 1e-12);
    s.normal = normalize(s.normal - slope / max(1.0, length(slope)));
}

// The share of its surroundings that a surface mirrors.
vec3 reflectance(Surface s) {
    vec3 f0 = surface_f0(s);
    float away = clamp(1.0 - dot(s.normal, s.view), 0.0, 1.0);
    return mix(f0, max(vec3(square(1.0 - s.roughness)), f0), square(square(away)) * away);
}
