// Deals the vectors of two tiles among a workgroup. The rows of a's have A_WIDTH of them. Within
// FOR_OWN_A(load), `load` counts an invocation's vectors.
const uint A_COUNT = SIZE(tile_m) * A_WIDTH;
const uint B_COUNT = A_WIDTH * SIZE(tile_n);
const uint A_LOADS = (A_COUNT - 1u) / WORKGROUP_SIZE + 1u;
const uint B_LOADS = (B_COUNT - 1u) / WORKGROUP_SIZE + 1u;

#define OWN_INDEX(load) (load * WORKGROUP_SIZE + gl_LocalInvocationID.x)
#define FOR_OWN(load, loads, count) \
  [[unroll]] for (uint load = 0u; load < loads; ++load) if (count % WORKGROUP_SIZE == 0u || OWN_INDEX(load) < count)
#define FOR_OWN_A(load) FOR_OWN(load, A_LOADS, A_COUNT)
#define FOR_OWN_B(load) FOR_OWN(load, B_LOADS, B_COUNT)

// A vector's place among rows of `width`. Where it can, it shows the compiler that all of an
// invocation's vectors are a constant apart.
#define ROW_OF(load, width) \
  (WORKGROUP_SIZE % (width) == 0u ? load * (WORKGROUP_SIZE / (width)) + gl_LocalInvocationID.x / (width) : OWN_INDEX(load) / (width))
#define COLUMN_OF(load, width) ((WORKGROUP_SIZE % (width) == 0u ? gl_LocalInvocationID.x : OWN_INDEX(load)) % (width))

// How far the tile after the one at k is. After the last it is 0, since a branch around the loads
// would have the compiler copy all their registers.
uint step_after(Slice slice, uint k) { return k + SIZE(tile_k) < slice.end_k ? SIZE(tile_k) : 0u; }
