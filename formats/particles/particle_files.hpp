#pragma once

// The entry point for particle files: LAMMPS dumps, XYZ, GRO, PDB, mmCIF, PSF, DCD, XTC and tables.

#include "formats/steps/format.hpp"

namespace oscar::formats {

/// All the particle formats as one. Each file's format is detected from its content, or else from its name.
extern const Format particle_format;

/// Whether the content is that of such a format. A table counts only if it is plainly one of particles.
bool is_particle_file(const DataFile& file);

inline constexpr std::string_view particle_table_format = "table of particles";
/// In seconds, the stamp that has become time 0 in a table of particles. Unset if it has no stamps.
std::optional<long double> particle_table_origin(const DataFile& file);

struct ParticleFiles {
    std::vector<std::string> trajectory;
    std::string topology;  ///< Empty if no file is a topology.
};

/// Separates the topology from the trajectory: it is a PSF, or the one text file among binary trajectories.
ParticleFiles classify_particle_files(const std::vector<std::string>& paths);

}  // namespace oscar::formats
