// A sky's light knows nothing of what stands in its way. Balls and a plane are simple enough to put
// that right in closed form: how much of the sky they hide, and how they look in a mirror.
#include <balls.glsl>

const vec3 UP = vec3(0.0, 1.0, 0.0);

// The share of the light on a surface that a ball hides.
float hidden_by(vec3 center, vec3 position, vec3 normal) {
    vec3 to_ball = center - position;
    float nearness = inversesqrt(dot(to_ball, to_ball));
    return clamp(dot(normal, to_ball) * nearness * square(center.y * nearness), 0.0, 1.0);
}

vec3 matte_light(vec3 position, vec3 normal, float open) {
    vec3 sun = view.sun_illuminance * max(dot(normal, view.to_sun), 0.0) / PI;
    return open * ibl_irradiance(normal) + sun * sun_share(position, normal);
}

// The ground, and in alpha how much of a cone it fills.
vec4 ground_along(vec3 position, vec3 ray, float spread) {
    vec3 hit = position + ray * position.y / max(-ray.y, 0.02);
    float rim = position.y / max(9.0 + dot(-position.xz, normalize(ray.xz + 1e-6)), 0.1);
    float cover = ramp(-spread, spread, -ray.y - rim * inversesqrt(1.0 + rim * rim));
    if (cover == 0.0) return vec4(0.0);
    float open = 1.0;
#define SHADE(center, tint, metallic, roughness) open *= 1.0 - hidden_by(center, hit, UP)
    EACH_BALL(SHADE)
    vec3 blurred = 0.7 * (ibl_irradiance(UP) * open + view.sun_illuminance * max(view.to_sun.y, 0.0) / PI);
    float tone = slab_tone(TO_SLABS * hit.xz, vec2(0.002 + spread * position.y / max(square(ray.y), 1e-3)));
    vec3 matte = STONE * mix(tone * matte_light(vec3(hit.x, 0.0, hit.z), UP, open), blurred, ramp(0.02, 0.2, spread));
    float sheen = 0.04 + 0.7 * pow(clamp(1.0 + ray.y, 1e-3, 1.0), 5.0);
    return vec4(mix(matte, open * ibl_radiance(reflect(ray, UP), 0.3), sheen), cover);
}

// The balls that a cone meets, averaged with the nearest counting most.
struct Met {
    float clear, weight;
    vec3 position, normal, tint;
    vec2 finish;
};

void meet(inout Met met, vec3 from, vec3 ray, float spread, vec3 center, vec3 tint, vec2 finish) {
    float along = dot(center - from, ray), radius = center.y, blur = spread * along;
    vec3 miss = from + along * ray - center;
    if (along <= 0.0 || dot(miss, miss) >= square(radius + blur)) return;
    float cover = ramp(blur, -blur, length(miss) - radius) * min(square(radius / blur), 1.0);
    float weight = cover / square(square(along) + 0.01);
    vec3 normal = normalize(miss - ray * sqrt(max(square(radius) - dot(miss, miss), 0.0) + square(blur)));
    met = Met(met.clear * (1.0 - cover), met.weight + weight, met.position + weight * (center + radius * normal),
        met.normal + weight * normal, met.tint + weight * tint, met.finish + weight * finish);
}

// Takes the place of the renderer's own light from the sky. `own` is this ball's centre.
void light_among_neighbours(inout Surface s, vec3 own) {
    vec3 ray = reflect(-s.view, s.normal);
    float spread = 1.3 * square(s.roughness) + min(length(fwidth(s.normal)), 0.2) + 0.004, open = 1.0;
    Met met = Met(1.0, 0.0, vec3(0.0), vec3(0.0), vec3(0.0), vec2(0.0));
#define VISIT(center, tint, metallic, roughness) \
    if (distance(center, own) > 0.01) { \
        open *= 1.0 - hidden_by(center, s.position, s.normal); \
        meet(met, s.position, ray, spread, center, tint.rgb, vec2(metallic, roughness)); \
    }
    EACH_BALL(VISIT)

    vec3 mirrors = reflectance(s), matte = ibl_irradiance(s.normal);
    vec3 mirrored = ibl_light(s.normal, s.view, vec3(0.0), surface_f0(s), surface_roughness(s));
    if (own.y > 0.0) {
        vec4 ground = ground_along(s.position, ray, spread);
        mirrored = mix(mirrored, mirrors * ground.rgb, ground.a);
        vec3 bounce = STONE * (ibl_irradiance(UP) + view.sun_illuminance * max(view.to_sun.y, 0.0) / PI);
        matte = mix(matte, bounce * ramp(-1.3, 0.0, s.normal.y), ramp(0.6, -0.8, s.normal.y));
    }
    if (met.weight > 1e-12) {
        vec3 normal = normalize(met.normal / met.weight + 1e-5), onward = reflect(ray, normal);
        vec2 finish = met.finish / met.weight;
        vec3 beyond = ibl_radiance(onward, clamp(finish.y + s.roughness, 0.25, 1.0)) * mix(0.3, 1.0, ramp(-0.3, 0.2, onward.y));
        vec3 lit = matte_light(met.position / met.weight, normal, ramp(-1.5, 0.5, normal.y));
        vec3 seen = met.tint / met.weight * mix(lit, beyond + 0.4 * finish.y * lit, finish.x) + 0.04 * beyond;
        mirrored = mix(mirrors * seen, mirrored, met.clear);
    }
    s.emissive += surface_diffuse(s) * (1.0 - mirrors) * matte * open + mirrored;
    s.occlusion = 0.0;
}
