#version 460
// Copies changed elements of a table to their places, 16 bytes a thread.
#include "thread.glsl"

layout(push_constant) uniform Push { uint words_each; };
layout(binding = 0) readonly buffer Places { uint places[]; };
layout(binding = 1) readonly buffer Values { uvec4 values[]; };
layout(binding = 2) writeonly buffer Table { uvec4 table[]; };

void main() {
    uint word = thread_index();
    if (word < values.length()) {
        table[places[word / words_each] * words_each + word % words_each] = values[word];
    }
}
