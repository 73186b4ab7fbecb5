// How each element format is declared, read and written: in buffers for tensors.glsl, and from
// SAMPLER on in images for texels.glsl.
#ifndef FORMATS_GLSL
#define FORMATS_GLSL

#define SCALAR_f32 float
#define VECTOR_f32 vec4
#define WRITTEN_f32 float
#define WRITABLE_f32 writeonly buffer
#define READ_SCALAR_f32(data, i) data[i]
#define READ_VECTOR_f32(data, i) data[i]
#define WRITE_SCALAR_f32(data, i, v) data[i] = float(v)
#define WRITE_VECTOR_f32(data, i, v) data[i] = vec4(v)
#define SAMPLER_f32 sampler2D
#define IMAGE_f32 image2D
#define CHANNELS_f32 rgba32f
#define READ_TEXEL_f32(texel) texel
#define TEXEL_f32(v) vec4(v)

#define SCALAR_f16 float16_t
#define VECTOR_f16 f16vec4
#define WRITTEN_f16 float16_t
#define WRITABLE_f16 writeonly buffer
#define READ_SCALAR_f16(data, i) data[i]
#define READ_VECTOR_f16(data, i) data[i]
#define WRITE_SCALAR_f16(data, i, v) data[i] = float16_t(v)
#define WRITE_VECTOR_f16(data, i, v) data[i] = f16vec4(v)
#define SAMPLER_f16 sampler2D
#define IMAGE_f16 image2D
#define CHANNELS_f16 rgba16f
#define READ_TEXEL_f16(texel) texel
#define TEXEL_f16(v) nearest_halves(vec4(v))

// A bfloat16 is the upper half of an f32, and travels as its bits.
#define SCALAR_bf16 uint16_t
#define VECTOR_bf16 u16vec4
#define WRITTEN_bf16 uint16_t
#define WRITABLE_bf16 writeonly buffer
#define READ_SCALAR_bf16(data, i) uintBitsToFloat(uint(data[i]) << 16)
#define READ_VECTOR_bf16(data, i) uintBitsToFloat(uvec4(data[i]) << 16)
#define WRITE_SCALAR_bf16(data, i, v) data[i] = uint16_t(nearest_bfloats(vec4(v)).x)
#define WRITE_VECTOR_bf16(data, i, v) data[i] = u16vec4(nearest_bfloats(vec4(v)))
#define SAMPLER_bf16 usampler2D
#define IMAGE_bf16 uimage2D
#define CHANNELS_bf16 rgba16ui
#define READ_TEXEL_bf16(texel) uintBitsToFloat(texel << 16)
#define TEXEL_bf16(v) nearest_bfloats(vec4(v))

uvec4 nearest_bfloats(vec4 v) {
  uvec4 bits = floatBitsToUint(v);
  bvec4 are_nan = greaterThan(bits & 0x7fffffffu, uvec4(0x7f800000u));
  return mix(bits + 0x7fffu + (bits >> 16 & 1u) >> 16, uvec4(0x7fc0u), are_nan);
}

#define SCALAR_i32 int
#define VECTOR_i32 ivec4
#define WRITTEN_i32 int
#define WRITABLE_i32 writeonly buffer
#define READ_SCALAR_i32(data, i) data[i]
#define READ_VECTOR_i32(data, i) data[i]
#define WRITE_SCALAR_i32(data, i, v) data[i] = int(v)
#define WRITE_VECTOR_i32(data, i, v) data[i] = ivec4(v)
#define SAMPLER_i32 isampler2D
#define IMAGE_i32 iimage2D
#define CHANNELS_i32 rgba32i
#define READ_TEXEL_i32(texel) texel
#define TEXEL_i32(v) ivec4(v)

// A bool is one byte. Only storing a single one gains from 8-bit storage; the rest use words.
#define SCALAR_bool uint
#define VECTOR_bool uint
#define READ_SCALAR_bool(data, i) (data[i >> 2] >> (i & 3u) * 8u & 0xffu)
#define READ_VECTOR_bool(data, i) (uvec4(data[i]) >> uvec4(0, 8, 16, 24) & 0xffu)
#ifdef BYTE_STORAGE
#define WRITTEN_bool uint8_t
#define WRITABLE_bool writeonly buffer
#define WRITE_SCALAR_bool(data, i, v) data[i] = uint8_t(uint(v))
#else
#define WRITTEN_bool uint
#define WRITABLE_bool buffer
// Atomics, because the word's other bytes belong to other invocations.
#define WRITE_SCALAR_bool(data, i, v)                 \
  atomicAnd(data[i >> 2], ~(0xffu << (i & 3u) * 8u)); \
  atomicOr(data[i >> 2], uint(v) << (i & 3u) * 8u)
#endif
#define WRITE_VECTOR_bool(data, i, v) data[i] = pack_bytes(uvec4(v))
#define SAMPLER_bool usampler2D
#define IMAGE_bool uimage2D
#define CHANNELS_bool rgba8ui
#define READ_TEXEL_bool(texel) texel
#define TEXEL_bool(v) uvec4(v)

uint pack_bytes(uvec4 bytes) { return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24; }

#endif
