// Finishes a fragment of a `StagePipeline`, as its stage asks: lit, for a shadow map, or for picking.
// Define UNLIT or BLINN_PHONG before including it for those models.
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
#if defined(SUN_SHADOWS) || defined(SPOT_SHADOWS)
#include "../shadows/shadows.glsl"
#endif
#ifdef LIGHTS
#include "../lights/lights.glsl"
#endif
#ifdef SKY
#include "../materials/ibl/ibl.glsl"
#endif
#ifdef FOG
#include "../fog/fog.glsl"
#endif

layout(location = 0) out vec4 color;

// The share of the sun that reaches a point, whose geometry faces along `normal`.
float sun_share(vec3 position, vec3 normal) {
#ifdef SUN_SHADOWS
    return shadows_sun(position, normal);
#else
    return 1.0;
#endif
}

// The radiance that a surface sends to the eye.
vec3 light_surface(Surface s) {
#ifdef SKY
    vec3 ambient = ibl_light(s.normal, s.view, surface_diffuse(s), surface_f0(s), surface_roughness(s));
#else
    vec3 ambient = view.ambient * surface_albedo(s);
#endif
    vec3 radiance = s.emissive + ambient * s.occlusion;
#ifdef SUN
    if (dot(s.normal, view.to_sun) > 0.0) {
        radiance += view.sun_illuminance * surface_light(s, view.to_sun) * sun_share(s.position, s.facing);
    }
#endif
#ifdef LIGHTS
    LightCursor cursor = lights_at(s.position);
    LightSample light;
    while (lights_next(cursor, light)) {
#ifdef SPOT_SHADOWS
        light.radiance *= shadows_spot(light.shadow, s.position, s.facing);
#endif
        radiance += light.radiance * surface_light(s, light.direction);
    }
#endif
    return radiance;
}

// What to write for exposed radiance: the tone curve is applied here unless a post effect is on.
vec3 develop(vec3 exposed) {
    // A half float ends at 65,504.
    return tone_map(min(exposed, 6e4), TONE_MAP);
}

// What to write for the radiance that leaves a point: fogged, exposed and developed.
vec3 finish(vec3 radiance, vec3 position) {
#ifdef FOG
    radiance = fog_surface(radiance, position);
#endif
    return develop(view.exposure * radiance);
}

// `entity` is what picking finds here: an entity's index, or ~0 for none.
void write_surface(Surface s, uint entity) {
#ifdef UNLIT
    color = s.base_color;
#ifdef FOG
    color.rgb = mix(color.rgb, develop(view.exposure * fog.color), fog_amount(s.position));
#endif
#else
    color = vec4(finish(light_surface(s), s.position), s.base_color.a);
#endif
}

#endif
#endif
