#pragma once

#include "libgadget/mesh/mesh_fft.h"
#include "libgadget/mesh/spectrum.h"
#include "libgadget/step/module.h"

namespace weft {

// Matter that no particle stands for, and whose modes are in phase with the particles'. Gravity
// calls these at each full step, in this order and on all ranks, and may do so twice at one time.
class MeshCompanion {
 public:
  virtual ~MeshCompanion() = default;

  // The last moment at which masses may change.
  virtual void before_deposit(const Step& step) = 0;
  // From MassMesh::modes. Returns its own density's modes over those, as a WaveTable up to the
  // Nyquist frequency; or nothing if it has none.
  virtual Buffer<float> respond(const Step& step, View<const Complex> modes) = 0;
  // For snapshots: turns the spectrum of those modes, in Mpc/h, into that of all matter.
  virtual void complete_spectrum(std::vector<SpectrumBin>& spectrum) = 0;
};

// What gravity offers through Setup::shared.
struct SharedMesh {
  MeshFft* fft;
  MeshCompanion* companion = nullptr;  // for one module to set
};

// Writes `stem`-A.txt. The table's first line must tell its scale factor from any other.
void write_spectrum_file(const std::filesystem::path& stem, double a, const std::string& table);

}  // namespace weft
