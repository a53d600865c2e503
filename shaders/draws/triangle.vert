#version 460
layout(push_constant) uniform Push { vec4 place; vec4 color; vec4 unused[2]; } push;
layout(location = 0) out vec3 color;

#ifdef MESH
layout(location = 0) in vec2 corner;
#else
#define corner vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1)
#endif

#ifdef UNIFORM
layout(binding = 0) uniform Block { vec4 place; vec4 color; vec4 unused[2]; } block;
#else
#define block push
#endif

void main() {
    color = block.color.rgb;
    gl_Position = vec4((block.place.xy + 0.003 * corner) * vec2(1.0, -1.0), 0.5, 1.0);
}
