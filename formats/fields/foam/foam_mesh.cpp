#include "formats/fields/foam/foam_mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/grid_points.hpp"

namespace oscar::formats {
namespace {

using Label = MeshIndex;

/// The faces of one cell, each wound about its outward normal, in the layout of CellLists::faces.
class CellFaces {
public:
    void start() {
        stream_.assign(1, 0);
        triangles_ = quads_ = 0;
    }

    void add(std::span<const Label> face, bool is_reversed, const std::vector<Label>& point_indices) {
        ++stream_[0];
        if (face.size() == 3) triangle_at_ = stream_.size();
        if (face.size() == 4) quad_at_ = stream_.size();
        triangles_ += face.size() == 3 ? 1 : 0;
        quads_ += face.size() == 4 ? 1 : 0;
        stream_.push_back(static_cast<Label>(face.size()));
        for (std::size_t i = 0; i < face.size(); ++i)
            stream_.push_back(point_indices[face[is_reversed ? face.size() - 1 - i : i]]);
    }

    void add_cell_to(geometry::ConnectivityBuilder& mesh) {
        const auto is = [&](Label triangles, Label quads) {
            return triangles_ == triangles && quads_ == quads && stream_[0] == triangles + quads;
        };
        const CellType type = is(0, 6)   ? hexahedron_cell
                              : is(2, 3) ? wedge_cell
                              : is(4, 1) ? pyramid_cell
                              : is(4, 0) ? tetra_cell
                                         : polyhedron_cell;
        if (type != polyhedron_cell && find_corners(type)) return mesh.add_cell(type, corners_);
        mesh.add_polyhedron(stream_);
    }

private:
    /// Orders the corners: a base face, then the far ends of the edges that leave it. False if that fails.
    bool find_corners(CellType type) {
        const std::size_t at = type == hexahedron_cell || type == pyramid_cell ? quad_at_ : triangle_at_;
        const auto base = std::span(stream_).subspan(at + 1, stream_[at]);
        corners_.assign(base.begin(), base.end());
        // Only a wedge's base faces outwards in VTK.
        if (type != wedge_cell) std::reverse(corners_.begin(), corners_.end());
        for (std::size_t i = 0; corners_.size() < node_count_of(type); ++i) {
            const Label next = end_of_edge(corners_[i], base);
            if (next < 0 || std::ranges::count(corners_, next) > 0) return false;
            corners_.push_back(next);
        }
        return true;
    }

    Label end_of_edge(Label start, std::span<const Label> base) const {
        for (std::size_t at = 1; at < stream_.size(); at += 1 + stream_[at]) {
            const Label size = stream_[at];
            for (Label i = 0; i < size; ++i) {
                if (stream_[at + 1 + i] != start) continue;
                const Label end = stream_[at + 1 + (i + 1) % size];
                if (std::ranges::find(base, end) == base.end()) return end;
            }
        }
        return -1;
    }

