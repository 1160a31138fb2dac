#pragma once

#include <string>
#include <vector>

#include "formats/fields/exodus/netcdf_file.hpp"

namespace oscar {

/// What the file's variables are called for one kind of thing that has results.
struct ExodusKind {
    const char* title;   ///< For the user.
    const char* count;   ///< The dimension.
    const char* prefix;  ///< Of its names and ids.
    const char* values;
};
inline constexpr ExodusKind exodus_nodes{"node", "", "", "nod"};
inline constexpr ExodusKind exodus_blocks{"block", "num_el_blk", "eb", "elem"};
inline constexpr ExodusKind exodus_side_sets{"side set", "num_side_sets", "ss", "sset"};
inline constexpr ExodusKind exodus_node_sets{"node set", "num_node_sets", "ns", "nset"};

std::vector<std::string> variables_of(const NetcdfFile& file, const ExodusKind& kind);
/// The name under which a block or a set keeps a variable. Both count from 0.
std::string values_of_set(const ExodusKind& kind, std::size_t variable, std::size_t set);
bool set_has_results(const NetcdfFile& file, const ExodusKind& kind, std::size_t set);
/// One that has no name is called by its id.
std::vector<std::string> names_of_sets(const NetcdfFile& file, const ExodusKind& kind);

}  // namespace oscar
