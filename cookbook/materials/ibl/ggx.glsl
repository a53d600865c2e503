// One of `count` microfacet normals about +Z, spread as GGX spreads them. They lie on a spiral that
// turns by the golden angle, which covers the lobe evenly.
vec3 ggx_normal(uint index, uint count, float alpha) {
    float share = (index + 0.5) / count;
    float slope = alpha * sqrt(share / (1.0 - share));
    float angle = radians(360.0) * (fract(index * 0.618034) - 0.5);
    return normalize(vec3(slope * cos(angle), slope * sin(angle), 1.0));
}
