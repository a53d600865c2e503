#version 460
layout(location = 0) out vec4 result;
layout(push_constant) uniform Push { float remains; };

void main() {
    result = vec4(remains);
}
