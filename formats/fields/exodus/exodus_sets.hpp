#pragma once

// Finds the names and results of an Exodus II file's nodes, element blocks, side sets and node sets.

#include <string>
#include <vector>

#include "formats/fields/exodus/netcdf_file.hpp"

namespace oscar::formats {

/// How the NetCDF variables are named for one kind of entity that has results.
struct ExodusEntityKind {
    const char* title;   ///< The kind's name in messages.
    const char* count;   ///< The NetCDF dimension that counts them.
    const char* prefix;  ///< The prefix of the variables that hold their names and ids.
    const char* values;
};
inline constexpr ExodusEntityKind exodus_nodes{"node", "", "", "nod"};
inline constexpr ExodusEntityKind exodus_blocks{"block", "num_el_blk", "eb", "elem"};
inline constexpr ExodusEntityKind exodus_side_sets{"side set", "num_side_sets", "ss", "sset"};
inline constexpr ExodusEntityKind exodus_node_sets{"node set", "num_node_sets", "ns", "nset"};

std::vector<std::string> variables_of(const NetcdfFile& file, const ExodusEntityKind& kind);
/// The NetCDF variable that holds one result of one block or set. Both indices count from 0.
std::string values_of_set(const ExodusEntityKind& kind, std::size_t variable, std::size_t set);
bool set_has_results(const NetcdfFile& file, const ExodusEntityKind& kind, std::size_t set);
/// The names of all blocks or sets of a kind. An unnamed one is called by its id.
std::vector<std::string> names_of_sets(const NetcdfFile& file, const ExodusEntityKind& kind);

}  // namespace oscar::formats
