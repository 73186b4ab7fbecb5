// The types that a shader computes in: f32, unless a macro asks for half or integers.
#ifndef PRECISION_GLSL
#define PRECISION_GLSL

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require

#if defined(HALF_ARITHMETIC)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define value float16_t
#define value4 f16vec4
#elif defined(INTEGER_ARITHMETIC)
#define value int
#define value4 ivec4
#else
#define value float
#define value4 vec4
#endif

// Once a shader declares its rounding mode, NVIDIA's compiler fuses only what is written so.
#ifdef INTEGER_ARITHMETIC
#define multiply_add(a, b, sum) ((a) * (b) + (sum))
#else
#define multiply_add fma
#endif

#endif
