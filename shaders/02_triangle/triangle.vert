#version 460
layout(push_constant) uniform Push { float aspect; };
layout(location = 0) out vec3 color;

const vec2 CORNERS[3] = vec2[](vec2(0.0, -0.7), vec2(-0.8, 0.7), vec2(0.8, 0.7));
const vec3 COLORS[3] = vec3[](vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1));

void main() {
    color = COLORS[gl_VertexIndex];
    gl_Position = vec4(CORNERS[gl_VertexIndex] / vec2(aspect, 1.0), 0.0, 1.0);
}
