#version 460
layout(location = 0) in vec3 mark; // Its place, and when it was made.
layout(location = 0) out vec2 corner;
layout(location = 1) out vec3 color;

const vec2 CORNERS[6] =
    vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));

void main() {
    corner = CORNERS[gl_VertexIndex % 6];
    color = 0.55 + 0.5 * cos(1.6 * mark.z + vec3(4.0, 2.2, 0.6));
    color *= color;

    // Copies come in mirrored pairs.
    int copy = gl_VertexIndex / 6;
    vec2 place = mark.xy * vec2(1.0, copy % 2 == 0 ? 1.0 : -1.0);
    float angle = 12.56637 * (copy / 2) / COPIES;
    place = mat2(sin(angle), -cos(angle), cos(angle), sin(angle)) * place;
    gl_Position = vec4(0.95 * place + 0.009 * corner, 0.0, 1.0);
}
