// A stage of a reduction along an outer axis. A workgroup takes one window of `strip` neighbouring
// columns, and the invocations of a column share its rows.
#version 450
#define MORE_PUSH_CONSTANTS uint strip;
#include "include/tensors.glsl"
#include "reduce/window_terms.glsl"

const uint FOURS_IN_FLIGHT = 4u;

shared partial slots[FIXED(workgroup_size)];

void main() {
  uint strips = ceil_div(push.inner, push.strip);
  uint line = workgroup_index() / strips;
  if (line >= push.count / push.inner) return;
  uint slot = gl_LocalInvocationID.x;
  uint column = workgroup_index() % strips * push.strip + slot % push.strip;
  uint index = line * push.inner + min(column, push.inner - 1u);
  Window window = window_of(index);

  uint sharers = WORKGROUP_SIZE / push.strip;
  partial total = IDENTITY;
  for (uint first = slot / push.strip * 4u; first < window.size; first += FOURS_IN_FLIGHT * 4u * sharers) {
    partial batch = fold_terms(window, first);
    [[unroll]] for (uint i = 1u; i < FOURS_IN_FLIGHT; ++i) {
      batch = combine(batch, fold_terms(window, first + i * 4u * sharers));
    }
    total = combine(total, batch);
  }
  slots[slot] = total;
  barrier();
  if (slot >= push.strip || column >= push.inner) return;
  for (uint i = 1u; i < sharers; ++i) total = combine(total, slots[slot + i * push.strip]);
  emit(index, window, total);
}
