// Cooperative matrices of SIDE × SIDE: Left and Right factors in half, their f32 Sums, and those
// rounded to HalfSums. It comes before any other include.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#ifdef GL_KHR_cooperative_matrix
#extension GL_KHR_cooperative_matrix : require
#define Left coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>
#define HalfSums coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor

#else
// An old compiler has only NVIDIA's dialect, which kernels/shader/matrices.hpp turns into the standard.
#extension GL_NV_cooperative_matrix : require
#define coopMatLoad coopMatLoadNV
#define coopMatStore coopMatStoreNV
#define coopMatMulAdd coopMatMulAddNV
#define BY_ROWS false
#define BY_COLUMNS true
// Only there to give each part a type of its own.
layout(constant_id = 0) const uint right_side = SIDE;
layout(constant_id = 1) const uint left_side = SIDE;
#define Left fcoopmatNV<16, gl_ScopeSubgroup, SIDE, left_side>
#define Right fcoopmatNV<16, gl_ScopeSubgroup, right_side, SIDE>
#define Sums fcoopmatNV<32, gl_ScopeSubgroup, SIDE, SIDE>
#define HalfSums fcoopmatNV<16, gl_ScopeSubgroup, SIDE, SIDE>
#endif
