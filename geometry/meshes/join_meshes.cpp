#include "geometry/meshes/join_meshes.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

using Index = MeshIndex;

/// Finds the coincident point of an earlier piece. Lattices, and pieces with different origins, round
/// positions differently, so they are matched to within their rounding error.
class SeamIndex {
public:
    void expect(const CellMesh& piece) {
        for (const Vec3f& point : piece.points)
            extent_ = std::max({extent_, std::abs(point.x), std::abs(point.y), std::abs(point.z)});
        if (piece_count++ == 0) origin_ = piece.origin;
        is_exact_ = is_exact_ && piece.origin == origin_ && !is_lattice(piece);
    }

    void add(const CellMesh& piece, std::size_t point, Index index) {
        const Vec3 position = position_of(piece, point);
        entries_.emplace(key_of(is_exact_ ? position : box_of(position)),
                         Entry{&piece, static_cast<Index>(point), index});
    }

    std::optional<Index> find(const CellMesh& piece, std::size_t point) const {
        const Vec3 position = position_of(piece, point);
        if (is_exact_) return find_in(position, piece, point);
        const Vec3 low = box_of(position - 2 * lattice_error * extent_);
        const Vec3 high = box_of(position + 2 * lattice_error * extent_);
        for (unsigned corner = 0; corner < 8; ++corner) {
            const Vec3 box = low + Vec3(corner & 1U, corner >> 1U & 1U, corner >> 2U);
            if (box.x > high.x || box.y > high.y || box.z > high.z) continue;
            if (const auto found = find_in(box, piece, point)) return found;
        }
        return std::nullopt;
    }

    std::size_t piece_count = 0;

private:
    static constexpr double float_error = 0x1.1p-24;
    static constexpr double lattice_error = 4 * float_error;

    struct Entry {
        const CellMesh* piece;
        Index point;
        Index index;
    };

    static bool is_lattice(const CellMesh& piece) { return piece.cells->is_lattice; }
    static std::size_t key_of(const Vec3& box) {
        const std::hash<double> hash;
        return (hash(box.x) * 31 + hash(box.y)) * 31 + hash(box.z);
    }
    Vec3 position_of(const CellMesh& piece, std::size_t point) const {
        return Vec3(piece.point_at(point)) + (piece.origin - origin_);
    }
    Vec3 box_of(const Vec3& position) const { return glm::round(position / (32 * lattice_error * extent_)); }
    Vec3 error_of(const CellMesh& piece, std::size_t point) const {
        if (is_exact_) return Vec3(0);
        return is_lattice(piece) ? Vec3(lattice_error * extent_)
                                 : float_error * glm::abs(Vec3(piece.point_at(point)));
    }

    std::optional<Index> find_in(const Vec3& box, const CellMesh& piece, std::size_t point) const {
        std::optional<Index> found;
        for (auto [at, end] = entries_.equal_range(key_of(box)); at != end; ++at) {
            const auto& [other, own, index] = at->second;
            const Vec3 gap = glm::abs(position_of(*other, own) - position_of(piece, point));
            if (glm::all(glm::lessThanEqual(gap, error_of(*other, own) + error_of(piece, point))))
                found = std::min(found.value_or(index), index);
        }
        return found;
    }

    Vec3 origin_{0};
    float extent_ = 1e-30F;
    bool is_exact_ = true;
    std::unordered_multimap<std::size_t, Entry> entries_;
};

class Joiner {
public:
    explicit Joiner(std::span<const CellMesh> parts)
        : parts_(parts), has_ids_(std::all_of(parts.begin(), parts.end(), [](const CellMesh& part) {
              return !part.ids.empty() || part.points.empty();
          })) {}

