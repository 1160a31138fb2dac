#pragma once

#include "formats/steps/format.hpp"

namespace oscar {

/// Every format of particles. Each file's own is told from its content, or else from its name.
extern const Format particle_format;

/// Whether the content is that of such a format. A table counts only if it is plainly one of particles.
bool holds_particles(const DataFile& file);

struct ParticleFiles {
    std::vector<std::string> run;
    std::string topology;  ///< Empty if none of them is one.
};

/// Tells a topology from the parts of a run: it is a PSF, or the text file among binary trajectories.
ParticleFiles sort_particle_files(const std::vector<std::string>& paths);

}  // namespace oscar
