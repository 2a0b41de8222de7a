#pragma once

#include <string>

#include "libgadget/io/piece_header.h"
#include "libgadget/params/params.h"

// What the files of other codes leave unsaid.
namespace weft {

// BoxSize, TimeBegin and the units.
ParamTable header_parameters();

// Takes what the header lacks from the given parameters, and refuses one that contradicts it.
// `params` must have header_parameters and cosmology_parameters.
void fill_header_gaps(Params& params, PieceHeader& header);

// The units in which this total mass suits the box; refuses with an InputError if none does.
Units infer_units(const std::string& file, const SnapshotHeader& header, double mass);

// The likeliest reason why the particles make this Omega0 and not the header's, as a sentence.
std::string mass_mismatch_cause(const SnapshotHeader& header, double measured);

}  // namespace weft
