// What the recipe's shaders have in common.
#ifndef PARTICLES_SHARED_GLSL
#define PARTICLES_SHARED_GLSL

const float TAU = 6.28318531;

struct Particle {
    vec3 position;
    float age;
    vec3 velocity;
    float lifetime;
};

struct Span {
    uint first;
    uint count;
    uint serial; // How many the emitter made before these.
    uint seed;
};

// A particle that is in view.
struct Quad {
    vec3 position;
    float cover; // 1 if it hides what is behind it, and 0 if it adds to it.
    uvec2 color; // This and the rest are half floats.
    uint axis;   // The direction of its length, on the screen.
    uint size;   // Its length and width.
};

// One round of the PCG generator.
uint scramble(uint x) {
    x = x * 747796405u + 2891336453u;
    x = ((x >> ((x >> 28) + 4u)) ^ x) * 277803737u;
    return (x >> 22) ^ x;
}

// A state for `random` that stays the same all through a particle's life.
uint random_state(Span span, uint index) {
    return scramble(span.serial + index) ^ scramble(~span.seed);
}

// From 0 up to 1.
float random(inout uint state) {
    state = scramble(state);
    return float(state >> 8) / 16777216.0;
}

#endif
