layout(binding = 0) uniform View {
    mat4 camera;
    mat4 lights[3];
    vec3 eye;
} view;

layout(push_constant) uniform Object {
    mat4 model;
    vec3 color;
    float glow;
} object;

// Depth grows away from a light, so the row of its matrix that gives depth is its direction.
vec3 toward_light(int i) {
    return -normalize(transpose(view.lights[i])[2].xyz);
}
