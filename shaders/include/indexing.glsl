// One-dimensional work on a dispatch that may have been folded into two dimensions.
// Folding can add workgroups at the end, so every shader checks its index.
#ifndef INDEXING_GLSL
#define INDEXING_GLSL

#include "include/constants.glsl"

#define MAX_RANK 8

// A shader defines this before any include to add members to its family's push constants.
#ifndef MORE_PUSH_CONSTANTS
#define MORE_PUSH_CONSTANTS
#endif

uint workgroup_index() { return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x; }
uint invocation_index() { return workgroup_index() * WORKGROUP_SIZE + gl_LocalInvocationID.x; }

uint ceil_div(uint a, uint b) { return (a + b - 1u) / b; }

#endif
