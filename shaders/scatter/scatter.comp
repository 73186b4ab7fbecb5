// Applies updates to a target by METHOD. One invocation per element of an update.
#version 450
#define CLEAR 0
#define STORE 1
#define ATOMIC_ADD 2
#define CAS 3
#if METHOD == ATOMIC_ADD && !defined(INTEGER_ARITHMETIC)
#extension GL_EXT_shader_atomic_float : require
#endif
#include "include/tensors.glsl"
#include "scatter/updates.glsl"

#if METHOD == CLEAR || METHOD == STORE

SCALAR_OUTPUT(2, target, value)
// Duplicate indices race only when clearing, and then all write the same zero.
void apply(uint at, value v) { store_target(at, METHOD == CLEAR ? value(0) : v); }

#elif METHOD == ATOMIC_ADD

layout(binding = 2) buffer Target { value target[]; };
void apply(uint at, value v) { atomicAdd(target[at], v); }

#else

layout(binding = 2) coherent buffer Target { uint words[]; };

#if defined(HALF_ARITHMETIC)
// Two halves share a word, and the neighbour's bits go back untouched.
uint word_of(uint at) { return at >> 1; }
uint with_added(uint word, uint at, value v) {
  f16vec2 pair = unpackFloat2x16(word);
  uint sums = packFloat2x16(pair + v);
  uint mine = 0xffffu << (at & 1u) * 16u;
  return sums & mine | word & ~mine;
}
#elif defined(INTEGER_ARITHMETIC)
uint word_of(uint at) { return at; }
uint with_added(uint word, uint at, value v) { return word + uint(v); }
#else
uint word_of(uint at) { return at; }
uint with_added(uint word, uint at, value v) { return floatBitsToUint(uintBitsToFloat(word) + v); }
#endif

// Compares bits, not floats, so that a NaN cannot keep the loop spinning.
void apply(uint at, value v) {
  uint found = words[word_of(at)];
  uint assumed;
  do {
    assumed = found;
    found = atomicCompSwap(words[word_of(at)], assumed, with_added(assumed, at, v));
  } while (found != assumed);
}

#endif

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  uint update = index / push.slice_size;
  uint element = index - update * push.slice_size;
  apply(slot_of(update) * push.slice_size + element, value_of(update, element));
}
