// Declares tensors so that one source serves every storage format. FORMAT_n is binding n's.
//
//   SCALAR_INPUT(0, a, T)    T load_a(uint element)
//   VECTOR_INPUT(0, a, T4)   T4 load_a(uint vector), for elements 4 * vector and on
//   SCALAR_OUTPUT(1, y, T)   void store_y(uint element, T v)
//   VECTOR_OUTPUT(1, y, T4)  void store_y(uint vector, T4 v)
//
// A bool is one byte. Only storing a single one gains from 8-bit storage; the rest use words.
#ifndef TENSORS_GLSL
#define TENSORS_GLSL

#include "include/precision.glsl"

#define SCALAR_f32 float
#define SCALAR_f16 float16_t
#define SCALAR_i32 int
#define SCALAR_bool uint
#define VECTOR_f32 vec4
#define VECTOR_f16 f16vec4
#define VECTOR_i32 ivec4
#define VECTOR_bool uint

#define READ_SCALAR_f32(data, i) data[i]
#define READ_SCALAR_f16(data, i) data[i]
#define READ_SCALAR_i32(data, i) data[i]
#define READ_SCALAR_bool(data, i) (data[i >> 2] >> (i & 3u) * 8u & 0xffu)
#define READ_VECTOR_f32(data, i) data[i]
#define READ_VECTOR_f16(data, i) data[i]
#define READ_VECTOR_i32(data, i) data[i]
#define READ_VECTOR_bool(data, i) (uvec4(data[i]) >> uvec4(0, 8, 16, 24) & 0xffu)

#define WRITE_SCALAR_f32(data, i, v) data[i] = float(v)
#define WRITE_SCALAR_f16(data, i, v) data[i] = float16_t(v)
#define WRITE_SCALAR_i32(data, i, v) data[i] = int(v)
#define WRITE_VECTOR_f32(data, i, v) data[i] = vec4(v)
#define WRITE_VECTOR_f16(data, i, v) data[i] = f16vec4(v)
#define WRITE_VECTOR_i32(data, i, v) data[i] = ivec4(v)
#define WRITE_VECTOR_bool(data, i, v) data[i] = pack_bytes(uvec4(v))

#define WRITABLE_f32 writeonly buffer
#define WRITABLE_f16 writeonly buffer
#define WRITABLE_i32 writeonly buffer
#define WRITTEN_f32 float
#define WRITTEN_f16 float16_t
#define WRITTEN_i32 int
#ifdef BYTE_STORAGE
#define WRITABLE_bool writeonly buffer
#define WRITTEN_bool uint8_t
#define WRITE_SCALAR_bool(data, i, v) data[i] = uint8_t(uint(v))
#else
#define WRITABLE_bool buffer
#define WRITTEN_bool uint
// Atomics, because the word's other bytes belong to other invocations.
#define WRITE_SCALAR_bool(data, i, v)                 \
  atomicAnd(data[i >> 2], ~(0xffu << (i & 3u) * 8u)); \
  atomicOr(data[i >> 2], uint(v) << (i & 3u) * 8u)
#endif

uint pack_bytes(uvec4 bytes) { return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24; }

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
