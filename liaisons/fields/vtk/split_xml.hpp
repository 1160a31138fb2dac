#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "stage/data/format.hpp"
#include "stage/geometry/geometry.hpp"

namespace oscar {

/// A VTK XML file taken apart. VTK's reader spends most of a step on base64 and on a mesh that it has read
/// before, so it gets only the mesh, and only when that is new.
struct SplitXml {
    std::vector<Field> fields;
    /// Joined, they are a file with no fields. Some are views of the bytes that were split.
    std::vector<std::string_view> mesh;
    std::list<std::string> own_text;

    Digest mesh_key() const;
    std::string mesh_file() const;
};

/// Nothing unless it is one piece with little-endian binary fields, plain or packed by zlib or LZ4, and all
/// is well.
std::optional<SplitXml> split_xml(std::string_view bytes, const WantedFields& wanted);

}  // namespace oscar
