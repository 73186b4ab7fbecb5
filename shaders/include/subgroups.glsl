#ifndef SUBGROUPS_GLSL
#define SUBGROUPS_GLSL

#include "include/constants.glsl"

// One driver's gl_NumSubgroups leaves out a last subgroup that is not full, and subgroups may be
// smaller than gl_SubgroupSize.
uint subgroup_count() { return max(gl_NumSubgroups, (WORKGROUP_SIZE - 1u) / gl_SubgroupSize + 1u); }

#endif
