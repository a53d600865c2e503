#version 460
// The floor, shaded with GGX by every light that reaches it.
#include <lights.glsl>
#include "floor.glsl"

const float ALPHA = 0.25;

void main() {
    vec3 view = to_eye(), position = on_floor(view);
    LightCursor cursor = lights_at(position);
    LightSample light;
    result = vec4(0.0);
    while (lights_next(cursor, light)) {
        vec3 halfway = normalize(view + light.direction);
        float facing = max(light.direction.y, 0.0);
        float spread = ALPHA / mix(1.0, ALPHA * ALPHA, halfway.y * halfway.y);
        float visibility = 0.5 / mix(2.0 * facing * view.y, facing + view.y, ALPHA);
        float fresnel = mix(0.04, 1.0, pow(1.0 - min(dot(view, halfway), 1.0), 5.0));
        float brdf = mix(0.5, spread * spread * visibility, fresnel) / radians(180.0);
        // Alpha counts the points that reach the pixel.
        result += vec4(light.radiance * brdf * facing, float(!light.directional));
    }
}
