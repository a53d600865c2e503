// For a fragment shader after `particles.vert`. The two take bindings 0 and 1 of set 0.
#ifndef PARTICLES_GLSL
#define PARTICLES_GLSL

layout(binding = 1) uniform sampler2D particle_texture;

layout(location = 0) in vec3 particle_position;
layout(location = 1) in vec2 particle_uv;
layout(location = 2) flat in vec4 particle_tint;
// 1 if it hides what is behind it, and 0 if it adds to it.
layout(location = 3) flat in float particle_cover;

// Linear radiance and alpha.
vec4 particle_color() {
    return particle_tint * texture(particle_texture, particle_uv);
}

// What to write. With premultiplied blending, an alpha of 0 adds, so one pipeline does both.
vec4 particle_output(vec4 color) {
    return vec4(color.rgb, particle_cover) * color.a;
}

#endif
