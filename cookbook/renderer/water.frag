#version 460
#include "renderer.glsl"

#ifdef STAGE_PICK

layout(push_constant) uniform Push { uint entity; };
layout(location = 0) in vec3 position;

void main() {
    write_surface(surface_at(position, vec3(0.0, 1.0, 0.0), towards_eye(position)), entity);
}

#else

#include "../water/water.glsl"

void main() {
    WaterPoint w = water_point();
    const vec3 UP = vec3(0.0, 1.0, 0.0);

    // What the water scatters is lit like matt ground, whichever way it is seen.
    Surface s = surface_at(w.position, UP, UP);
    s.base_color.rgb = w.albedo;
    s.roughness = 1.0;
    vec3 body = finish(light_surface(s), w.position);

    // Highlights alone: the mirror already has the sky. Water reflects half as much as the model's 4%.
    s.normal = w.normal;
    s.view = w.view;
    s.base_color.rgb = vec3(0.0);
    s.roughness = w.roughness;
    s.occlusion = 0.0;
    vec3 glints = 0.5 * w.gloss * view.exposure * light_surface(s);

#ifdef FOG
    float hidden = fog_amount(w.position);
    glints *= 1.0 - hidden;
    // Objects in the mirror have their fog. Its sky may have none, and must go when all else does.
    w.reflected = mix(w.reflected, develop(view.exposure * fog.color), hidden * hidden * hidden);
#endif
    color = vec4(w.refracted + w.fresnel * w.reflected + w.body * body + develop(min(glints, 60.0)), 1.0);
}

#endif
