// Declares packed tensors, which lie in buffers, or with IMAGE_STORAGE in images.
//
//   TEXEL_INPUT(0, a, T4)   T4 load_a(uint texel)
//   TEXEL_OUTPUT(1, y, T4)  void store_y(uint texel, T4 v)
//
// Texels fill an image row after row. It is read through a sampler, as phones do for their caches.
#ifndef TEXELS_GLSL
#define TEXELS_GLSL

#include "include/tensors.glsl"

#ifndef IMAGE_STORAGE
#define TEXEL_INPUT(slot, name, T4) VECTOR_INPUT(slot, name, T4)
#define TEXEL_OUTPUT(slot, name, T4) VECTOR_OUTPUT(slot, name, T4)
#else

// An image store may round toward zero and saturate, so it gets values that need no rounding.
#include "include/nearest_half.glsl"

ivec2 texel_coordinates(uint texel, ivec2 size) {
  uint row = texel / uint(size.x);
  return ivec2(texel - row * uint(size.x), row);
}

#define TEXEL_INPUT(slot, name, T4)                                                        \
  layout(binding = slot) uniform FOR_SLOT(SAMPLER_, slot) name##_image;                    \
  T4 load_##name(uint i) {                                                                 \
    return T4(FOR_SLOT(READ_TEXEL_, slot)(                                                 \
        texelFetch(name##_image, texel_coordinates(i, textureSize(name##_image, 0)), 0))); \
  }

#define TEXEL_OUTPUT(slot, name, T4)                                                          \
  layout(binding = slot, FOR_SLOT(CHANNELS_, slot)) restrict writeonly uniform                \
      FOR_SLOT(IMAGE_, slot) name##_image;                                                    \
  void store_##name(uint i, T4 v) {                                                           \
    imageStore(name##_image, texel_coordinates(i, imageSize(name##_image)),                   \
               FOR_SLOT(TEXEL_, slot)(v));                                                    \
  }

#endif
#endif
