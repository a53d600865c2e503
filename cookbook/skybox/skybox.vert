#version 460
#include "skybox.glsl"

layout(location = 0) out vec3 ray;

void main() {
    vec2 corner = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    ray = skybox.rays * vec3(corner, 1.0);
    gl_Position = vec4(corner, skybox.far_depth, 1.0);
}
