#version 460
#include "renderer.glsl"
#include <skybox.glsl>

layout(location = 0) in vec3 ray;

void main() {
    vec3 radiance = skybox_radiance(ray);
#ifdef FOG
    radiance = fog_sky(radiance, normalize(ray));
#endif
    color = vec4(develop(view.exposure * radiance), 1.0);
#ifdef DITHER
    // Smooth gradients are where bands would show.
    color.rgb = dither_srgb(color.rgb, gl_FragCoord.xy);
#endif
}
