#include "tests/cuts/sample_meshes.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <map>
#include <numeric>
#include <random>

#include "geometry/cuts/drawing.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ideal_cell.hpp"
#include "geometry/meshes/point_index.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::test {

const std::vector<CellKind> solid_kinds{{10, 10, 4},  {12, 12, 8},  {13, 13, 6},  {14, 14, 5},  {42, 12, 8},
                                        {24, 10, 10}, {25, 12, 20}, {26, 13, 15}, {27, 14, 13}, {29, 12, 27},
                                        {31, 13, 12}, {32, 13, 18}, {33, 12, 24}, {71, 10, 4},  {71, 10, 20},
                                        {72, 12, 8},  {72, 12, 64}, {73, 13, 40}};
const std::vector<CellKind> surface_kinds{{5, 5, 3},  {6, 8, 4},   {7, 9, 4},  {9, 9, 4},
                                          {22, 5, 6}, {23, 9, 8},  {28, 9, 9}, {30, 9, 6},
                                          {34, 5, 7}, {69, 5, 10}, {70, 9, 16}};
const std::vector<CellKind> line_kinds{{3, 3, 2}, {4, 3, 2}, {21, 3, 3}};

namespace {

/// The corners of the cells that fill a box: a bit for each axis, or 8 for its middle.
std::vector<std::vector<unsigned>> cells_of_box(std::uint8_t type) {
    switch (type) {
        case line_cell: return {{0, 1}};
        case triangle_cell: return {{0, 1, 3}, {0, 3, 2}};
        case pixel_cell: return {{0, 1, 2, 3}};
        case quad_cell: return {{0, 1, 3, 2}};
        case tetra_cell:
            return {{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7}, {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}};
        case wedge_cell: return {{0, 1, 3, 4, 5, 7}, {0, 2, 3, 4, 6, 7}};
        case pyramid_cell:
            return {{0, 1, 3, 2, 8}, {4, 5, 7, 6, 8}, {0, 1, 5, 4, 8},
                    {2, 3, 7, 6, 8}, {0, 2, 6, 4, 8}, {1, 3, 7, 5, 8}};
        default: return {{0, 1, 3, 2, 4, 5, 7, 6}};
    }
}

/// From the numbers of boxes to the block. Each box keeps its straight edges.
Vec3 position_in_block(Vec3 at, const glm::ivec3& counts) {
    for (int axis = 0; axis < 3; ++axis) {
        const auto graded = [&](double i) { return i / counts[axis] * (0.8 + 0.2 * i / counts[axis]); };
        at[axis] =
            glm::mix(graded(std::floor(at[axis])), graded(std::floor(at[axis]) + 1), glm::fract(at[axis]));
    }
    return block_axes * at;
}

/// The places of the nodes of each cell in a unit box.
std::vector<std::vector<Vec3>> nodes_in_box(const CellKind& kind) {
    const geometry::IdealCell linear = geometry::linear_cell(kind.linear_type);
    const std::vector<Vec3> ideal = geometry::is_higher_order(kind.type)
                                        ? geometry::CellShapes().of(kind.type, kind.nodes).nodes
                                        : linear.nodes;
    std::vector<std::vector<Vec3>> cells;
    for (const std::vector<unsigned>& corners : cells_of_box(kind.linear_type)) {
        std::vector<Vec3>& nodes = cells.emplace_back(ideal.size(), Vec3(0));
        for (std::size_t node = 0; node < ideal.size(); ++node) {
            for (std::size_t i = 0; const unsigned bits : corners)
                nodes[node] += linear.weights_at(ideal[node])[i++] *
                               (bits == 8 ? Vec3(0.5) : Vec3(bits & 1U, bits >> 1U & 1U, bits >> 2U));
        }
    }
    return cells;
}

/// Its faces are wound either way.
void add_as_polyhedron(geometry::ConnectivityBuilder& cells, const std::vector<MeshIndex>& nodes) {
    std::vector<MeshIndex> stream{6};
    for (const auto& face : geometry::CellShapes().of(hexahedron_cell, 8).faces) {
        stream.push_back(4);
        for (const MeshIndex corner : face.corners) stream.push_back(nodes[corner]);
        if (stream.back() % 3 == 0) std::reverse(stream.end() - 4, stream.end());
    }
    cells.add_polyhedron(stream);
}

}  // namespace

