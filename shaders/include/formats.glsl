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

#define SCALAR_u32 uint
#define VECTOR_u32 uvec4
#define WRITTEN_u32 uint
#define WRITABLE_u32 writeonly buffer
#define READ_SCALAR_u32(data, i) data[i]
#define READ_VECTOR_u32(data, i) data[i]
#define WRITE_SCALAR_u32(data, i, v) data[i] = uint(v)
#define WRITE_VECTOR_u32(data, i, v) data[i] = uvec4(v)
#define SAMPLER_u32 usampler2D
#define IMAGE_u32 uimage2D
#define CHANNELS_u32 rgba32ui
#define READ_TEXEL_u32(texel) texel
#define TEXEL_u32(v) uvec4(v)

#define SCALAR_i16 int16_t
#define VECTOR_i16 i16vec4
#define WRITTEN_i16 int16_t
#define WRITABLE_i16 writeonly buffer
#define READ_SCALAR_i16(data, i) int(data[i])
#define READ_VECTOR_i16(data, i) ivec4(data[i])
#define WRITE_SCALAR_i16(data, i, v) data[i] = int16_t(int(v))
#define WRITE_VECTOR_i16(data, i, v) data[i] = i16vec4(ivec4(v))
#define SAMPLER_i16 isampler2D
#define IMAGE_i16 iimage2D
#define CHANNELS_i16 rgba16i
#define READ_TEXEL_i16(texel) texel
#define TEXEL_i16(v) ivec4(v)

#define SCALAR_u16 uint16_t
#define VECTOR_u16 u16vec4
#define WRITTEN_u16 uint16_t
#define WRITABLE_u16 writeonly buffer
#define READ_SCALAR_u16(data, i) uint(data[i])
#define READ_VECTOR_u16(data, i) uvec4(data[i])
#define WRITE_SCALAR_u16(data, i, v) data[i] = uint16_t(uint(v))
#define WRITE_VECTOR_u16(data, i, v) data[i] = u16vec4(uvec4(v))
#define SAMPLER_u16 usampler2D
#define IMAGE_u16 uimage2D
#define CHANNELS_u16 rgba16ui
#define READ_TEXEL_u16(texel) texel
#define TEXEL_u16(v) uvec4(v)

// Formats of one byte. Only storing a single one gains from 8-bit storage; the rest use words.
#define BYTE_AT(data, i) (data[i >> 2] >> (i & 3u) * 8u & 0xffu)
#define BYTES_AT(data, i) (uvec4(data[i]) >> uvec4(0, 8, 16, 24) & 0xffu)
#ifdef BYTE_STORAGE
#define WRITTEN_BYTE uint8_t
#define WRITABLE_BYTES writeonly buffer
#define WRITE_BYTE(data, i, bits) data[i] = uint8_t(bits)
#else
#define WRITTEN_BYTE uint
#define WRITABLE_BYTES buffer
// Atomics, because the word's other bytes belong to other invocations.
#define WRITE_BYTE(data, i, bits)                     \
  atomicAnd(data[i >> 2], ~(0xffu << (i & 3u) * 8u)); \
  atomicOr(data[i >> 2], (bits) << (i & 3u) * 8u)
#endif

uint pack_bytes(uvec4 bytes) { return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24; }

#define SCALAR_bool uint
#define VECTOR_bool uint
#define WRITTEN_bool WRITTEN_BYTE
#define WRITABLE_bool WRITABLE_BYTES
#define READ_SCALAR_bool(data, i) BYTE_AT(data, i)
#define READ_VECTOR_bool(data, i) BYTES_AT(data, i)
#define WRITE_SCALAR_bool(data, i, v) WRITE_BYTE(data, i, uint(v))
#define WRITE_VECTOR_bool(data, i, v) data[i] = pack_bytes(uvec4(v))
#define SAMPLER_bool usampler2D
#define IMAGE_bool uimage2D
#define CHANNELS_bool rgba8ui
#define READ_TEXEL_bool(texel) texel
#define TEXEL_bool(v) uvec4(v)

#define SCALAR_u8 uint
#define VECTOR_u8 uint
#define WRITTEN_u8 WRITTEN_BYTE
#define WRITABLE_u8 WRITABLE_BYTES
#define READ_SCALAR_u8(data, i) BYTE_AT(data, i)
#define READ_VECTOR_u8(data, i) BYTES_AT(data, i)
#define WRITE_SCALAR_u8(data, i, v) WRITE_BYTE(data, i, uint(v) & 0xffu)
#define WRITE_VECTOR_u8(data, i, v) data[i] = pack_bytes(uvec4(v) & 0xffu)
#define SAMPLER_u8 usampler2D
#define IMAGE_u8 uimage2D
#define CHANNELS_u8 rgba8ui
#define READ_TEXEL_u8(texel) texel
#define TEXEL_u8(v) uvec4(v) & 0xffu

#define SCALAR_i8 uint
#define VECTOR_i8 uint
#define WRITTEN_i8 WRITTEN_BYTE
#define WRITABLE_i8 WRITABLE_BYTES
#define READ_SCALAR_i8(data, i) (int(BYTE_AT(data, i) << 24) >> 24)
#define READ_VECTOR_i8(data, i) (ivec4(BYTES_AT(data, i) << 24) >> 24)
#define WRITE_SCALAR_i8(data, i, v) WRITE_BYTE(data, i, uint(int(v)) & 0xffu)
#define WRITE_VECTOR_i8(data, i, v) data[i] = pack_bytes(uvec4(ivec4(v)) & 0xffu)
#define SAMPLER_i8 isampler2D
#define IMAGE_i8 iimage2D
#define CHANNELS_i8 rgba8i
#define READ_TEXEL_i8(texel) texel
#define TEXEL_i8(v) ivec4(v)

