#pragma once

// The particle file formats, each as a scanner and a reader, and the parsing helpers that they share.

#include <algorithm>

#include "base/binary_reader.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {

/// One particle format. Scanning prefixes each extent's `context` with `tag`, which selects the reader and is
/// removed before `read` is called.
struct Dialect {
    char tag;
    ScannerPtr (*scan)(const DataFile& file);
    ParticleSet (*read)(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
    /// Whether a step has this field only if it is wanted. Null if none is optional.
    bool (*is_optional)(const std::string& field) = nullptr;
};

inline bool any_field(const std::string& /*name*/) {
    return true;
}

extern const Dialect lammps_dump, xyz, gro, pdb, mmcif, psf, dcd, xtc, csv;

ScannerPtr scan_lammps_dump(const DataFile& file);
ScannerPtr scan_pdb(const DataFile& file);
ScannerPtr scan_mmcif(const DataFile& file);

// For telling the formats apart.
bool is_dcd(const DataFile& file);
bool is_xtc(const DataFile& file);
bool is_xyz_row(std::string_view line);
bool is_gro_row(std::string_view line);
bool is_pdb_atom(std::string_view line);
/// Whether a table has columns of positions, and several rows for each time.
bool is_particle_table(const DataFile& file);
/// An in-memory copy of a table whose rows are grouped by particle, sorted by time.
DataFile sort_rows_by_time(const DataFile& file);

/// Whether the text holds a control character other than white space.
inline bool has_control_character(std::string_view text) {
    return std::any_of(text.begin(), text.end(),
                       [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' '); });
}

/// The number that a line consists of, perhaps with a comment after it.
std::optional<double> lone_number(std::string_view line);
/// Throws if `count` is not a count, or is so large that the file must be damaged.
std::uint64_t checked_atom_count(double count, const Location& where);
/// The number after `key=` or `key:` in a title. A `key` with capitals matches in any letter case.
std::optional<double> number_after(std::string_view title, std::string_view key);

/// Particles that are tracked by row, with the ids 1, 2, 3 and so on, which all steps share.
ParticleSet particles_in_rows(PointSet points, const Extent& extent);
/// The same, but it throws if a position is not finite.
ParticleSet particles_in_rows(const std::vector<Vec3>& positions, const Extent& extent);
/// Throws if a position is not finite.
void check_finite_positions(const PointSet& atoms, const Extent& extent);
/// The origin that `set_points` would choose for positions that fill these bounds.
Vec3 origin_for(const Bounds& bounds);
/// Whether the origin is certain to be (0, 0, 0) for any positions of which some fill these bounds.
bool needs_no_origin(const Bounds& part);

inline constexpr double angstroms_per_nm = 10;

/// The unit cell from the lengths, angles and space group that PDB and mmCIF give.
std::optional<PeriodicCell> crystal_cell(const Vec3& lengths, const Vec3& angles, std::string_view group);
/// For formats that state no origin: a box that is filled by atoms round (0, 0, 0), as CHARMM and NAMD have
/// them, is centred there.
std::optional<PeriodicCell> cell_fitted_to_atoms(std::optional<PeriodicCell> cell, const Bounds& atom_bounds);

inline constexpr const char* assembly_notice =
    "the file also tells how copies of its atoms make up an assembly; those copies are left out";

}  // namespace oscar::formats
