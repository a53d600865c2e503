#include "foliage.glsl"

void surface(inout Surface s) {
    cover(s);
    s.normal = outward(s);
    shine_through(s);
}
