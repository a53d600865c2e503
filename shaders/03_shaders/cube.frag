#version 460
layout(push_constant) uniform Object { mat4 model; float time; } object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 color;
layout(location = 0) out vec4 result;

const vec3 SUN = normalize(vec3(0.2, 1.0, 0.7));

void main() {
    // The steps to the next pixel down and across both lie in the face.
    vec3 normal = normalize(cross(dFdy(position), dFdx(position)));
    float light = 0.2 + 0.8 * max(dot(normal, SUN), 0.0);
    float wave = sin(60.0 * length(position) - 4.0 * object.time);
    float rings = mix(0.6, 1.0, smoothstep(-0.3, 0.3, wave));
    result = vec4(color * color * rings * light, 1.0);
}
