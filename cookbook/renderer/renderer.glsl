// Finishes a fragment of a `StagePipeline`, as its stage asks: lit, for a shadow map, or for picking.
#ifndef RENDERER_GLSL
#define RENDERER_GLSL

#include "../materials/surface.glsl"
#include "view.glsl"

#if defined(STAGE_SHADOW)

void write_surface(Surface s, uint entity) {}

#elif defined(STAGE_PICK)

layout(location = 0) out uvec4 picked;

void write_surface(Surface s, uint entity) {
    picked = uvec4(floatBitsToUint(s.position), entity + 1u);
}

#else

#include "../post/post.glsl"

layout(location = 0) out vec4 color;

vec3 light_surface(Surface s) {
    vec3 radiance = s.emissive + view.ambient * surface_albedo(s) * s.occlusion;
    radiance += view.sun_illuminance * surface_light(s, view.to_sun);
    return radiance;
}

// `entity` is what picking finds here: an entity's index, or ~0 for none.
void write_surface(Surface s, uint entity) {
#ifdef UNLIT
    color = s.base_color;
#else
    color = vec4(tone_map(view.exposure * light_surface(s), TONE_MAP), s.base_color.a);
#endif
}

#endif
#endif
