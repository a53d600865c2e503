// The wind at a place, from -1 to 1.
float gust(vec2 place, float time) {
    float phase = time - dot(place, vec2(0.3, 0.2));
    return 0.7 * sin(1.3 * phase) + 0.3 * sin(3.1 * phase);
}
