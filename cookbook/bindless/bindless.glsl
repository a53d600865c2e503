// The texture table of `bindless`. A texture is the number that `TableTexture::index` gives.
#ifndef BINDLESS_GLSL
#define BINDLESS_GLSL
#extension GL_EXT_nonuniform_qualifier : require

#ifndef BINDLESS_SET
#define BINDLESS_SET 1
#endif

layout(set = BINDLESS_SET, binding = 0) uniform sampler bindless_samplers[];
layout(set = BINDLESS_SET, binding = 1) uniform texture2D bindless_images[];

// A `sampler2D` for any built-in texture call. GLSL lets no function return one, and passing it to
// a function of your own gives invalid SPIR-V.
#define bindless(index) nonuniformEXT(sampler2D( \
    bindless_images[nonuniformEXT((index) & 0xffffffu)], \
    bindless_samplers[nonuniformEXT((index) >> 24)]))

#endif
