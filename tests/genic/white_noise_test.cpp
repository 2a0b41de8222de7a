#include "libgenic/white_noise.h"

#include <gsl/gsl_rng.h>

#include <complex>
#include <memory>

#include "libgenic/ranlux.h"
#include "tests/support.h"

namespace weft {
namespace {

using Mode = std::complex<double>;

// The whole mesh, on every rank.
class Noise {
 public:
  Noise(Device& device, int size, Realisation realisation)
      : size_(size),
        modes_(device.download(white_noise(device, {size, 1, 0}, realisation).view())) {}

  Mode operator()(int x, int y, int z) const {
    const Complex mode =
        modes_[((x + size_) % size_ * size_ + (y + size_) % size_) * (size_ / 2 + 1) + z];
    return {mode.re, mode.im};
  }

 private:
  int size_;
  std::vector<Complex> modes_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(gaussian_field)

BOOST_AUTO_TEST_CASE(ranlux_equals_gsl_bit_for_bit) {
  const std::unique_ptr<gsl_rng, decltype(&gsl_rng_free)> reference(gsl_rng_alloc(gsl_rng_ranlxd1),
                                                                    gsl_rng_free);
  for (const uint32_t seed : {0U, 1U, 181170U, 0x7fffffffU, 0x9abcdef1U}) {
    gsl_rng_set(reference.get(), seed);
    Ranlux random(seed);
    int differing = 0;
    for (int i = 0; i < 10000; ++i)
      differing += random.uniform() != gsl_rng_uniform(reference.get()) ? 1 : 0;
    BOOST_TEST(differing == 0);
  }
}

WEFT_DEVICE_TEST(modes_are_those_of_mp_genic_on_any_mesh) {
  for (const int size : {8, 14}) {
    const Noise rayleigh(context.device, size, {.seed = 181170, .fixed_amplitude = false});
    BOOST_TEST(std::abs(rayleigh(0, 0, 1) - Mode(0.28860124, -0.36707154)) < 1e-6);
    BOOST_TEST(std::abs(rayleigh(1, 0, 0) - Mode(-0.59993558, 0.52451912)) < 1e-6);
    BOOST_TEST(std::abs(rayleigh(1, 2, 3) - Mode(1.33060376, 0.74216953)) < 1e-6);
    BOOST_TEST(std::abs(rayleigh(-1, 1, 0) - Mode(0.53403291, -0.33581378)) < 1e-6);
    const Noise inverted(context.device, size, {.seed = 181170, .inverted = true});
    BOOST_TEST(std::abs(inverted(1, 2, 3) + Mode(0.87333538, 0.48711940)) < 1e-6);
  }
}

WEFT_DEVICE_TEST(the_end_planes_are_hermitian) {
  constexpr int kSize = 6;
  const Noise noise(context.device, kSize, {.seed = 7, .fixed_amplitude = false});
  for (const int z : {0, kSize / 2}) {
    for (int x = 0; x < kSize; ++x) {
      for (int y = 0; y < kSize; ++y) {
        BOOST_TEST(noise(x, y, z) == std::conj(noise(-x, -y, z)));
        BOOST_TEST((noise(x, y, z) == Mode()) == (x + y + z == 0));
      }
    }
  }
}

WEFT_DEVICE_TEST(each_pencil_has_its_part_of_the_whole_field) {
  constexpr int kSize = 34;
  const Realisation realisation{.seed = 7, .fixed_amplitude = false};
  const Noise whole(context.device, kSize, realisation);
  // In one, two and four strips, of which the last two leave a rank idle.
  for (const int ranks : {3, 5, 17}) {
    int equal = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Pencils own(kSize, ranks, rank);
      const auto modes =
          context.device.download(white_noise(context.device, own, realisation).view());
      for (int i = 0; i < std::ssize(modes); ++i) {
        const int row = i / own.z_count;
        const Mode expected = whole(row / own.x_count, own.first_x + row % own.x_count,
                                    own.first_z + i % own.z_count);
        equal += Mode(modes[i].re, modes[i].im) == expected ? 1 : 0;
      }
    }
    BOOST_TEST(equal == kSize * kSize * (kSize / 2 + 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
