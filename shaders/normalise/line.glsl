// A line of a tensor along the normalised axis, walked by a whole workgroup or with SERIAL by one
// invocation. Within FOR_OWN(i), X(i) is an element. With KEPT, each invocation reads its elements
// once, and holds that many in registers. With VECTORS too, it moves them in aligned fours.
#ifdef SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "include/exponential.glsl"

layout(push_constant) uniform Push { uint lines; uint extent; uint inner; MORE_PUSH_CONSTANTS } push;

#ifdef CONTIGUOUS
#define INNER 1u
#else
#define INNER push.inner
#endif

// Within FOR_OWN(i), ELEMENT loads and EMIT stores the element at a place that is counted from i.
#ifdef VECTORS
#define LINE_INPUT(binding, name) VECTOR_INPUT(binding, name, vec4)
VECTOR_OUTPUT(1, result, vec4)
vec4 emitted;

void emit_lane(uint vector, uint lane, float result) {
  emitted[lane] = result;
  if (lane == 3u) store_result(vector, emitted);
}

// Four slots share the place of their vector.
#define PLACE_OF(slot) (4u * (slot / 4u * WORKGROUP_SIZE + gl_LocalInvocationID.x))
#define ELEMENT(name, place) load_##name((place) >> 2)[slot % 4u]
#define EMIT(place, result) emit_lane((place) >> 2, slot % 4u, result)
#else
#define LINE_INPUT(binding, name) SCALAR_INPUT(binding, name, float)
SCALAR_OUTPUT(1, result, float)

#define PLACE_OF(slot) (slot * WORKGROUP_SIZE + gl_LocalInvocationID.x)
#define ELEMENT(name, place) load_##name(place)
#define EMIT store_result
#endif

LINE_INPUT(0, x)

#if defined(SERIAL)
#define FOR_OWN(i) for (uint i = 0u; i < push.extent; ++i)
#elif defined(KEPT)
// Only the last SPARE slots can lie past the line's end.
#define FOR_OWN(i)                                                                            \
  [[unroll]] for (uint slot = 0u, i = PLACE_OF(0u); slot < KEPT; ++slot, i = PLACE_OF(slot)) \
    if (slot + SPARE < KEPT || i < push.extent)
#else
#define FOR_OWN(i) for (uint i = gl_LocalInvocationID.x; i < push.extent; i += WORKGROUP_SIZE)
#endif

#ifdef KEPT
float kept[KEPT];
#define X(i) kept[slot]
#else
#define X(i) load_x(start + i * INNER)
#endif

#ifdef SERIAL
uint line_index() { return invocation_index(); }
float meet(float own, bool takes_maximum) { return own; }
#else
uint line_index() { return workgroup_index(); }

// meet() gives every invocation the sum or the maximum over the workgroup.
#ifdef SUBGROUPS
#include "include/subgroups.glsl"

// Room for subgroups of any size. Meetings take the two sides by turns, which saves a barrier.
shared float partials[2][FIXED(workgroup_size)];
uint side = 0u;

float meet(float own, bool takes_maximum) {
  own = takes_maximum ? subgroupMax(own) : subgroupAdd(own);
  side ^= 1u;
  if (subgroupElect()) partials[side][gl_SubgroupID] = own;
  barrier();
  float total = partials[side][0];
  for (uint i = 1u; i < subgroup_count(); ++i) {
    total = takes_maximum ? max(total, partials[side][i]) : total + partials[side][i];
  }
  return total;
}
#else
shared float partials[FIXED(workgroup_size)];

float meet(float own, bool takes_maximum) {
  uint lane = gl_LocalInvocationID.x;
  barrier();
  partials[lane] = own;
  barrier();
  for (uint live = WORKGROUP_SIZE; live > 1u; live = (live + 1u) / 2u) {
    if (lane < live / 2u) {
      float other = partials[lane + (live + 1u) / 2u];
      partials[lane] = takes_maximum ? max(partials[lane], other) : partials[lane] + other;
    }
    barrier();
  }
  return partials[0];
}
#endif
#endif

// Returns the place of the line's first element.
uint open_line() {
  uint line = line_index();
  uint start = line / INNER * INNER * push.extent + line % INNER;
#ifdef KEPT
  // Without a branch, so that all the loads are in flight together.
  [[unroll]] for (uint slot = 0u; slot < KEPT; ++slot) {
    uint i = PLACE_OF(slot);
    if (slot + SPARE >= KEPT) i = min(i, push.extent - 1u);
    kept[slot] = ELEMENT(x, start + i * INNER);
  }
#endif
  return start;
}

#ifdef KEPT
// Four totals take the few terms by turns, so that no addition waits for the last.
#define Sum vec4

void accumulate(inout Sum sum, float term) {
  precise float total = sum.x + term;
  sum = vec4(sum.yzw, total);
}

float total_of(Sum sum) {
  precise float total = (sum.x + sum.y) + (sum.z + sum.w);
  return meet(total, false);
}
#else
// Kahan's sum, as (total, what it lacks). Thousands of like terms would otherwise drift together.
#define Sum vec2

void accumulate(inout Sum sum, float term) {
  precise float corrected = term + sum.y;
  precise float total = sum.x + corrected;
  precise float lacks = corrected - (total - sum.x);
  sum = vec2(total, lacks);
}

float total_of(Sum sum) { return meet(sum.x, false); }
#endif
