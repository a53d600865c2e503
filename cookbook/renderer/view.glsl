// The view that is being drawn, for any stage of a `StagePipeline`.
#ifndef VIEW_GLSL
#define VIEW_GLSL

// --8<-- [start:view]
layout(binding = 13) uniform View {
    mat4 view_projection;
    // A point, or with w = 0 the direction towards a parallel projection's eye. A shadow stage
    // has the camera's.
    vec4 eye;
    vec3 to_sun;
    // The scene's time in seconds.
    float time;
    vec3 sun_illuminance;
    float exposure;
    vec3 ambient;
} view;
// --8<-- [end:view]

vec3 towards_eye(vec3 position) {
    return normalize(view.eye.xyz - position * view.eye.w);
}

#endif
