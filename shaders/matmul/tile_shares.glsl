// Deals the vectors of two tiles, whose rows have A_WIDTH and B_WIDTH of them, among a workgroup.
// Within FOR_OWN_A(load, i), `load` counts an invocation's vectors and `i` is one's place in the tile.
const uint A_COUNT = SIZE(tile_m) * A_WIDTH;
const uint B_COUNT = A_WIDTH * SIZE(tile_n);
const uint A_LOADS = (A_COUNT - 1u) / WORKGROUP_SIZE + 1u;
const uint B_LOADS = (B_COUNT - 1u) / WORKGROUP_SIZE + 1u;

#define FOR_OWN(load, i, loads, count)                                                                \
  [[unroll]] for (uint load = 0u, i = gl_LocalInvocationID.x; load < loads; ++load, i += WORKGROUP_SIZE) \
    if (count % WORKGROUP_SIZE == 0u || i < count)
#define FOR_OWN_A(load, i) FOR_OWN(load, i, A_LOADS, A_COUNT)
#define FOR_OWN_B(load, i) FOR_OWN(load, i, B_LOADS, B_COUNT)

// The terms to load while those at k are multiplied. After the last, any will do.
uint next_terms(Slice slice, uint k) { return k + SIZE(tile_k) < slice.end_k ? k + SIZE(tile_k) : k; }
