// The matrix units' peak: a loop of products that loads nothing. Each subgroup has SUMS independent
// sums, to which it adds a product and its opposite ROUNDS times, so that they stay near 1.
#version 450
#pragma use_vulkan_memory_model
#define SIDE 16
#include "include/matrices.glsl"
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { float16_t x[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };

void main() {
  Left a;
  Right b[SUMS];
  Sums sums[SUMS];
  coopMatLoad(a, x, 0, SIDE, BY_ROWS);
  Left opposite = -a;
  [[unroll]] for (uint i = 0; i < SUMS; ++i) {
    coopMatLoad(b[i], x, (i + 1) * SIDE * SIDE, SIDE, BY_ROWS);
    sums[i] = Sums(1.0 / SUMS);
  }
  for (uint round = 0; round < ROUNDS; ++round) {
    [[unroll]] for (uint i = 0; i < SUMS; ++i) sums[i] = coopMatMulAdd(a, b[i], sums[i]);
    [[unroll]] for (uint i = 0; i < SUMS; ++i) sums[i] = coopMatMulAdd(opposite, b[i], sums[i]);
  }
  [[unroll]] for (uint i = 1; i < SUMS; ++i) sums[0] += sums[i];
  coopMatStore(sums[0], result, (gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID) * SIDE * SIDE, SIDE, BY_ROWS);
}
