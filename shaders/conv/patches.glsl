// Where a convolution's terms lie. Pairs are (across, down), and CHANNELS and FILTERS are a group's.
const uint TAPS = WINDOW.x * WINDOW.y;
const uint PIXELS = OUTPUT.x * OUTPUT.y;

uint place_in(uvec2 size, uint planes, uint image, uint plane, uvec2 at) {
#ifdef CHANNELS_LAST
  return ((image * size.y + at.y) * size.x + at.x) * planes + plane;
#else
  return ((image * planes + plane) * size.y + at.y) * size.x + at.x;
#endif
}

struct Tap {
  uint place;
  bool is_inside;  // or else in the padding
};

Tap tap_at(uint image, uint channel, uvec2 pixel, uvec2 offset) {
  // Before the first element it wraps around. The place is a sum, whose first part loops can keep.
  uvec2 corner = pixel * STRIDES - PADDINGS;
  uint place = place_in(INPUT, GROUPS * CHANNELS, image, 0u, corner) + place_in(INPUT, GROUPS * CHANNELS, 0u, channel, offset);
  return Tap(place, all(lessThan(corner + offset, INPUT)));
}

// Terms are in the order of the weights. A batch is a group, and without CHANNELS_LAST also an
// image; with it, pixels count through all images.
Tap tap_of(uint batch, uint pixel, uint term) {
#ifdef CHANNELS_LAST
  uint image = pixel / PIXELS;
  uint channel = term % CHANNELS;
  uint tap = term / CHANNELS;
#else
  uint image = batch / GROUPS;
  uint channel = term / TAPS;
  uint tap = term % TAPS;
#endif
  return tap_at(image, batch % GROUPS * CHANNELS + channel, uvec2(pixel % OUTPUT.x, pixel / OUTPUT.x % OUTPUT.y),
                uvec2(tap % WINDOW.x, tap / WINDOW.x) * DILATIONS);
}
