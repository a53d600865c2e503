#version 460
#include <fog.glsl>
#include <ibl.glsl>
#include <lights.glsl>
#include <shadows.glsl>
#include "camera.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 outward;
layout(location = 2) flat in vec3 base;
layout(location = 3) flat in vec3 finish;
layout(location = 0) out vec4 result;

// A short form of the GGX highlight, times pi.
float highlight(vec3 normal, vec3 view, vec3 to_light, float alpha) {
    vec3 halfway = normalize(view + to_light);
    float facing = dot(normal, halfway), grazing = dot(view, halfway);
    float spread = alpha / mix(1.0, alpha * alpha, facing * facing);
    return 0.25 * spread * spread / max(grazing * grazing, 0.1);
}

void main() {
    vec3 normal = normalize(outward), view = normalize(eye - position);
    float roughness = finish.x, metallic = finish.y;
    vec3 diffuse = base * (1.0 - metallic), f0 = mix(vec3(0.04), base, metallic);

    // --8<-- [start:shade]
    vec3 color = ibl_light(normal, view, diffuse, f0, roughness) + base * finish.z * night;
    LightCursor cursor = lights_at(position);
    LightSample light;
    while (lights_next(cursor, light)) {
        float share = dot(normal, light.direction);
        if (share <= 0.0) continue;
        share *= light.directional
            ? shadows_sun(position, normal)
            : shadows_spot(light.shadow, position, normal);
        float shine = highlight(normal, view, light.direction, max(roughness * roughness, 0.02));
        color += (diffuse + f0 * shine) / radians(180.0) * light.radiance * share;
    }
    result = vec4(fog_surface(color, position), 1.0);
    // --8<-- [end:shade]
}
