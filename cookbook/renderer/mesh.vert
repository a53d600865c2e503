#version 460
#define BETWEEN out
#include "mesh.glsl"
#include "../indirect/indirect.glsl"
#include "../mesh_pool/mesh_pool.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in uint transform;
layout(location = 2) in uint material;

// A vertex on its way to the screen. `position` and `normal` are in the world, and may be changed.
struct MeshVertex {
    vec3 position;
    vec3 normal;
    vec3 local_position;
    vec2 uv;
    vec4 color;
    mat4x3 model;
};

#ifdef VERTEX_HOOK
#include <material_hook.glsl>
#endif

void main() {
    this_entity = transform;
    this_material = material;
    uint index = gl_VertexIndex;
    mat4x3 model = indirect_model(transform);
    vec3 normal = indirect_normal_matrix(model) * pool_normal(index);
    MeshVertex v = MeshVertex(model * vec4(position, 1.0), unit_or_zero(normal), position, pool_uv(index, 0u), pool_color(index), model);
#ifdef VERTEX_HOOK
    vertex(v);
#endif
    gl_Position = view.view_projection * vec4(v.position, 1.0);
#ifdef POINTS
    gl_PointSize = 1.0;
#endif

#ifdef SHADED
    world_position = v.position;
    world_normal = v.normal;
    material_index = material;
#if defined(STAGE_PICK) || defined(SURFACE_HOOK)
    entity_index = transform;
#endif
#ifdef UVS
    uvs = vec4(v.uv, pool_uv(index, 1u));
#endif
#ifdef COLORS
    vertex_color = v.color;
#endif
#ifdef TANGENTS
    vec4 tangent = pool_tangent(index);
    world_tangent = vec4(unit_or_zero(mat3(model) * tangent.xyz), determinant(mat3(model)) < 0.0 ? -tangent.w : tangent.w);
#endif
#endif
}
