#pragma once

// Finds out which files of an OpenFOAM time are fields, and what they include, from their first bytes.

#include "formats/fields/foam/foam_case.hpp"
#include "formats/fields/foam/foam_listings.hpp"

namespace oscar::formats {

/// A region's files at one time, in the case's own folder or in a processor's.
struct FoamResults {
    FoamRole role;
    const FoamFiles* files;
};

struct FoundFoamFields {
    std::vector<Companion> companions;
    std::set<std::string> surface_fields;
    std::set<std::string> included_folders;
};

/// `results` are those of one region and time, in all folders.
FoundFoamFields find_foam_fields(const std::filesystem::path& root, const std::vector<FoamResults>& results,
                                 bool is_initial);

/// The word that follows each occurrence of these keywords in the text.
std::vector<std::string> words_after(std::string_view text, std::initializer_list<std::string_view> keys);

/// The size of a file as it is stored, or 0 if it is gone.
std::uint64_t stored_size(const std::string& path);

}  // namespace oscar::formats