    std::vector<Label> stream_;
    std::vector<Label> corners_;
    Label triangles_ = 0;
    Label quads_ = 0;
    std::size_t triangle_at_ = 0;
    std::size_t quad_at_ = 0;
};

bool are_all_below(const std::vector<Label>& labels, std::size_t limit) {
    return std::ranges::all_of(labels, [&](Label label) { return static_cast<std::size_t>(label) < limit; });
}

}  // namespace

bool FoamPatch::is_constraint() const {
    return type == "empty" || type == "wedge" || type.starts_with("symmetry") || type.starts_with("cyclic") ||
           type.starts_with("nonConformal") || type == "internal" || is_between_processors();
}

FoamMesh::FoamMesh(std::map<std::string, FoamTokenizer> texts, const FoamIncludes& includes) {
    std::vector<double> numbers;
    texts.at("points").take_list(numbers, 3, 1);
    points = geometry::positions_from(numbers, 3);
    read_faces(texts.at("faces"));
    read_cells(texts.at("owner"), texts.at("neighbour"));
    read_patches(texts.at("boundary"), includes, cell_faces_.size() - owner.size());
}

void FoamMesh::read_faces(FoamTokenizer& text) {
    if (text.class_name() == "faceCompactList") {
        text.take_list(face_offsets_, 1, 1);
        text.take_list(face_points_, 1, 1);
        if (face_offsets_.empty()) face_offsets_.push_back(0);
    } else {
        face_offsets_.push_back(0);
        const std::size_t count = text.take_count();
        text.expect("(");
        for (std::size_t i = 0; i < count; ++i) {
            text.take_list(face_points_, 1, 1);
            face_offsets_.push_back(static_cast<Label>(face_points_.size()));
        }
        text.expect(")");
    }
    const auto is_no_face = [](std::int64_t begin, std::int64_t end) { return end - begin < 3; };
    if (face_offsets_[0] != 0 || face_offsets_.back() != std::ssize(face_points_) ||
        std::ranges::adjacent_find(face_offsets_, is_no_face) != face_offsets_.end())
        throw Error("the sizes of these faces are damaged").in_file(text.path());
    if (!are_all_below(face_points_, points.size()))
        throw Error(fmt::format("a face names a point that is not among the {} of the mesh", points.size()))
            .in_file(text.path());
}

void FoamMesh::read_cells(FoamTokenizer& owners, FoamTokenizer& neighbours) {
    const std::size_t faces = face_offsets_.size() - 1;
    std::vector<Label> neighbour;
    owners.take_list(owner, 1, faces);
    neighbours.take_list(neighbour, 1, faces);
    // Old versions give the boundary's faces the neighbour -1.
    while (!neighbour.empty() && neighbour.back() == -1) neighbour.pop_back();
    const std::string mismatch_message =
        fmt::format("these cells do not fit the mesh's {}", counted(faces, "face"));
    if (owner.size() != faces || !are_all_below(owner, faces))
        throw Error(mismatch_message).in_file(owners.path());
    if (neighbour.size() > faces || !are_all_below(neighbour, faces))
        throw Error(mismatch_message).in_file(neighbours.path());

    cell_offsets_.assign(faces + 1, 0);
    for (const Label cell : owner) ++cell_offsets_[cell + 1];
    for (const Label cell : neighbour) ++cell_offsets_[cell + 1];
    while (cell_offsets_.size() > 1 && cell_offsets_.back() == 0) cell_offsets_.pop_back();
    if (std::any_of(cell_offsets_.begin() + 1, cell_offsets_.end(), [](Label count) { return count < 4; }))
        throw Error("a cell has fewer than four faces, so this file or `neighbour` is damaged")
            .in_file(owners.path());
    std::partial_sum(cell_offsets_.begin(), cell_offsets_.end(), cell_offsets_.begin());
    cell_faces_.resize(cell_offsets_.back());
    std::vector<Label> next = cell_offsets_;
    for (Label i = 0; i < std::ssize(owner); ++i) cell_faces_[next[owner[i]]++] = i;
    for (Label i = 0; i < std::ssize(neighbour); ++i) cell_faces_[next[neighbour[i]]++] = -1 - i;
}

void FoamMesh::read_patches(FoamTokenizer& text, const FoamIncludes& includes, std::size_t inner_faces) {
    if (text.peek() != "(") text.take_count();
    text.expect("(");
    std::size_t next = inner_faces;
    for (const FoamEntry& entry : read_foam_dictionary(text, ")", includes, 1).entries) {
        const FoamDictionary own = entry.dictionary ? *entry.dictionary : FoamDictionary();
        const double size = parse_number(own.word("nFaces")).value_or(-1);
        if (parse_number(own.word("startFace")) != static_cast<double>(next) ||
            !(size >= 0 && size <= static_cast<double>(owner.size() - next)))
            throw Error(
                fmt::format("the faces of the patch `{:.60}` do not fit the mesh", as_utf8(entry.key)))
                .in_file(text.path());
        FoamPatch patch{.name = without_foam_quotes(entry.key),
                        .type = own.word("type"),
                        .neighbour = own.word("neighbourPatch"),
                        .start = next,
                        .size = static_cast<std::size_t>(size)};
        if (const FoamEntry* groups = own.find("inGroups")) patch.groups = groups->words;
        if (patch.type != "patch") patch.groups.push_back(patch.type);
        next += patch.size;
        patches.push_back(std::move(patch));
    }
    if (next != owner.size())
        throw Error("these patches do not cover the mesh's boundary").in_file(text.path());
}

std::span<const Label> FoamMesh::face(std::size_t index) const {
    return std::span(face_points_)
        .subspan(face_offsets_[index], face_offsets_[index + 1] - face_offsets_[index]);
}

std::pair<Vec3, Vec3> FoamMesh::centre_and_area(std::size_t index) const {
    const std::span<const Label> corners = face(index);
    Vec3 mean(0);
    for (const Label corner : corners) mean += points[corner] / static_cast<double>(corners.size());
    Vec3 area(0);
    Vec3 moment(0);
    double weight = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec3 a = points[corners[i]] - mean;
        const Vec3 b = points[corners[(i + 1) % corners.size()]] - mean;
        const Vec3 own = glm::cross(a, b) / 2.0;
        area += own;
        weight += glm::length(own);
        moment += glm::length(own) * (a + b) / 3.0;
    }
    return {weight > 0 ? mean + moment / weight : mean, area};
}

Vec3 FoamMesh::centre_of_cell(std::size_t cell) const {
    std::vector<std::pair<Vec3, Vec3>> sides;
    Vec3 mean(0);
    for (Label at = cell_offsets_[cell]; at < cell_offsets_[cell + 1]; ++at) {
        const Label index = cell_faces_[at];
        const auto [centre, area] = centre_and_area(index < 0 ? -1 - index : index);
        sides.emplace_back(centre, index < 0 ? -area : area);
        mean += centre;
    }
    mean /= static_cast<double>(sides.size());
    Vec3 moment(0);
    double weight = 0;
    for (const auto& [centre, area] : sides) {
        const double pyramid = glm::dot(area, centre - mean);
        weight += pyramid;
        moment += pyramid * 0.75 * (centre - mean);
    }
    return weight != 0 ? mean + moment / weight : mean;
}

void FoamMesh::add_cells_to(geometry::ConnectivityBuilder& mesh,
                            const std::vector<Label>& point_indices) const {
    CellFaces faces;
    for (std::size_t cell = 0; cell < cell_count(); ++cell) {
        faces.start();
        for (Label at = cell_offsets_[cell]; at < cell_offsets_[cell + 1]; ++at) {
            const Label index = cell_faces_[at];
            faces.add(face(index < 0 ? -1 - index : index), index < 0, point_indices);
        }
        faces.add_cell_to(mesh);
    }
}

}  // namespace oscar::formats
