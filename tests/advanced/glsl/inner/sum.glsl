#include "../one.glsl"
const uint SUM = ONE + 20;
