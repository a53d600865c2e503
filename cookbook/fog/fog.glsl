// Fog over linear radiance, to be applied before exposure and tone mapping.
#ifndef FOG_GLSL
#define FOG_GLSL

#ifndef FOG_SET
#define FOG_SET 2
#endif

layout(set = FOG_SET, binding = 8) uniform FogBlock {
    vec3 color;
    float density;
    vec3 eye;
    float start;
    vec3 parallel; // The way that an orthographic camera looks, or zero.
    float height_density;
    float height;
    float thinning;
    float horizon;
} fog;

// --8<-- [start:amount]
// The density of the layer at a height. The bound keeps it finite far below.
float fog_layer(float y) {
    return fog.height_density * exp(min((fog.height - y) * fog.thinning, 40.0));
}

// The share of a surface that fog hides, from 0 to 1. `position` is in the world.
float fog_amount(vec3 position) {
    vec3 ray = position - fog.eye;
    if (fog.parallel != vec3(0.0)) ray = fog.parallel * max(dot(ray, fog.parallel), 0.0);
    float whole = length(ray), foggy = whole - fog.start;
    if (foggy <= 0.0) return 0.0;

    float density = fog.density;
    if (fog.height_density > 0.0) {
        // The mean of an exponential along the ray, taken from its lower end so as not to overflow.
        float rise = ray.y * foggy / whole;
        float span = abs(rise) * fog.thinning;
        float mean = span > 0.01 ? (1.0 - exp(-span)) / span : 1.0 - 0.5 * span;
        density += fog_layer(position.y - max(rise, 0.0)) * mean;
    }
    return 1.0 - exp(-density * foggy);
}
// --8<-- [end:amount]

// The share of the sky that fog hides. `direction` has length 1.
float fog_sky_amount(vec3 direction) {
    float clear = fog.density > 0.0 ? smoothstep(0.0, fog.horizon, direction.y) : 1.0;
    if (fog.height_density > 0.0) {
        // A ray that does not rise never leaves the layer.
        float steepness = direction.y * fog.thinning;
        if (steepness <= 0.0) return 1.0;
        clear *= exp(-fog_layer(fog.eye.y + direction.y * fog.start) / steepness);
    }
    return 1.0 - clear;
}

vec3 fog_surface(vec3 color, vec3 position) {
    return mix(color, fog.color, fog_amount(position));
}

vec3 fog_sky(vec3 color, vec3 direction) {
    return mix(color, fog.color, fog_sky_amount(direction));
}

#endif
