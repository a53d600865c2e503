#version 460
#include "particles.glsl"

layout(location = 0) out vec4 color;

void main() {
    color = particle_output(particle_color());
}
