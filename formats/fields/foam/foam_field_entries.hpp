#pragma once

// Opens the files of one OpenFOAM field, and checks their entries against the mesh. No long list is parsed
// yet, so this is also how a field is listed.

#include "formats/fields/foam/foam_case.hpp"
#include "formats/fields/foam/foam_patches.hpp"
#include "formats/fields/foam/foam_topology.hpp"

namespace oscar::formats {

/// Something that is left out, and its region.
using FoamOmission = std::pair<std::size_t, std::string>;

struct FoamFieldEntries {
    struct Piece {
        std::optional<FoamValues> inside;  ///< Unset if its region lacks the field, or it is left out there.
        FoamItem level{};
        /// For each of its patches, or for none if it has no values there. Those not read are unknown.
        std::vector<FoamCondition> conditions;
    };

    /// Points take their values from walls and openings, so those are read even when they are not shown.
    static bool is_read(const FoamPatch& patch, const FoamBoundary& boundary, const ShownPatches& shown) {
        return !patch.is_between_processors() &&
               (!boundary.patches[patch.joined_patch].is_constraint || shown[patch.joined_patch] != 0);
    }

    FoamClass kind;  ///< Its width is 0 if the field is left out everywhere.
    std::vector<Piece> pieces;
    std::vector<FoamOmission> omissions;
};

/// With `is_only_listed`, the values of the inside must not be copied.
FoamFieldEntries open_foam_field(const FoamStepFiles& files, const std::string& name,
                                 const FoamTopology& topology, const ShownPatches& shown,
                                 bool is_only_listed);

}  // namespace oscar::formats
