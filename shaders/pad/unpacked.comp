// A mirror pad or its gradient. An invocation takes ELEMENTS consecutive elements of the result.
#version 450
#include "include/tensors.glsl"
#include "pad/mirror.glsl"

SCALAR_INPUT(0, source, value)
SCALAR_OUTPUT(1, result, value)

value load_element(Coordinates at) { return load_source(dense_offset(at)); }

void main() {
  uint first = invocation_index() * ELEMENTS;
  for (uint i = 0u; i < ELEMENTS; ++i) {
    if (first + i < push.count) store_result(first + i, element(coordinates_of(first + i)));
  }
}
