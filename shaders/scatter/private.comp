// A workgroup adds `share` elements of the updates into its own copy of the target, which is in
// shared memory. The first copy starts from the target's values, and the others from zero.
#version 450
#define MORE_SIZES(X) X(1, slots)
#define MORE_PUSH_CONSTANTS uint outputs; uint share;
#include "include/tensors.glsl"
#include "scatter/updates.glsl"

SCALAR_INPUT(2, start, value)
SCALAR_OUTPUT(3, copies, value)

const uint LOADS_IN_FLIGHT = 4u;

shared uint words[FIXED(slots)];

#ifdef INTEGER_ARITHMETIC
#define TO_WORD uint
#define FROM_WORD int
void add(uint at, value v) { atomicAdd(words[at], uint(v)); }
#else
#define TO_WORD floatBitsToUint
#define FROM_WORD uintBitsToFloat
// Few devices have a float atomicAdd in shared memory. A wrong first guess only costs a round.
void add(uint at, value v) {
  uint found = words[at];
  uint assumed;
  do {
    assumed = found;
    found = atomicCompSwap(words[at], assumed, TO_WORD(FROM_WORD(assumed) + v));
  } while (found != assumed);
}
#endif

void main() {
  uint copy = workgroup_index();
  uint lane = gl_LocalInvocationID.x;
  if (copy >= ceil_div(push.count, push.share)) return;
  for (uint i = lane; i < push.outputs; i += WORKGROUP_SIZE) {
    words[i] = copy == 0u ? TO_WORD(load_start(i)) : 0u;
  }
  barrier();
  uint end = min(push.count, (copy + 1u) * push.share);
  for (uint first = copy * push.share + lane; first < end; first += LOADS_IN_FLIGHT * WORKGROUP_SIZE) {
    uint places[LOADS_IN_FLIGHT];
    value values[LOADS_IN_FLIGHT];
    [[unroll]] for (uint load = 0u; load < LOADS_IN_FLIGHT; ++load) {
      uint i = min(first + load * WORKGROUP_SIZE, end - 1u);
      uint update = i / push.slice_size;
      uint element = i - update * push.slice_size;
      places[load] = slot_of(update) * push.slice_size + element;
      values[load] = value_of(update, element);
    }
    [[unroll]] for (uint load = 0u; load < LOADS_IN_FLIGHT; ++load) {
      if (first + load * WORKGROUP_SIZE < end) add(places[load], values[load]);
    }
  }
  barrier();
  for (uint i = lane; i < push.outputs; i += WORKGROUP_SIZE) {
    store_copies(copy * push.outputs + i, FROM_WORD(words[i]));
  }
}
