// A workgroup sums a row of n, and ends with a tree. sum.cl is the same.
#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Push { uint n; };
shared float part[256];

void main() {
  uint lane = gl_LocalInvocationID.x, row = gl_WorkGroupID.x;
  float sum = 0.0;
  for (uint i = lane; i < n; i += 256) sum += x[row * n + i];
  part[lane] = sum;
  barrier();
  for (uint live = 128; live > 0; live >>= 1) {
    if (lane < live) part[lane] += part[lane + live];
    barrier();
  }
  if (lane == 0) y[row] = part[0];
}