// An 8-bit float by the bits of its mantissa, its exponent's bias, and the code that overflow gives.
#define E4M3 3u, 7u, 0x7fu
#define E5M2 2u, 15u, 0x7cu

vec4 from_float8(uvec4 bytes, uint mantissa, uint bias, uint overflow) {
  uvec4 code = bytes & 0x7fu;
  uvec4 subnormal = floatBitsToUint(vec4(code) * uintBitsToFloat(128u - bias - mantissa << 23));
  uvec4 bits = mix((code << 23u - mantissa) + (127u - bias << 23), subnormal, lessThan(code, uvec4(1u << mantissa)));
  bits = mix(bits, code << 23u - mantissa | 0x7f800000u, greaterThanEqual(code, uvec4(overflow)));
  return uintBitsToFloat(bits | (bytes & 0x80u) << 24);
}

uvec4 nearest_float8(vec4 v, uint mantissa, uint bias, uint overflow) {
  uvec4 size = floatBitsToUint(v) & 0x7fffffffu;
  uint dropped = 23u - mantissa;
  uvec4 normal = size - (127u - bias << 23) + (1u << dropped - 1u) - 1u + (size >> dropped & 1u) >> dropped;
  uvec4 subnormal = uvec4(roundEven(uintBitsToFloat(size) * uintBitsToFloat(126u + bias + mantissa << 23)));
  uvec4 code = mix(min(normal, overflow), subnormal, lessThan(size, uvec4(128u - bias << 23)));
  return mix(code | floatBitsToUint(v) >> 24 & 0x80u, uvec4(0x7fu), greaterThan(size, uvec4(0x7f800000u)));
}

#define SCALAR_f8e4m3 uint
#define VECTOR_f8e4m3 uint
#define WRITTEN_f8e4m3 WRITTEN_BYTE
#define WRITABLE_f8e4m3 WRITABLE_BYTES
#define READ_SCALAR_f8e4m3(data, i) from_float8(uvec4(BYTE_AT(data, i)), E4M3).x
#define READ_VECTOR_f8e4m3(data, i) from_float8(BYTES_AT(data, i), E4M3)
#define WRITE_SCALAR_f8e4m3(data, i, v) WRITE_BYTE(data, i, nearest_float8(vec4(v), E4M3).x)
#define WRITE_VECTOR_f8e4m3(data, i, v) data[i] = pack_bytes(nearest_float8(vec4(v), E4M3))
#define SAMPLER_f8e4m3 usampler2D
#define IMAGE_f8e4m3 uimage2D
#define CHANNELS_f8e4m3 rgba8ui
#define READ_TEXEL_f8e4m3(texel) from_float8(texel, E4M3)
#define TEXEL_f8e4m3(v) nearest_float8(vec4(v), E4M3)

#define SCALAR_f8e5m2 uint
#define VECTOR_f8e5m2 uint
#define WRITTEN_f8e5m2 WRITTEN_BYTE
#define WRITABLE_f8e5m2 WRITABLE_BYTES
#define READ_SCALAR_f8e5m2(data, i) from_float8(uvec4(BYTE_AT(data, i)), E5M2).x
#define READ_VECTOR_f8e5m2(data, i) from_float8(BYTES_AT(data, i), E5M2)
#define WRITE_SCALAR_f8e5m2(data, i, v) WRITE_BYTE(data, i, nearest_float8(vec4(v), E5M2).x)
#define WRITE_VECTOR_f8e5m2(data, i, v) data[i] = pack_bytes(nearest_float8(vec4(v), E5M2))
#define SAMPLER_f8e5m2 usampler2D
#define IMAGE_f8e5m2 uimage2D
#define CHANNELS_f8e5m2 rgba8ui
#define READ_TEXEL_f8e5m2(texel) from_float8(texel, E5M2)
#define TEXEL_f8e5m2(v) nearest_float8(vec4(v), E5M2)

// ggml's blocks of 32 values: a half scale, then 16 or 32 bytes of codes. They start at any
// halfword, and are only read.
#define HALFWORD_AT(data, i) (data[(i) >> 1] >> ((i) & 1u) * 16u & 0xffffu)
#define CODES_AT(data, i) (uvec4(HALFWORD_AT(data, i), HALFWORD_AT(data, (i) + 1u), 0u, 0u).xxyy >> uvec4(0, 8, 0, 8))
#define SCALE_AT(data, i) unpackHalf2x16(HALFWORD_AT(data, i)).x

#define SCALAR_q4_0 uint
#define VECTOR_q4_0 uint
#define READ_SCALAR_q4_0(data, i) READ_VECTOR_q4_0(data, (i >> 2))[i & 3u]
#define READ_VECTOR_q4_0(data, i) \
  (SCALE_AT(data, i / 8u * 9u) * (vec4(CODES_AT(data, i / 8u * 9u + 1u + i % 4u * 2u) >> (i & 4u) & 15u) - 8.0))

#define SCALAR_q8_0 uint
#define VECTOR_q8_0 uint
#define READ_SCALAR_q8_0(data, i) READ_VECTOR_q8_0(data, (i >> 2))[i & 3u]
#define READ_VECTOR_q8_0(data, i) \
  (SCALE_AT(data, i / 8u * 17u) * vec4(ivec4(CODES_AT(data, i / 8u * 17u + 1u + i % 8u * 2u) << 24) >> 24))

#endif