CellMesh sample_block(const CellKind& kind, int count, bool is_shuffled) {
    const int dimension = dimension_of(kind.type);
    const glm::ivec3 counts(count, dimension > 1 ? count + 1 : 1, dimension > 2 ? count + 2 : 1);
    const std::vector<std::vector<Vec3>> pattern = nodes_in_box(kind);
    std::vector<int> boxes(counts.x * counts.y * counts.z);
    std::iota(boxes.begin(), boxes.end(), 0);
    if (is_shuffled) std::shuffle(boxes.begin(), boxes.end(), std::mt19937(1));
    geometry::PointIndex known;
    std::vector<Vec3> points;
    geometry::ConnectivityBuilder cells;
    std::vector<MeshIndex> nodes;
    for (const int box : boxes) {
        const Vec3 first = glm::ivec3(box % counts.x, box / counts.x % counts.y, box / counts.x / counts.y);
        for (const std::vector<Vec3>& cell : pattern) {
            nodes.clear();
            for (const Vec3& node : cell) {
                const auto [entry, is_new] =
                    known.try_emplace(glm::round((first + node) * 360.0), points.size());
                if (is_new) points.push_back(position_in_block(first + node, counts));
                nodes.push_back(entry->second);
            }
            if (kind.type == polyhedron_cell) add_as_polyhedron(cells, nodes);
            if (kind.type != polyhedron_cell) cells.add_cell(kind.type, nodes);
        }
    }
    CellMesh mesh;
    mesh.set_points(points);
    geometry::set_cells(mesh, std::move(cells));
    return mesh;
}

CellMesh sample_grid(int count, bool is_lattice) {
    const glm::ivec3 counts(count, count + 1, count + 2);
    const glm::ivec3 sides = is_lattice ? glm::ivec3(2) : counts + 1;
    std::vector<Vec3> points(sides.x * sides.y * sides.z);
    for (int i = 0; i < std::ssize(points); ++i) {
        const Vec3 at = glm::ivec3(i % sides.x, i / sides.x % sides.y, i / sides.x / sides.y);
        points[i] = is_lattice ? block_axes * at : position_in_block(at, counts);
    }
    CellMesh mesh;
    mesh.set_points(points);
    geometry::set_shared_cells(
        mesh, {.grid = {counts.x + 1, counts.y + 1, counts.z + 1}, .is_lattice = is_lattice});
    return mesh;
}

Field sampled(const std::string& name, const CellMesh& mesh, const Function& function, bool on_cells) {
    std::vector<double> values(on_cells ? mesh.cells->cell_count() : mesh.point_count());
    std::array<MeshIndex, 8> scratch{};
    for (MeshIndex i = 0; i < std::ssize(values); ++i) {
        const std::span<const MeshIndex> points =
            on_cells ? mesh.cells->corners_of(i, scratch) : std::span<const MeshIndex>(&i, 1);
        Vec3 sum(0);
        for (const MeshIndex point : points) sum += Vec3(mesh.point_at(point));
        values[i] = function(sum / static_cast<double>(points.size()));
    }
    return field_from(name, std::move(values), 1, on_cells);
}

SurfaceMeasures measures_of_skin(const CellMesh& mesh) {
    const TriangleMesh skin = geometry::SkinOp().apply(mesh);
    SurfaceMeasures found;
    std::unordered_map<std::uint64_t, int> passes;
    for (const Triangle& t : skin.triangles) {
        const Vec3 first = skin.points[t[0]];
        const Vec3 area = glm::cross(Vec3(skin.points[t[1]]) - first, Vec3(skin.points[t[2]]) - first) / 2.0;
        found.area += glm::length(area);
        found.vector_area += area;
        found.volume += glm::dot(area, first) / 3;
        for (std::size_t i = 0; i < 3; ++i) {
            const auto [low, high] = std::minmax(t[i], t[(i + 1) % 3]);
            if (low != high) passes[std::uint64_t{low} << 32U | high] += low == t[i] ? 1 : -1;
        }
    }
    found.is_closed = std::ranges::all_of(passes, [](const auto& edge) { return edge.second == 0; });
    return found;
}

double length_of_lines(const CellMesh& mesh) {
    const ParticleSet wires = geometry::WiresOp{1}.apply(mesh);
    double length = 0;
    for (const auto& [from, to] : *wires.bonds) length += glm::distance(wires.points[from], wires.points[to]);
    return length;
}

void with_threads(int count, const std::function<void()>& work) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
    tbb::task_arena(count).execute(work);
}

}  // namespace oscar::test
