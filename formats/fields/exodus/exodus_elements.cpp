#include "formats/fields/exodus/exodus_elements.hpp"

#include <map>

#include "base/text.hpp"

namespace oscar::formats {
namespace {

/// The candidate shapes for an element type, by its first three letters, in descending order of node count.
/// Each list of numbers gives the Exodus index of each VTK node, where the two orders differ.
const std::vector<ElementShape>* exodus_family(const std::string& type, std::size_t nodes) {
    static const std::map<std::string, std::vector<ElementShape>> families{
        {"hex",
         {{hexahedron27_cell, {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 16, 17,
                               18, 19, 12, 13, 14, 15, 23, 24, 25, 26, 21, 22, 20}},
          {hexahedron20_cell, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 12, 13, 14, 15}},
          {hexahedron_cell}}},
        {"wed",
         {{wedge18_cell, {0, 2, 1, 3, 5, 4, 8, 7, 6, 14, 13, 12, 9, 11, 10, 17, 16, 15}},
          {wedge15_cell, {0, 2, 1, 3, 5, 4, 8, 7, 6, 14, 13, 12, 9, 11, 10}},
          {wedge_cell, {0, 2, 1, 3, 5, 4}}}},
        {"tet", {{tetra10_cell}, {tetra_cell}}},
        {"pyr", {{pyramid13_cell}, {pyramid_cell}}},
        {"qua", {{quad9_cell}, {quad8_cell}, {quad_cell}}},
        {"tri", {{triangle6_cell}, {triangle_cell}}},
        {"bar", {{line3_cell}, {line_cell}}},
        {"sph", {{vertex_cell}}}};
    std::string name = lower_case(type).substr(0, 3);
    // A SHELL's shape depends on its node count. BEAM, TRUSS, EDGE, ROD and the like are all bars.
    if (name == "she") name = nodes == 2 ? "bar" : (nodes == 3 || nodes == 6 || nodes == 7 ? "tri" : "qua");
    for (const char* other : {"bea", "tru", "edg", "rod", "spr", "lin", "str"}) {
        if (name == other) name = "bar";
    }
    const auto found = families.find(name == "cir" || name == "poi" ? "sph" : name);
    return found != families.end() ? &found->second : nullptr;
}

}  // namespace

std::optional<ElementShape> exodus_shape(const std::string& type, std::size_t nodes) {
    const std::vector<ElementShape>* family = exodus_family(type, nodes);
    for (std::size_t i = 0; family != nullptr && i < family->size(); ++i) {
        const ElementShape& shape = (*family)[i];
        const std::size_t shape_nodes = node_count_of(shape.type);
        // Extra nodes are ignored, except past WEDGE18 and BAR3, whose higher orders are numbered otherwise.
        const bool must_match = shape.type == wedge18_cell || shape.type == line3_cell;
        if (must_match ? shape_nodes == nodes : shape_nodes <= nodes) return shape;
    }
    return std::nullopt;
}

std::vector<std::uint8_t> exodus_side(CellType type, long long side, bool is_3d) {
    std::vector<std::vector<std::uint8_t>> sides;
    switch (type) {
        case hexahedron_cell:
        case hexahedron20_cell:
        case hexahedron27_cell:
            sides = {{0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {0, 4, 7, 3}, {0, 3, 2, 1}, {4, 5, 6, 7}};
            break;
        case wedge_cell:
        case wedge15_cell:
        case wedge18_cell: sides = {{0, 1, 4, 3}, {1, 2, 5, 4}, {0, 3, 5, 2}, {0, 2, 1}, {3, 4, 5}}; break;
        case tetra_cell:
        case tetra10_cell: sides = {{0, 1, 3}, {1, 2, 3}, {0, 3, 2}, {0, 2, 1}}; break;
        case pyramid_cell:
        case pyramid13_cell: sides = {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {0, 4, 3}, {0, 3, 2, 1}}; break;
        case quad_cell:
        case quad8_cell:
        case quad9_cell: sides = {{0, 1, 2, 3}, {0, 3, 2, 1}, {0, 1}, {1, 2}, {2, 3}, {3, 0}}; break;
        case triangle_cell:
        case triangle6_cell: sides = {{0, 1, 2}, {0, 2, 1}, {0, 1}, {1, 2}, {2, 0}}; break;
        case line_cell:
        case line3_cell: sides = {{0, 1}, {1, 0}}; break;
        default: break;
    }
    // In a 2D mesh, the sides of a quad or a triangle are only its edges, so its two faces are dropped.
    if (dimension_of(type) == 2 && !is_3d && !sides.empty()) sides.erase(sides.begin(), sides.begin() + 2);
    return side >= 1 && side <= std::ssize(sides) ? sides[side - 1] : std::vector<std::uint8_t>();
}

}  // namespace oscar::formats
