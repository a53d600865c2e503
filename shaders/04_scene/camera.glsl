#ifndef CAMERA_GLSL
#define CAMERA_GLSL

layout(binding = 0) uniform Camera {
    mat4 view_projection;
    vec3 eye;
} camera;

#endif
