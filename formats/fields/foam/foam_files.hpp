#pragma once

// The files of one step of an OpenFOAM case, sorted by what they hold, and the hashes that stand for them.

#include <map>
#include <set>

#include "formats/fields/foam/foam_dictionary.hpp"
#include "formats/steps/format.hpp"

namespace oscar::formats {

/// One region in the case's own folder or in a processor's. A collated one holds many pieces.
struct FoamFolder {
    std::size_t region = 0;
    std::string name;
    std::map<std::string, std::string> mesh_paths;  ///< By the name of the file.
};

struct FoamFieldFiles {
    std::map<std::size_t, std::string> paths;  ///< By the index of the folder.
    std::set<std::string> included;
    Digest hash;  ///< Unset unless the field is wanted.
};

struct FoamStepFiles {
    explicit FoamStepFiles(const Extent& extent);

    /// The name of a patch or a field with that of its region, as the user sees it.
    std::string qualified_name(std::size_t region, const std::string& name) const;
    /// Only includes that the scan has found may be read, since no other file is in the step's key.
    FoamIncludes includes_of(const FoamFieldFiles& field) const;

    std::string case_path;
    bool is_initial;  ///< Time 0 is written by hand, and may hold fields for an earlier mesh.
    std::vector<std::string> regions;
    std::vector<FoamFolder> folders;  ///< In the order of their regions.
    std::map<std::string, FoamFieldFiles> fields;
    Digest points_hash;
    Digest topology_hash;  ///< Of the mesh's other files.
    Digest paths_hash;     ///< Tells steps apart without the content of their fields.
};

}  // namespace oscar::formats
