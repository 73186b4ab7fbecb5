// Scatter without atomics. One invocation per target element scans a range of the updates and
// adds those aimed at it, in order.
#version 450
#define MORE_PUSH_CONSTANTS uint first_update; uint end_update;
#include "include/tensors.glsl"
#include "scatter/updates.glsl"

layout(binding = 2) restrict buffer Target { value target[]; };

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  uint slot = index / push.slice_size;
  uint element = index - slot * push.slice_size;

  precise value total = target[index];
  for (uint update = push.first_update; update < push.end_update; ++update) {
    if (slot_of(update) == slot) total += value_of(update, element);
  }
  target[index] = total;
}
