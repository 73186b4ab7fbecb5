// The value of one element of a mirror pad, or with GRADIENT of its gradient. Axes are listed
// innermost first. The shader defines load_element() for its layout.
#include "include/indexing.glsl"

layout(push_constant) uniform Push {
  uint count;  // of elements or texels in the result
  uint shift;  // 0 to reflect, 1 to repeat the edge too
  uint sizes[RANK];
  uint befores[RANK];
  uint padded_sizes[RANK];
} push;

#ifdef GRADIENT
#define SOURCE_EXTENTS push.padded_sizes
#define RESULT_EXTENTS push.sizes
#else
#define SOURCE_EXTENTS push.sizes
#define RESULT_EXTENTS push.padded_sizes
#endif

#define Coordinates uint[RANK]

// Fills the coordinates from `first` on, from a row-major position among those axes.
#define UNRAVEL(position, first, at)                              \
  uint rest = position;                                           \
  [[unroll]] for (uint axis = first; axis + 1u < RANK; ++axis) {  \
    at[axis] = rest % RESULT_EXTENTS[axis];                       \
    rest /= RESULT_EXTENTS[axis];                                 \
  }                                                               \
  at[RANK - 1] = rest

Coordinates coordinates_of(uint position) {
  Coordinates at;
  UNRAVEL(position, 0u, at);
  return at;
}

uint choose(bool condition, uint if_so, uint if_not) {
#ifdef MASKS
  return uint(condition) * if_so + (1u - uint(condition)) * if_not;
#else
  if (condition) return if_so;
  return if_not;
#endif
}

uint dense_offset(Coordinates at) {
  uint offset = at[RANK - 1];
  [[unroll]] for (int axis = RANK - 2; axis >= 0; --axis) {
    offset = offset * SOURCE_EXTENTS[axis] + at[axis];
  }
  return offset;
}

value load_element(Coordinates at);

#ifndef GRADIENT
uint source_along(uint axis, uint padded) {
  uint before = push.befores[axis];
  uint size = push.sizes[axis];
  uint inside = padded - before;
  return choose(padded < before, before - padded - push.shift,
                choose(inside >= size, 2u * (size - 1u) - inside + push.shift, inside));
}

// `is_run` says whether four elements from here on are plain copies of four from there on.
Coordinates first_source(Coordinates at, out bool is_run) {
  is_run = at[0] >= push.befores[0] && at[0] + 4u <= push.befores[0] + push.sizes[0];
  [[unroll]] for (uint axis = 0u; axis < RANK; ++axis) at[axis] = source_along(axis, at[axis]);
  return at;
}

value element(Coordinates at) {
  bool is_run;
  return load_element(first_source(at, is_run));
}

#else
// Whether the paddings before and after hold a copy of this coordinate.
bvec2 is_copied(uint axis, uint inside) {
  uint after = push.padded_sizes[axis] - push.sizes[axis] - push.befores[axis];
  uvec2 from_edges = uvec2(inside, push.sizes[axis] - 1u - inside) + push.shift - 1u;  // may wrap
  return lessThan(from_edges, uvec2(push.befores[axis], after));
}

Coordinates first_source(Coordinates at, out bool is_run) {
  is_run = at[0] + 4u <= push.sizes[0] && !any(is_copied(0u, at[0] + 3u)) &&
           !any(is_copied(0u, at[0] + 1u)) && !any(is_copied(0u, at[0] + 2u));
  [[unroll]] for (uint axis = 0u; axis < RANK; ++axis) {
    is_run = is_run && !any(is_copied(axis, at[axis]));
    at[axis] += push.befores[axis];
  }
  return at;
}

// Adds up every combination of the element's one to three places along each axis.
value element(Coordinates at) {
  uvec3 places[RANK];
  uint counts[RANK];
  uint combinations = 1u;
  [[unroll]] for (uint axis = 0u; axis < RANK; ++axis) {
    bvec2 copied = is_copied(axis, at[axis]);
    uint before = push.befores[axis];
    uint copy_after = before + 2u * (push.sizes[axis] - 1u) - at[axis] + push.shift;
    places[axis] = uvec3(before + at[axis], choose(copied.x, before - at[axis] - push.shift, copy_after), copy_after);
    counts[axis] = 1u + uint(copied.x) + uint(copied.y);
    combinations *= counts[axis];
  }
  Coordinates source;
  [[unroll]] for (uint axis = 0u; axis < RANK; ++axis) source[axis] = places[axis].x;
  precise value total = load_element(source);
  for (uint combination = 1u; combination < combinations; ++combination) {
    uint digits = combination;
    [[unroll]] for (uint axis = 0u; axis < RANK; ++axis) {
      source[axis] = places[axis][digits % counts[axis]];
      digits /= counts[axis];
    }
    total += load_element(source);
  }
  return total;
}
#endif
