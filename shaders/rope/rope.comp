// Rotary embedding, in f32. An invocation works out the angles of one pair, or with VECTORS of four,
// and turns them in HEADS heads. Those past the last pair copy. HAZARD rounds the angles to half.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "include/exponential.glsl"
#include "include/nearest_half.glsl"
#include "include/sine.glsl"

#ifdef VECTORS
#define Run vec4
#define LANES 4u
#define RUN_INPUT VECTOR_INPUT
#define LANE(run, i) run[i]
VECTOR_OUTPUT(1, result, Run)
#else
#define Run float
#define LANES 1u
#define RUN_INPUT SCALAR_INPUT
#define LANE(run, i) run
SCALAR_OUTPUT(1, result, Run)
#endif

RUN_INPUT(0, x, Run)

layout(push_constant) uniform Push {
  uint count;
  uint heads;
  uint tokens;
  uint width;    // of a row, in runs
  uint turning;  // half of the runs that turn
  uint batch_stride;
  float step_head;  // with the rest, the logarithm of the ratio of two frequencies
  float step_rest;
} push;

#ifdef TABLES
RUN_INPUT(2, cos, Run)
RUN_INPUT(3, sin, Run)

void find_angles(uint token, uint unit, out Run cosines, out Run sines) {
  cosines = load_cos(token * push.turning + unit);
  sines = load_sin(token * push.turning + unit);
}
#else
SCALAR_INPUT(2, positions, float)

void find_angles(uint token, uint unit, out Run cosines, out Run sines) {
  float position = load_positions(token);
  cosines = sines = Run(0.0);
  [[unroll]] for (uint lane = 0u; lane < LANES; ++lane) {
    float pair = float(unit * LANES + lane);
    precise float angle = position * exponential(pair * push.step_head, pair * push.step_rest);
#ifdef HAZARD
    angle = nearest_half(angle);
#endif
    LANE(cosines, lane) = cosine(angle);
    LANE(sines, lane) = sine(angle);
  }
}
#endif

void turn(inout Run a, inout Run b, Run cosines, Run sines) {
#if defined(VECTORS) && defined(INTERLEAVED)
  Run first = vec4(a.xz, b.xz) * cosines - vec4(a.yw, b.yw) * sines;
  Run second = vec4(a.xz, b.xz) * sines + vec4(a.yw, b.yw) * cosines;
  a = vec4(first.x, second.x, first.y, second.y);
  b = vec4(first.z, second.z, first.w, second.w);
#else
  Run first = a * cosines - b * sines;
  b = a * sines + b * cosines;
  a = first;
#endif
}

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  uint units = ceil_div(push.width, 2u);
  uint groups = ceil_div(push.heads, HEADS);
  uint unit = index % units;
  uint token = index / units % push.tokens;
  uint group = index / units / push.tokens;
  uint batch = group / groups;
  uint first_head = group % groups * HEADS;

  bool turns = unit < push.turning;
  uvec2 columns = min(2u * unit + uvec2(0u, 1u), push.width - 1u);
#ifndef INTERLEAVED
  if (turns) columns = unit + uvec2(0u, push.turning);
#endif
#define PLACES(i) (((batch * push.heads + min(first_head + i, push.heads - 1u)) * push.tokens + token) * push.width + columns)

  // The loads are in flight while the angles are worked out.
  Run a[HEADS];
  Run b[HEADS];
  [[unroll]] for (uint i = 0u; i < HEADS; ++i) {
    a[i] = load_x(PLACES(i).x);
    b[i] = load_x(PLACES(i).y);
  }
  Run cosines;
  Run sines;
  find_angles(batch * push.batch_stride + token, min(unit, push.turning - 1u), cosines, sines);
  [[unroll]] for (uint i = 0u; i < HEADS; ++i) {
    if (turns) turn(a[i], b[i], cosines, sines);
    if (first_head + i < push.heads) {
      store_result(PLACES(i).x, a[i]);
      store_result(PLACES(i).y, b[i]);
    }
  }
}
