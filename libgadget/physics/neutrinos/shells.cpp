#include "libgadget/physics/neutrinos/shells.h"

#include <cmath>

#include "libgadget/mesh/wave_table.h"

namespace weft {
namespace {

std::vector<SampledShell> list_shells(int mesh_size) {
  // Of the squared wave number. A ratio that falls as k^-2 is then interpolated to 0.2%.
  constexpr double kWidening = 1.125;
  // The only shell that would be empty: no three squares add up to it.
  constexpr int kWithoutModes = 7;
  const int limit = mesh_size / 2 * (mesh_size / 2);
  std::vector<SampledShell> shells;
  for (int begin = 1, end = 0; begin < limit; begin = end) {
    end = std::max(begin + 1, static_cast<int>(std::lround(begin * kWidening)));
    if (end * kWidening > limit) end = limit;
    const auto stride = static_cast<int>(std::ceil(std::sqrt(end) / SampledShell::kReach));
    if (begin != kWithoutModes) shells.push_back({begin, end, stride});
  }
  return shells;
}

}  // namespace

Shells::Shells(Context& context, const Pencils& pencils) : context_(&context), pencils_(pencils) {
  const std::vector<SampledShell> shells = list_shells(pencils.slabs.size);
  for (const SampledShell& shell : shells) {
    wave_numbers_.push_back(std::pow(shell.begin * (shell.end - 1.0), 0.25));
  }
  std::vector<float> places(WaveTable::size_for(shells.back().end),
                            static_cast<float>(shells.size() - 1));
  places[0] = 0;
  for (size_t entry = 1, below = 0; entry < places.size(); ++entry) {
    const double length = std::sqrt(double{WaveTable::square_at(entry)});
    if (length >= wave_numbers_.back()) break;
    while (wave_numbers_[below + 1] <= length) ++below;
    const double part = std::log(length / wave_numbers_[below]) /
                        std::log(wave_numbers_[below + 1] / wave_numbers_[below]);
    places[entry] = static_cast<float>(static_cast<double>(below) + part);
  }
  shells_ = {context.device, shells};
  places_ = {context.device, places};
}

std::vector<double> Shells::amplitudes(View<const Complex> modes) const {
  Device& device = context_->device;
  Buffer<SampleSums> sums(device, shells_.size() * SampledShell::kSide * SampledShell::kSide);
  device.for_each(sums.size(), SumShellRows{pencils_, shells_.view(), modes, sums.view()});
  while (sums.size() > shells_.size()) {
    DoubleBuffer fold(device, sums, sums.size() / SampledShell::kSide);
    device.for_each(fold.next().size(), FoldShellSums{fold.prev(), fold.next()});
    fold.swap();
  }
  const std::vector<double> pairs = context_->comm.sum(device.download(sums.view().as<double>()));
  std::vector<double> amplitudes(shells_.size());
  for (size_t i = 0; i < amplitudes.size(); ++i) {
    amplitudes[i] = std::sqrt(pairs[2 * i] / pairs[2 * i + 1]);
  }
  return amplitudes;
}

Buffer<float> Shells::interpolate(const std::vector<double>& at_shells) const {
  Device& device = context_->device;
  const Buffer<float> nodes(device, std::vector<float>(at_shells.begin(), at_shells.end()));
  Buffer<float> values(device, places_.size());
  device.for_each(values.size(), InterpolateShells{places_.view(), nodes.view(), values.view()});
  return values;
}

}  // namespace weft
