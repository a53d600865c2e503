const int SIDE = 96;
const uint LIGHT_GROUP = 64;
const vec3 SUN = normalize(vec3(-0.75, 0.5, 0.3));

struct Column {
    ivec2 cell;
    float height;
    float sunlight;
};

// As Vulkan reads the arguments of an indexed draw.
struct Draw {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};
