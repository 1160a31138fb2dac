#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/for_each_index.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/common/text_arrays.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "formats/fields/vtk/xml_piece.hpp"

namespace oscar::formats {
namespace {

std::optional<double> time_in(const XmlArrays& file) {
    for (const char* name : time_array_names) {
        const pugi::xml_node array =
            file.root().select_node(fmt::format(".//FieldData/*[@Name='{}']", name).c_str()).node();
        const std::size_t count =
            array.empty() ? 0
                          : parse_count(array.attribute("NumberOfTuples").as_string("1"), "NumberOfTuples");
        if (count == 0) continue;
        return XmlArrays::holds_floats(array) ? shortest_decimal(file.read<float>(array, count)[0])
                                              : file.read<double>(array, count)[0];
    }
    return std::nullopt;
}

std::vector<MeshPiece> pieces_in(const std::string& path, std::string_view bytes, const FieldRequest& request,
                                 const PartMemo& memo, const pugi::xml_node& whole = {}) {
    if (bytes.rfind("</VTKFile>") == std::string::npos)
        throw Error(
            fmt::format("this file is cut short: it ends at byte {}, before `</VTKFile>`", bytes.size()))
            .in_file(path);
    const XmlArrays file(path, bytes);
    const std::string type = file.root().attribute("type").value();
    constexpr std::array known{"PolyData", "UnstructuredGrid", "StructuredGrid", "RectilinearGrid",
                               "ImageData"};
    if (std::ranges::count(known, type) == 0)
        throw Error(type.empty() ? "this is not a VTK file"
                                 : fmt::format("VTK files of the type {:.40} are not read", as_utf8(type)))
            .in_file(path);
    const pugi::xml_node grid = file.root().child(type.c_str());
    if (grid.empty()) throw Error(fmt::format("this file is damaged: it has no `{}`", type)).in_file(path);
    const std::vector<pugi::xml_node> nodes(grid.children("Piece").begin(), grid.children("Piece").end());
    std::vector<MeshPiece> pieces(nodes.size());
    try {
        time_in(file);  // the scan has left any damage there to be reported here
        for_each_index(nodes.size(), [&](std::size_t i) {
            pieces[i] = read_xml_piece(file, nodes[i], whole, request, memo.of_piece(i));
        });
    } catch (Error& error) {
        throw std::move(error).in_file(path);
    }
    return pieces;
}

/// Reads the pieces that a .pvti, .pvtr or .pvts file lists.
std::vector<MeshPiece> listed_pieces(const Extent& extent, std::string_view bytes,
                                     const FieldRequest& request, const PartMemo& memo) {
    const XmlArrays list(extent.path, bytes);
    const pugi::xml_node whole = list.root().child(list.root().attribute("type").value());
    std::vector<std::vector<MeshPiece>> by_file(extent.companions.size());
    for_each_index(by_file.size(), [&](std::size_t i) {
        const Companion& source = extent.companions[i];
        std::vector<MeshPiece>& own = by_file[i];
        own = pieces_in(source.path, DataFile(source.path, true).map_all().view, request, memo.of_piece(i),
                        whole);
        // A piece that counts its points from its own corner is put where the list says.
        if (own.size() == 1 && own[0].extent && !source.role.empty()) {
            const GridExtent listed = GridExtent::of(text_numbers(source.role));
            if (listed.dimensions == own[0].extent->dimensions) own[0].extent = listed;
        }
    });
    std::vector<MeshPiece> pieces;
    for (std::vector<MeshPiece>& own : by_file) std::ranges::move(own, std::back_inserter(pieces));
    return pieces;
}

}  // namespace

CellMesh read_vtk_xml(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    const auto [number, name] = split_context(extent.context);
    const FieldRequest request = request_for_arrays(extent, wanted);
    const PartMemo memo(extent, number);
    CellMesh geometry =
        assemble_pieces(extent.companions.empty() ? pieces_in(extent.path, bytes, request, memo)
                                                  : listed_pieces(extent, bytes, request, memo),
                        memo);
    geometry.part = name;
    return geometry;
}
std::optional<double> time_in_vtk_xml(std::string_view bytes) {
    return time_in(XmlArrays("", bytes, true));
}
}  // namespace oscar::formats
