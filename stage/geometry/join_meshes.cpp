#include "stage/geometry/join_meshes.hpp"

#include <algorithm>
#include <map>

#include "stage/geometry/mesh.hpp"
#include "stage/geometry/point_index.hpp"

namespace oscar {
namespace {

using Index = Mesh::Index;

class Joiner {
public:
    explicit Joiner(std::span<const Geometry> parts)
        : parts_(parts), has_ids_(std::all_of(parts.begin(), parts.end(), [](const Geometry& part) {
              return part.ids || part.points->empty();
          })) {}

    Geometry join() {
        Geometry whole;
        Geometry::Counts counts{};
        for (const Geometry& part : parts_) {
            if (!part.left_out.empty()) whole.left_out = part.left_out;
            place_points(part);
            first_cells_.push_back(mesh_.types.size());
            for (std::size_t cell = 0; part.mesh && cell < part.mesh->cell_count(); ++cell)
                mesh_.add_cell_of(*part.mesh, cell, places_.back());
            counts.points += part.counts().points;
            counts.cells += part.counts().cells;
        }
        first_cells_.push_back(mesh_.types.size());
        if (has_ids_) counts.points = positions_.size();
        whole.in_file = counts;
        whole.set_points(positions_);
        if (has_ids_) whole.ids = share(std::move(ids_));
        for (const bool on_cells : {false, true}) {
            for (const Geometry& part : parts_) {
                for (const Field& field : part.fields) {
                    if (field.info.on_cells == on_cells && field.info.name != part_field &&
                        whole.find_field(field.info.name, on_cells) == nullptr)
                        whole.fields.push_back(joined(field));
                }
            }
        }
        if (Field named = names(); named.info.kinds != std::vector<std::string>{"mesh"})
            whole.fields.push_back(std::move(named));
        set_mesh(whole, std::move(mesh_));
        return whole;
    }

private:
    void place_points(const Geometry& part) {
        const auto is_namesake = [&](const Geometry& other) { return other.part == part.part; };
        const bool is_piece = !has_ids_ && std::count_if(parts_.begin(), parts_.end(), is_namesake) > 1;
        const Vec3 shift = part.origin - parts_[0].origin;
        PointIndex& earlier = by_place_[part.part];
        std::vector<Index>& places = places_.emplace_back(part.point_count());
        const auto key_of = [&](std::size_t i) { return Vec3f(Vec3(part.point_at(i)) + shift); };
        for (std::size_t i = 0; i < places.size(); ++i) {
            const auto next = static_cast<Index>(positions_.size());
            places[i] = has_ids_ ? by_id_.try_emplace((*part.ids)[i], next).first->second : next;
            if (const auto found = is_piece ? earlier.find(key_of(i)) : earlier.end(); found != earlier.end())
                places[i] = found->second;
            if (places[i] != next) continue;
            positions_.push_back(part.origin + Vec3(part.point_at(i)));
            if (has_ids_) ids_.push_back((*part.ids)[i]);
        }
        // Only now, since two points of one piece at one place are the two sides of a crack.
        for (std::size_t i = 0; is_piece && i < places.size(); ++i) earlier.try_emplace(key_of(i), places[i]);
    }

    Field joined(const Field& model) const {
        const std::size_t width = model.width();
        const bool on_cells = model.info.on_cells;
        std::vector<float> values(width * (on_cells ? first_cells_.back() : positions_.size()), NAN);
        for (std::size_t p = 0; p < parts_.size(); ++p) {
            const Field* own = parts_[p].find_field(model.info.name, on_cells);
            for (std::size_t i = 0;
                 own != nullptr && own->width() == width && i < own->values->size() / width; ++i)
                std::copy_n(&(*own->values)[i * width], width,
                            &values[width * (on_cells ? first_cells_[p] + i : places_[p][i])]);
        }
        return Field::of(model.info.name, std::move(values), width, on_cells);
    }

    /// A part that has been joined before keeps its own names.
    Field names() const {
        std::vector<std::string> kinds;
        std::vector<float> values;
        const auto place_of = [&](const std::string& name) {
            const auto place = std::find(kinds.begin(), kinds.end(), name) - kinds.begin();
            if (place == std::ssize(kinds)) kinds.push_back(name);
            return static_cast<float>(place);
        };
        for (std::size_t p = 0; p < parts_.size(); ++p) {
            const Field* own = parts_[p].find_field(part_field, true);
            const std::vector<float> places =
                own != nullptr && !own->info.kinds.empty()
                    ? own->by_kind(place_of)
                    : std::vector(first_cells_[p + 1] - first_cells_[p],
                                  place_of(parts_[p].part.empty() ? "mesh" : parts_[p].part));
            values.insert(values.end(), places.begin(), places.end());
        }
        Field field = Field::of(part_field, std::move(values), 1, true);
        field.info.kinds = std::move(kinds);
        return field;
    }

    std::span<const Geometry> parts_;
    bool has_ids_;
    std::vector<Vec3> positions_;
    std::vector<std::int64_t> ids_;
    std::unordered_map<std::int64_t, Index> by_id_;
    std::map<std::string, PointIndex> by_place_;
    std::vector<std::vector<Index>> places_;
    std::vector<std::size_t> first_cells_;
    Mesh mesh_;
};

}  // namespace

Geometry join_meshes(std::span<const Geometry> parts) {
    return Joiner(parts).join();
}

}  // namespace oscar
