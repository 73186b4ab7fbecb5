// A part is QUADS times four terms of one block: WORDS of its words, whose codes have CODE_BITS.
layout(binding = 1) restrict readonly buffer b_block { uint b_data[]; };

const uint WORDS = QUADS * CODE_BITS / 8u;
const uint PARTS_PER_BLOCK = 8u / QUADS;
const uint BLOCK_HALFWORDS = 1u + 2u * CODE_BITS;

// As they lie in memory, where the codes may start in the middle of a word.
struct Weights {
  uint scale;
  uint words[WORDS + 1u];
  bool starts_in_middle;
};

uint own_part(uint first_k) { return first_k / (4u * QUADS) + gl_LocalInvocationID.x; }
bool has_part(Slice slice, uint first_k) { return own_part(first_k) * 4u * QUADS < slice.end_k; }

// Which four of its block's terms go with a part's quad. High nibbles are 16 terms further on.
uint quad_in_block(uint part, uint quad) { return part % PARTS_PER_BLOCK * WORDS + quad % WORDS + quad / WORDS * 4u; }

Weights load_weights(Slice slice, uint column, uint first_k) {
  uint part = own_part(first_k);
  uint block = ((slice.b + column * push.k) / 32u + part / PARTS_PER_BLOCK) * BLOCK_HALFWORDS;
  uint first = (block >> 1) + part % PARTS_PER_BLOCK * WORDS;
  Weights weights;
  weights.starts_in_middle = (block & 1u) == 0u;
  weights.scale = b_data[block >> 1];
  [[unroll]] for (uint i = 0u; i <= WORDS; ++i) weights.words[i] = b_data[first + i];
  return weights;
}

float scale_of(Weights weights) { return unpackHalf2x16(weights.starts_in_middle ? weights.scale : weights.scale >> 16).x; }

uint word_of(Weights weights, uint i) {
  return weights.starts_in_middle ? weights.words[i] >> 16 | weights.words[i + 1u] << 16 : weights.words[i + 1u];
}

#ifdef INTEGER_DOT
layout(binding = 0) restrict readonly buffer a_block { ivec4 a_data[]; };

int factors[BYTES][QUADS];
float factor_scale;
int offsets[BYTES];  // they take the nibbles' excess of 8 from a sum

#ifdef GL_EXT_integer_dot_product
#define dot_of_bytes dotPacked4x8EXT
#else
int dot_of_bytes(int a, int b) {
  ivec4 products = (ivec4(a) << ivec4(24, 16, 8, 0) >> 24) * (ivec4(b) << ivec4(24, 16, 8, 0) >> 24);
  return products.x + products.y + products.z + products.w;
}
#endif

void load_factors(Slice slice, uint row, uint first_k) {
  uint part = own_part(first_k);
  uint block = (2u * BYTES + 1u) * ((slice.a + row * push.k) / 32u + part / PARTS_PER_BLOCK);
  factor_scale = intBitsToFloat(a_data[block + 2u * BYTES].x);
  [[unroll]] for (uint plane = 0u; plane < BYTES; ++plane) {
    offsets[plane] = 0;
    [[unroll]] for (uint i = 0u; i < QUADS; ++i) {
      uint quad = quad_in_block(part, i);
      factors[plane][i] = a_data[block + 2u * plane + quad / 4u][WORDS >= 4u ? i % 4u : quad % 4u];
      if (CODE_BITS == 4) offsets[plane] = offsets[plane] + dot_of_bytes(factors[plane][i], int(0xf8f8f8f8u));
    }
  }
}

float product_with(Weights weights) {
  int sums[BYTES] = offsets;
  [[unroll]] for (uint i = 0u; i < QUADS; ++i) {
    uint word = word_of(weights, i % WORDS);
    int codes = int(CODE_BITS == 4 ? word >> i / WORDS * 4u & 0x0f0f0f0fu : word);
    [[unroll]] for (uint plane = 0u; plane < BYTES; ++plane) sums[plane] += dot_of_bytes(factors[plane][i], codes);
  }
  // An int holds the sum of two planes, but not of three.
  float sum = float(BYTES == 1u ? sums[0] : sums[BYTES - 1u] * 256 + sums[BYTES / 3u]);
  if (BYTES == 3u) sum = sum * 256.0 + float(sums[0]);
  return sum * factor_scale * scale_of(weights);
}

#else
vec4 factors[QUADS];

void load_factors(Slice slice, uint row, uint first_k) {
  uint part = own_part(first_k);
  [[unroll]] for (uint i = 0u; i < QUADS; ++i) {
    factors[i] = a_quad(slice, row, part / PARTS_PER_BLOCK * 32u + 4u * quad_in_block(part, i) + uvec4(0u, 1u, 2u, 3u));
  }
}

// Converting integers is slow on GPUs. So the code at `bit` stays where it is, under an exponent that
// makes that bit worth one.
float code_at(uint word, uint bit) {
  uint exponent = 150u - bit << 23;
  uint half_range = 1u << CODE_BITS - 1;
  uint flipped = CODE_BITS == 8 ? half_range << bit : 0u;
  // An instruction holds one constant. Not knowing that this is 0, the compiler keeps the other in a register.
  uint zero = push.batches >> 31;
  precise float code = uintBitsToFloat(word & 2u * half_range - 1u << bit ^ (exponent | flipped) + zero) -
                       uintBitsToFloat(exponent | half_range << bit);
  return code;
}

float product_with(Weights weights) {
  float sum = 0.0;
  [[unroll]] for (uint i = 0u; i < QUADS; ++i) {
    uint word = word_of(weights, i % WORDS);
    [[unroll]] for (uint j = 0u; j < 4u; ++j) {
      sum = fma(factors[i][j], code_at(word >> j / 2u * 16u, j % 2u * 8u + i / WORDS * 4u), sum);
    }
  }
  return sum * scale_of(weights);
}
#endif
