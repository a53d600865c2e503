// The sky, in a fragment shader.
#ifndef SKYBOX_GLSL
#define SKYBOX_GLSL

#ifndef SKYBOX_SET
#define SKYBOX_SET 2
#endif

layout(set = SKYBOX_SET, binding = 16) uniform SkyboxBlock {
    mat3 rays; // From (x, y, 1) in clip space to a direction in the world.
    mat3 to_cube;
    vec2 weights;
    float far_depth;
} skybox;
layout(set = SKYBOX_SET, binding = 17) uniform samplerCube skybox_first;
layout(set = SKYBOX_SET, binding = 18) uniform samplerCube skybox_second;

// The linear radiance of the sky in a direction in the world, of any length.
vec3 skybox_radiance(vec3 direction) {
    vec3 at = skybox.to_cube * direction;
    vec3 radiance = texture(skybox_first, at).rgb * skybox.weights.x;
    if (skybox.weights.y > 0.0) radiance += texture(skybox_second, at).rgb * skybox.weights.y;
    // More would be infinite in a half-float target.
    return min(radiance, 65504.0);
}

#endif
