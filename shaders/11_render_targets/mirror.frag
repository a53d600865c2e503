#version 460
#include "scene.glsl"
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 facing;
layout(location = 0) out vec4 result;
layout(location = 1) out vec4 glow;
layout(binding = 1) uniform samplerCube around;

void main() {
    vec3 ray = normalize(world - view.eye), normal = normalize(facing);
    vec3 bounced = reflect(ray, normal);
    vec3 seen = texture(around, bounced).rgb;
    // The lights are not in the cube map, so each adds its own highlight.
    for (int i = 0; i < 3; i++) {
        seen[i] += 0.003 / (1.0005 - dot(bounced, toward_light(i)));
    }
    result = vec4(object.color * seen, 1.0);
    glow = vec4(0.0);
}
