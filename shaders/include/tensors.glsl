// Declares tensors so that one source serves every storage format. FORMAT_n is binding n's.
//
//   SCALAR_INPUT(0, a, T)    T load_a(uint element)
//   VECTOR_INPUT(0, a, T4)   T4 load_a(uint vector), for elements 4 * vector and on
//   SCALAR_OUTPUT(1, y, T)   void store_y(uint element, T v)
//   VECTOR_OUTPUT(1, y, T4)  void store_y(uint vector, T4 v)
#ifndef TENSORS_GLSL
#define TENSORS_GLSL

#include "include/precision.glsl"
#include "include/formats.glsl"

// The extra level expands FORMAT_n before it is pasted.
#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define FOR_SLOT(prefix, slot) PASTE(prefix, PASTE(FORMAT_, slot))

#define SCALAR_INPUT(slot, name, T)                                          \
  layout(binding = slot) restrict readonly buffer name##_block {             \
    FOR_SLOT(SCALAR_, slot) name##_data[];                                   \
  };                                                                         \
  T load_##name(uint i) { return T(FOR_SLOT(READ_SCALAR_, slot)(name##_data, i)); }

#define VECTOR_INPUT(slot, name, T4)                                         \
  layout(binding = slot) restrict readonly buffer name##_block {             \
    FOR_SLOT(VECTOR_, slot) name##_data[];                                   \
  };                                                                         \
  T4 load_##name(uint i) { return T4(FOR_SLOT(READ_VECTOR_, slot)(name##_data, i)); }

#define SCALAR_OUTPUT(slot, name, T)                                         \
  layout(binding = slot) restrict FOR_SLOT(WRITABLE_, slot) name##_block {   \
    FOR_SLOT(WRITTEN_, slot) name##_data[];                                  \
  };                                                                         \
  void store_##name(uint i, T v) { FOR_SLOT(WRITE_SCALAR_, slot)(name##_data, i, v); }

#define VECTOR_OUTPUT(slot, name, T4)                                        \
  layout(binding = slot) restrict writeonly buffer name##_block {            \
    FOR_SLOT(VECTOR_, slot) name##_data[];                                   \
  };                                                                         \
  void store_##name(uint i, T4 v) { FOR_SLOT(WRITE_VECTOR_, slot)(name##_data, i, v); }

#endif
