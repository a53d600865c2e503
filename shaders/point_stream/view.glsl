layout(push_constant) uniform View {
    mat4 camera;
    uvec2 size;
    float gain;
} view;

// The film has three words for each pixel, in which this much is a light of 1.
const float WHITE = 4096.0;

uint film_index(uvec2 pixel) {
    return 3 * (pixel.y * view.size.x + pixel.x);
}