    CellMesh join() {
        CellMesh whole;
        ElementCounts counts{};
        for (const CellMesh& part : parts_) seams_[part.part].expect(part);
        for (const CellMesh& part : parts_) {
            add_left_out(whole, part.left_out);
            merge_points(part);
            first_cells_.push_back(mesh_.types.size());
            for (std::size_t cell = 0; cell < part.cells->cell_count(); ++cell)
                mesh_.add_cell_of(*part.cells, cell, merged_indices_.back());
            counts.points += part.counts().points;
            counts.cells += part.counts().cells;
        }
        first_cells_.push_back(mesh_.types.size());
        if (has_ids_) counts.points = positions_.size();
        whole.in_file = counts;
        whole.set_points(positions_);
        if (has_ids_) whole.ids = std::move(ids_);
        for (const bool on_cells : {false, true}) {
            for (const CellMesh& part : parts_) {
                for (const Field& field : part.fields) {
                    if (field.info.on_cells == on_cells) add_field(whole, field);
                }
            }
        }
        if (Field named = names(); named.info.categories != std::vector<std::string>{"mesh"}) {
            // The file's own field of this name makes way.
            for (Field& field : whole.fields)
                field.info.name += field.info.name == part_field ? "_in_file" : "";
            whole.fields.push_back(std::move(named));
        }
        set_cells(whole, std::move(mesh_));
        return whole;
    }

private:
    void merge_points(const CellMesh& part) {
        SeamIndex& earlier = seams_[part.part];
        const bool is_piece = !has_ids_ && earlier.piece_count > 1;
        const auto first_new = static_cast<Index>(positions_.size());
        std::vector<Index>& indices = merged_indices_.emplace_back(part.point_count());
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const auto next = static_cast<Index>(positions_.size());
            indices[i] = has_ids_ ? by_id_.try_emplace(part.ids[i], next).first->second : next;
            if (is_piece) indices[i] = earlier.find(part, i).value_or(next);
            if (indices[i] != next) continue;
            positions_.push_back(part.origin + Vec3(part.point_at(i)));
            if (has_ids_) ids_.push_back(part.ids[i]);
        }
        // Only now, since two points of one piece at one position are the two sides of a crack.
        for (std::size_t i = 0; is_piece && i < indices.size(); ++i) {
            if (indices[i] >= first_new) earlier.add(part, i, indices[i]);
        }
    }

    void add_field(CellMesh& whole, const Field& field) const {
        const std::string& name = field.info.name;
        if (name == part_field && !field.info.categories.empty()) return;
        const Field* known = whole.find_field(name, field.info.on_cells);
        if (known == nullptr) return whole.fields.push_back(joined(field));
        if (known->width() != field.width())
            add_left_out(whole,
                         "`" + name + "` is left out of the parts where it has another number of components");
    }

    Field joined(const Field& prototype) const {
        const auto is_wide = [&](const CellMesh& part) {
            const Field* own = part.find_field(prototype.info.name, prototype.info.on_cells);
            return own != nullptr && wide_values(*own) != nullptr;
        };
        return std::ranges::any_of(parts_, is_wide) ? joined_as<double>(prototype)
                                                    : joined_as<float>(prototype);
    }

    template <class T>
    Field joined_as(const Field& prototype) const {
        const std::size_t width = prototype.width();
        const bool on_cells = prototype.info.on_cells;
        std::vector<T> values(width * (on_cells ? first_cells_.back() : positions_.size()), NAN);
        for (std::size_t p = 0; p < parts_.size(); ++p) {
            const Field* own = parts_[p].find_field(prototype.info.name, on_cells);
            if (own == nullptr || own->width() != width) continue;
            const FieldValues given(*own);
            for (std::size_t i = 0; i < own->values.size() / width; ++i) {
                T* item = &values[width * (on_cells ? first_cells_[p] + i : merged_indices_[p][i])];
                for (std::size_t c = 0; c < width; ++c) item[c] = static_cast<T>(given[i * width + c]);
            }
        }
        Field whole = field_from(prototype.info.name, std::move(values), width, on_cells);
        whole.info.kind = prototype.info.kind;
        whole.info.levels = prototype.info.levels;
        return whole;
    }

    /// A part that has been joined before keeps its own names.
    Field names() const {
        std::vector<std::string> categories;
        std::vector<float> values;
        const auto index_of = [&](const std::string& name) {
            const auto index = std::find(categories.begin(), categories.end(), name) - categories.begin();
            if (index == std::ssize(categories)) categories.push_back(name);
            return static_cast<float>(index);
        };
        for (std::size_t p = 0; p < parts_.size(); ++p) {
            const Field* own = parts_[p].find_field(part_field, true);
            const std::vector<float> indices =
                own != nullptr && !own->info.categories.empty()
                    ? own->map_categories(index_of)
                    : std::vector(first_cells_[p + 1] - first_cells_[p],
                                  index_of(parts_[p].part.empty() ? "mesh" : parts_[p].part));
            values.insert(values.end(), indices.begin(), indices.end());
        }
        Field field = Field::of(part_field, std::move(values), 1, true);
        field.info.categories = std::move(categories);
        return field;
    }

    std::span<const CellMesh> parts_;
    bool has_ids_;
    std::vector<Vec3> positions_;
    std::vector<std::int64_t> ids_;
    std::unordered_map<std::int64_t, Index> by_id_;
    std::map<std::string, SeamIndex> seams_;
    std::vector<std::vector<Index>> merged_indices_;
    std::vector<std::size_t> first_cells_;
    ConnectivityBuilder mesh_;
};

}  // namespace

CellMesh join_meshes(std::span<const CellMesh> parts) {
    return Joiner(parts).join();
}

}  // namespace oscar::geometry
