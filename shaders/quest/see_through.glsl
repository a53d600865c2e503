// Dissolves what is near the camera, so that a tree cannot hide the hero.
void surface(inout Surface s) {
    float solid = smoothstep(3.0, 4.0, distance(s.position, view.eye.xyz));
    // Jorge Jimenez's interleaved gradient noise.
    float noise = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584))));
    if (solid <= noise) discard;
}
