#include "tests/flow/bent_meshes.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/connectivity_builder.hpp"

namespace oscar::test {
namespace {

std::vector<int> shuffled_numbers(std::size_t count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::shuffle(numbers, std::mt19937(7));
    return numbers;
}

/// Places are counted in halves of a brick.
class CubeMesher {
public:
    CubeMesher(int side, Formula3 bend)
        : halves_(2 * side + 1),
          bend_(std::move(bend)),
          indices_(static_cast<std::size_t>(halves_) * halves_ * halves_, -1) {}

    void add_brick(const std::string& kind, const glm::ivec3& cell, int number) {
        const glm::ivec3 low = 2 * cell;
        const std::vector<MeshIndex> corners = nodes_of(hexahedron_cell, low, 2);
        const auto add_of_corners = [&](std::uint8_t type, const std::vector<std::vector<int>>& lists) {
            for (std::vector<MeshIndex> list : lists) {
                for (MeshIndex& corner : list) corner = corners[corner];
                cells_.add_cell(type, list);
            }
        };
        if (kind == "tets") {
            add_of_corners(
                tetra_cell,
                {{0, 1, 2, 6}, {0, 2, 3, 6}, {0, 3, 7, 6}, {0, 7, 4, 6}, {0, 4, 5, 6}, {0, 5, 1, 6}});
        } else if (kind == "wedges") {
            add_of_corners(wedge_cell, {{0, 2, 1, 4, 6, 5}, {0, 3, 2, 4, 7, 6}});
        } else if (kind == "quadratic") {
            cells_.add_cell(hexahedron20_cell, nodes_of(hexahedron20_cell, low, 2));
        } else if (kind == "polyhedra" || (kind == "mixed" && number % 2 == 0)) {
            add_polyhedron(corners);
        } else if (kind == "split" && number % 3 == 0) {
            for (std::vector<MeshIndex> face : faces_of(corners)) {
                face.push_back(point_at(low + 1));
                cells_.add_cell(pyramid_cell, face);
            }
        } else if (kind == "hanging" && low.x + low.y + low.z < halves_ / 2) {
            for (int i = 0; i < 8; ++i)
                cells_.add_cell(hexahedron_cell,
                                nodes_of(hexahedron_cell, low + glm::ivec3(i % 2, i / 2 % 2, i / 4), 1));
        } else {
            cells_.add_cell(hexahedron_cell, corners);
        }
    }

    CellMesh finish() {
        CellMesh mesh;
        mesh.set_points(positions_);
        geometry::set_cells(mesh, std::move(cells_));
        return mesh;
    }

private:
    MeshIndex point_at(const glm::ivec3& place) {
        MeshIndex& index = indices_[place.x + halves_ * (place.y + halves_ * place.z)];
        if (index >= 0) return index;
        positions_.push_back(bend_(Vec3(place) / (halves_ - 1.0)));
        return index = static_cast<MeshIndex>(positions_.size()) - 1;
    }

    std::vector<MeshIndex> nodes_of(std::uint8_t type, const glm::ivec3& low, double size) {
        std::vector<MeshIndex> nodes;
        for (const Vec3& node : shapes_.of(type, node_count_of(type)).nodes)
            nodes.push_back(point_at(low + glm::ivec3(node * size)));
        return nodes;
    }

    std::vector<std::vector<MeshIndex>> faces_of(const std::vector<MeshIndex>& corners) {
        std::vector<std::vector<MeshIndex>> faces;
        for (const auto& face : shapes_.of(hexahedron_cell, 8).faces) {
            for (MeshIndex& corner : faces.emplace_back(face.corners)) corner = corners[corner];
        }
        return faces;
    }

    void add_polyhedron(const std::vector<MeshIndex>& corners) {
        std::vector<MeshIndex> stream{6};
        for (const std::vector<MeshIndex>& face : faces_of(corners))
            stream.insert(stream.end(), {4, face[0], face[1], face[2], face[3]});
        cells_.add_polyhedron(stream);
    }

    int halves_;
    Formula3 bend_;
    std::vector<MeshIndex> indices_;
    std::vector<Vec3> positions_;
    geometry::CellShapes shapes_;
    geometry::ConnectivityBuilder cells_;
};

}  // namespace

CellMesh cube_of_cells(const std::string& kind, int side, const Formula3& bend) {
    CubeMesher mesher(side, bend);
    for (const int i : shuffled_numbers(static_cast<std::size_t>(side) * side * side))
        mesher.add_brick(kind, {i % side, i / side % side, i / side / side}, i);
    return mesher.finish();
}

Vec3 bent(const Vec3& at) {
    return at + 0.04 * Vec3(std::sin(3 * at.y + 4 * at.z), std::sin(5 * at.x * at.z),
                            std::cos(2 * at.x - 3 * at.y));
}

Vec3 sheared(const Vec3& at) {
    return Mat3(1, 0.2, -0.1, 0.3, 0.8, 0.25, -0.2, 0.1, 1.3) * at;
}

double reach_in_sheared_cube(const Vec3& position) {
    static const Mat3 to_cube =
        glm::inverse(Mat3(sheared({1, 0, 0}), sheared({0, 1, 0}), sheared({0, 0, 1})));
    const Vec3 from_middle = glm::abs(to_cube * position - 0.5);
    return std::max({from_middle.x, from_middle.y, from_middle.z});
}

Field field_at_points(const CellMesh& mesh, const std::string& name, const Formula3& formula) {
    std::vector<float> values;
    for (std::size_t point = 0; point < mesh.point_count(); ++point) {
        const Vec3f value = formula(mesh.origin + Vec3(mesh.point_at(point)));
        values.insert(values.end(), {value.x, value.y, value.z});
    }
    return Field::of(name, std::move(values), 3);
}

CellMesh without_memo(CellMesh mesh) {
    Connectivity cells = *mesh.cells;
    cells.memo = std::make_shared<Memo>();
    mesh.cells = std::make_shared<const Connectivity>(std::move(cells));
    return mesh;
}

}  // namespace oscar::test
