#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
layout(binding = 0) uniform sampler2D canvas;
layout(push_constant) uniform Push { vec2 look; }; // Aspect and exposure.

void main() {
    vec2 place = (uv - 0.5) * vec2(look.x, 1.0);
    vec3 light = textureLod(canvas, place + 0.5, 0.0).rgb;
    for (int mip = 2; mip < 6; mip++) {
        light += 0.06 * textureLod(canvas, place + 0.5, mip).rgb;
    }
    light *= 1.0 - smoothstep(0.46, 0.5, length(place));
    result = vec4(vec3(0.004, 0.005, 0.012) + 1.0 - exp(-look.y * light), 1.0);
}
