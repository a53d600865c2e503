// Sunlight scattered once by the air round a planet of radius 1 at the origin.
#include "../showcases/detail.glsl"

// The air thins by a factor of e with each SCALE_HEIGHT, which is four times the Earth's.
const float SCALE_HEIGHT = 0.0055, AIR_TOP = 1.045;
// The optical depth of all the air straight overhead.
const vec3 AIR_DEPTH = vec3(0.028, 0.068, 0.17);
// As a share of the sun. It keeps the night side's edge from vanishing.
const vec3 MOONLIGHT = vec3(0.008, 0.016, 0.035);

// What is left of the sun at a point, by Schüler's approximation of the Chapman function.
vec3 sun_through_air(vec3 at) {
    float radius = max(length(at), 1.0), rise = dot(normalize(at), view.to_sun);
    float reach = sqrt(radius / SCALE_HEIGHT);
    float mass = reach / (reach * abs(rise) + 1.0) * exp((1.0 - radius) / SCALE_HEIGHT);
    if (rise < 0.0) {
        float lowest = radius * sqrt(max(1.0 - rise * rise, 0.0));
        mass = 2.0 * reach * exp(min((1.0 - lowest) / SCALE_HEIGHT, 20.0)) - mass;
    }
    return exp(-AIR_DEPTH * mass);
}

// The light that the air adds to a ray from the eye, up to `end`, and the share that it lets through.
vec3 air_along(vec3 ray, float end, out vec3 through) {
    const int STEPS = 10;
    through = vec3(1.0);
    float middle = -dot(view.eye.xyz, ray);
    float chord = square(AIR_TOP) - dot(view.eye.xyz, view.eye.xyz) + square(middle);
    if (chord <= 0.0) return vec3(0.0);
    float start = max(middle - sqrt(chord), 0.0), stride = max(min(middle + sqrt(chord), end) - start, 0.0) / STEPS;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < STEPS; i++) {
        vec3 at = view.eye.xyz + ray * (start + stride * (i + 0.5));
        vec3 kept = exp(-AIR_DEPTH * exp(min(1.0 - length(at), 0.0) / SCALE_HEIGHT) * stride / SCALE_HEIGHT);
        sum += through * (1.0 - kept) * (sun_through_air(at) + MOONLIGHT);
        through *= kept;
    }
    // Rayleigh's phase function, raised to stand for further bounces, and a forward glare.
    float facing = dot(ray, view.to_sun);
    float phase = 0.11 * (1.0 + facing * facing) + 0.6 * exp(12.0 * (facing - 1.0));
    return sum * view.sun_illuminance * phase * vec3(0.7, 0.95, 1.25);
}
