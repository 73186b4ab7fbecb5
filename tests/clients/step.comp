// y = x * scale + bias, on 256 floats that arrive in the way that a macro names.
#version 450
#extension GL_EXT_buffer_reference : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float bias = 0;

layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(push_constant) uniform Constants {
  float scale;
#ifdef ADDRESSES
  Floats source;
  Floats target;
#endif
};

#if defined(FROM_IMAGE)
layout(binding = 0) uniform sampler3D picture;
#elif defined(FROM_TEXELS)
layout(binding = 0) uniform samplerBuffer texels;
#elif !defined(ADDRESSES)
layout(binding = 0) buffer X { float x[]; };
#endif

#if defined(TO_IMAGE)
layout(binding = 1, rgba16f) writeonly uniform image3D picture;
#elif defined(TO_HALVES)
layout(binding = 1) buffer Y { uint y[]; };
#elif !defined(ADDRESSES)
layout(binding = 1) buffer Y { float y[]; };
#endif

#ifdef UNIFORM
layout(binding = 2) uniform More { float gain; };
#else
const float gain = 1;
#endif

void main() {
  uint i = gl_GlobalInvocationID.x;
  ivec3 texel = ivec3(i % 8, i / 8 % 8, i / 64);
#if defined(FROM_IMAGE)
  float value = texelFetch(picture, texel, 0).g;
#elif defined(FROM_TEXELS)
  float value = texelFetch(texels, int(i)).r;
#elif defined(ADDRESSES)
  float value = source.at[i];
#else
  float value = x[i];
#endif
  value = value * gain * scale + bias;
#if defined(TO_IMAGE)
  imageStore(picture, texel, vec4(1, value, 2, 3));
#elif defined(TO_HALVES)
  y[i] = packHalf2x16(vec2(value, -value));
#elif defined(ADDRESSES)
  target.at[i] = value;
#else
  y[i] = value;
#endif
}
