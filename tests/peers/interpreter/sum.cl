kernel void sum(global const float* x, global float* y, uint n) {
  local float part[256];
  uint lane = get_local_id(0), row = get_group_id(0);
  float sum = 0.0f;
  for (uint i = lane; i < n; i += 256) sum += x[row * n + i];
  part[lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint live = 128; live > 0; live >>= 1) {
    if (lane < live) part[lane] += part[lane + live];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) y[row] = part[0];
}
