#include "libgadget/mesh/spectrum.h"

#include <cmath>
#include <numbers>

#include "libgadget/device/buffer.h"
#include "libgadget/mesh/bin_sets.h"
#include "libgadget/mesh/spectrum_kernels.h"

namespace weft {

std::vector<SpectrumBin> measure_spectrum(Context& context, const Pencils& pencils,
                                          View<const Complex> modes, double box) {
  Device& device = context.device;
  const Phase phase(device, "spectra");
  const Slabs& slabs = pencils.slabs;
  const size_t size = slabs.size;
  // Dividing by the aliased window is exact for a flat spectrum (Jing 2005, ApJ 620, 559).
  std::vector<float> cloud_power(slabs.row_modes());
  for (int n = 0; n < slabs.row_modes(); ++n) {
    cloud_power[n] = static_cast<float>(aliased_cloud_power(2 * std::numbers::pi * n / slabs.size));
  }
  const Buffer<float> window(device, cloud_power);
  const int sets = count_bin_sets(size, BinModes::kMostSets);
  Buffer<BinSums> plane_bins(device, sets * size);
  device.zero(plane_bins.view());
  const double bins_per_log = (slabs.size - 1) / std::log(std::numbers::sqrt3 * slabs.size / 2);
  device.for_each(size * slabs.count(),
                  BinModes{pencils, modes, window.view(), bins_per_log, sets, plane_bins.view()});

  std::vector<double> sums(3 * size);
  const auto by_plane = device.download(plane_bins.view().as<double>());
  for (size_t i = 0; i < by_plane.size(); ++i) sums[i % sums.size()] += by_plane[i];
  sums = context.comm.sum(sums);

  std::vector<SpectrumBin> spectrum;
  for (size_t bin = 0; bin < size; ++bin) {
    const double count = sums[3 * bin + 2];
    if (count == 0) continue;
    spectrum.push_back({2 * std::numbers::pi / box * sums[3 * bin] / count,
                        box * box * box * sums[3 * bin + 1] / count, static_cast<uint64_t>(count)});
  }
  return spectrum;
}

std::string spectrum_table(const std::vector<SpectrumBin>& spectrum, double scale_factor,
                           double growth) {
  std::string table = fmt::format(
      "# Total matter at a = {:.9g}, shot noise included\n# D1 = {:.9g}\n"
      "# k [h/Mpc]  P [(Mpc/h)^3]  modes  P/D1^2\n",
      scale_factor, growth);
  for (const auto& [wave_number, power, modes] : spectrum) {
    table += fmt::format("{:.7g} {:.7g} {} {:.7g}\n", wave_number, power, modes,
                         power / growth / growth);
  }
  return table;
}

}  // namespace weft
