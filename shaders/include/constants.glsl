// Workgroup and tile sizes, in the form that CONSTANTS names. Before any include, a shader lists
// those that it has beside workgroup_size, each with an id from 1:
//
//   #define MORE_SIZES(X) X(1, tile_m) X(2, tile_n)
//
// SIZE(tile_m) is then for arithmetic, and FIXED(tile_m) for array extents. They differ only in
// the uniform form, since a compiler must know how much memory a shader takes.
#ifndef CONSTANTS_GLSL
#define CONSTANTS_GLSL

#define CONSTANTS_literal 0
#define CONSTANTS_const 1
#define CONSTANTS_spec 2
#define CONSTANTS_uniform 3

#ifndef MORE_SIZES
#define MORE_SIZES(X)
#endif

#if CONSTANTS == CONSTANTS_literal
#define FIXED(name) GIVEN_##name
#define SIZE(name) GIVEN_##name

#elif CONSTANTS == CONSTANTS_const
#define DECLARE_SIZE(id, name) const uint size_##name = GIVEN_##name;
DECLARE_SIZE(0, workgroup_size)
MORE_SIZES(DECLARE_SIZE)
#define FIXED(name) size_##name
#define SIZE(name) size_##name

#elif CONSTANTS == CONSTANTS_spec
#define DECLARE_SIZE(id, name) layout(constant_id = id) const uint size_##name = 1u;
DECLARE_SIZE(0, workgroup_size)
MORE_SIZES(DECLARE_SIZE)
#define FIXED(name) size_##name
#define SIZE(name) size_##name

#else
#define DECLARE_SIZE(id, name) uint size_##name;
layout(binding = 7) uniform Sizes {
  DECLARE_SIZE(0, workgroup_size)
  MORE_SIZES(DECLARE_SIZE)
};
#define FIXED(name) GIVEN_##name
#define SIZE(name) size_##name
#endif

#if CONSTANTS == CONSTANTS_spec
layout(local_size_x_id = 0) in;
#else
layout(local_size_x = FIXED(workgroup_size)) in;
#endif

#define WORKGROUP_SIZE SIZE(workgroup_size)

#endif
