// A microfacet normal about +Z with this slope. Successive ones turn by the golden angle, so that
// with growing slopes they cover a lobe evenly.
vec3 spiral_facet(uint index, float slope) {
    float angle = radians(360.0) * (fract(index * 0.618034) - 0.5);
    return normalize(vec3(slope * cos(angle), slope * sin(angle), 1.0));
}
