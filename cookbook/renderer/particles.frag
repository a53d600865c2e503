#version 460
#include "../particles/particles.glsl"
#include "renderer.glsl"

void main() {
    vec4 own = particle_color();
    if (particle_cover > 0.0) {
        color = particle_output(vec4(finish(own.rgb, particle_position), own.a));
        return;
    }
    // Fog only dims added light: its own colour is in what lies behind already.
#ifdef FOG
    own.a *= 1.0 - fog_amount(particle_position);
#endif
    color = vec4(develop(view.exposure * own.rgb * own.a), 0.0);
}
