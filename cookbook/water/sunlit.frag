#version 460
#include "water.glsl"

layout(location = 0) out vec4 color;

void main() {
    WaterPoint w = water_point();
    vec3 halfway = normalize(w.view + normalize(vec3(0.7, 0.6, 0.3)));
    float spread = pow(w.roughness, 4.0);
    float glint = 0.01 / spread * exp(2.0 * (dot(w.normal, halfway) - 1.0) / spread);
    color = vec4(w.refracted + w.fresnel * w.reflected + w.body * w.albedo + w.gloss * glint, 1.0);
}
