#pragma once

// Which of a step's fields a reader is to read, and whether it is to list the others.

#include "formats/steps/format.hpp"
#include "geometry/meshes/join_meshes.hpp"

namespace oscar::formats {

struct FieldRequest {
    geometry::WantedFields wanted;
    bool lists_unread = false;

    static FieldRequest of(const Extent& extent, geometry::WantedFields wanted) {
        return {std::move(wanted), extent.lists_unread_fields};
    }

    bool reads(std::string_view name) const { return is_wanted(wanted, name); }
    /// Whether the field is read or listed.
    bool covers(std::string_view name) const { return lists_unread || reads(name); }
};

/// A file that states more components may be damaged, so such a field is read, which checks it.
inline constexpr std::size_t max_listed_width = 1000;

inline void list_unread(CellMesh& mesh, std::string name, std::size_t width, bool on_cells) {
    geometry::add_unread_field(
        mesh, {.name = std::move(name), .on_cells = on_cells, .components = std::vector<Range>(width)});
}

}  // namespace oscar::formats
