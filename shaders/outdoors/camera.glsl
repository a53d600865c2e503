layout(push_constant) uniform Camera {
    mat4 view_projection;
    vec3 eye;
    float night;
};
