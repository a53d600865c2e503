#version 460
#include "map.glsl"
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in ivec2 cell;
layout(location = 3) in float height;
layout(location = 4) in float sunlight;
layout(location = 0) out vec3 color;
layout(push_constant) uniform Push { mat4 camera; };

void main() {
    vec3 ground = mix(vec3(0.85, 0.68, 0.38), vec3(0.22, 0.42, 0.07), smoothstep(0.7, 1.6, height));
    ground = mix(ground, vec3(0.04, 0.20, 0.06), smoothstep(2.0, 5.0, height));
    ground = mix(ground, vec3(0.30, 0.25, 0.22), smoothstep(6.0, 8.0, height));
    ground = mix(ground, vec3(0.85), smoothstep(9.8, 10.6, height));
    vec3 sky = vec3(0.22, 0.28, 0.42) * (0.7 + 0.3 * normal.y);
    color = ground * (sky + vec3(1.7, 1.45, 1.1) * sunlight * max(dot(normal, SUN), 0.0));

    vec2 place = vec2(cell - SIDE / 2) + position.xz;
    gl_Position = camera * vec4(place.x, (position.y + 0.5) * height, place.y, 1.0);
}
