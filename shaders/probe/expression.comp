// Evaluates EXPRESSION once for each element of a and b, which come from buffers so that the
// compiler cannot work it out.
#version 450
#ifdef HALVES
#extension GL_EXT_shader_16bit_storage : require
#endif
#ifdef HALF_ARITHMETIC
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#ifdef SUBGROUPS
#extension GL_KHR_shader_subgroup_ballot : require
#endif
#include "include/indexing.glsl"

layout(binding = 0) readonly buffer A { float a_values[]; };
layout(binding = 1) readonly buffer B { float b_values[]; };
#ifdef HALVES
layout(binding = 2) writeonly buffer Result { float16_t results[]; };
#define STORED float16_t
#else
layout(binding = 2) writeonly buffer Result { float results[]; };
#define STORED float
#endif

layout(push_constant) uniform Push { uint count; } push;

float mediump_sum(float a, float b) {
  mediump float x = a;
  mediump float y = b;
  mediump float sum = x + y;
  return sum;
}

float precise_difference(float a, float b) {
  precise float result = ((a + b) - a) - b;
  return result;
}

// Each step depends on the last, so that the loop cannot be solved.
float count_steps(float a, float b) {
  float steps = 0.0;
  for (uint i = 0u; i < uint(a); ++i) steps = steps * b + 1.0;
  return steps;
}

void main() {
  uint index = invocation_index();
  float a = a_values[min(index, push.count - 1u)];
  float b = b_values[min(index, push.count - 1u)];
  float result = EXPRESSION;
  if (index < push.count) results[index] = STORED(result);
}
