#pragma once

// The folder layout of an OpenFOAM case, and the roles of the files in it.

#include <filesystem>
#include <string>

#include "formats/steps/format.hpp"

namespace oscar::formats {

/// What a companion of an OpenFOAM step is.
struct FoamRole {
    enum class Kind : std::uint8_t { mesh, field, included };

    Kind kind = Kind::field;
    std::string region;  ///< Empty for the default region.
    std::string folder;  ///< Such as `processor1`; empty for the case's own.
    std::string name;

    void fields(auto& visit) { visit(kind, region, folder, name); }
};

/// The file that stands for the case in this folder: its `controlDict` or, without one, a mesh's `boundary`.
/// Empty if it is no case.
std::string file_of_foam_case(const std::filesystem::path& folder);
bool stands_for_foam_case(const std::filesystem::path& file);
/// The inverse of `file_of_foam_case`.
std::filesystem::path folder_of_foam_case(const std::string& path);
/// Empty if the folder is missing.
std::vector<std::filesystem::path> sorted_entries_of(const std::filesystem::path& folder);
/// The path that an `#include` refers to, whether or not it exists.
std::string included_by_foam(const std::filesystem::path& root, const std::string& including,
                             std::string name);

struct FoamClass {
    std::size_t width = 0;  ///< Components per value; 0 unless it is a field on cells or points.
    bool on_cells = true;

    bool operator==(const FoamClass&) const = default;
};
/// Parses a class name such as `volSymmTensorField`.
FoamClass foam_class_named(std::string_view name);

}  // namespace oscar::formats
