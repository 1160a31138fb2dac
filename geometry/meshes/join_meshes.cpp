#include "geometry/meshes/join_meshes.hpp"

#include <algorithm>
#include <map>

#include "base/archive.hpp"
#include "base/for_each_block.hpp"
#include "geometry/meshes/cell_runs.hpp"
#include "geometry/meshes/left_out.hpp"
#include "geometry/meshes/seams.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

bool all_have_ids(std::span<const CellMesh> parts) {
    return std::ranges::all_of(parts,
                               [](const CellMesh& part) { return !part.ids.empty() || part.points.empty(); });
}

/// What joining makes of the parts' points and cells. It holds for any values on them.
struct JoinedShape {
    /// Where one part's items go.
    struct Placement {
        std::size_t first_cell = 0;
        std::size_t first_point = 0;
        std::size_t new_points = 0;
        /// The part's index of each point that it brings. Empty if it brings them all.
        Buffer<MeshIndex> sources;
        /// The part's index, and the whole's, of each point that was there before.
        std::vector<std::pair<MeshIndex, MeshIndex>> repeats;

        std::size_t source_of(std::size_t point) const { return sources.empty() ? point : sources[point]; }
    };

    CellMesh mesh;
    std::vector<Placement> placements;

    explicit JoinedShape(std::span<const CellMesh> parts) : placements(parts.size()) {
        if (parts.size() == 1 && parts[0].ids.empty() && !parts[0].cells->is_grid()) {
            mesh = {{.origin = parts[0].origin, .points = parts[0].points}, parts[0].cells};
            return;
        }
        const bool has_ids = all_have_ids(parts);
        const std::vector<std::size_t> starts = first_points_of(parts);
        Buffer<MeshIndex> indices = has_ids ? first_with_same_id(parts) : first_at_same_position(parts);
        CellRuns cells;
        std::size_t points = 0;
        for (std::size_t p = 0; p < parts.size(); ++p) {
            const std::span own = std::span(indices).subspan(starts[p], parts[p].point_count());
            placements[p] = {.first_cell = cells.cell_count(), .first_point = points};
            number_points(placements[p], own, indices);
            points += placements[p].new_points;
            cells.add(*parts[p].cells, own);
        }
        gather_points(parts, points, has_ids);
        set_shared_cells(mesh, cells.finish());
    }

    std::size_t bytes() const {
        return mesh.points.bytes() + mesh.ids.bytes() + mesh.cells->bytes() +
               sizeof(MeshIndex) * mesh.points.size();
    }

private:
    /// Turns each of a part's entries in `all` from the first point like it into its index in the whole.
    static void number_points(Placement& place, std::span<MeshIndex> own, const Buffer<MeshIndex>& all) {
        const auto start = static_cast<std::size_t>(own.data() - all.data());
        const auto repeats = map_blocks(own.size(), [&](Block block) {
            std::vector<std::pair<MeshIndex, MeshIndex>> found;
            for (std::size_t i = block.begin; i < block.end; ++i) {
                if (std::cmp_not_equal(own[i], start + i)) found.emplace_back(i, own[i]);
            }
            return found;
        });
        std::vector<std::size_t> repeats_before;
        for (const auto& found : repeats) {
            repeats_before.push_back(place.repeats.size());
            place.repeats.insert(place.repeats.end(), found.begin(), found.end());
        }
        place.new_points = own.size() - place.repeats.size();
        if (!place.repeats.empty()) place.sources.resize(place.new_points);
        for_each_block(own.size(), [&](Block block) {
            std::size_t next = block.begin - repeats_before[block.number];
            for (std::size_t i = block.begin; i < block.end; ++i) {
                if (std::cmp_not_equal(own[i], start + i)) continue;
                if (!place.sources.empty()) place.sources[next] = static_cast<MeshIndex>(i);
                own[i] = static_cast<MeshIndex>(place.first_point + next++);
            }
        });
        for_each_item(place.repeats.size(), [&](std::size_t i) {
            auto& [point, whole] = place.repeats[i];
            own[point] = whole = all[whole];
        });
    }

    void gather_points(std::span<const CellMesh> parts, std::size_t count, bool has_ids) {
        Buffer<Vec3> positions(count);
        Buffer<std::int64_t> ids(has_ids ? count : 0);
        for_each_index(parts.size(), [&](std::size_t p) {
            const Placement& place = placements[p];
            for_each_item(place.new_points, [&](std::size_t i) {
                positions[place.first_point + i] =
                    parts[p].origin + Vec3(parts[p].point_at(place.source_of(i)));
                if (has_ids) ids[place.first_point + i] = parts[p].ids[place.source_of(i)];
            });
        });
        mesh.set_packed_points({reinterpret_cast<const char*>(positions.data()), count * sizeof(Vec3)});
        mesh.ids = std::move(ids);
    }
};

std::shared_ptr<const JoinedShape> joined_shape(std::span<const CellMesh> parts, Cache* kept) {
    if (kept == nullptr) return std::make_shared<const JoinedShape>(parts);
    std::vector<Digest> keys(parts.size());
    for_each_index(parts.size(),
                   [&](std::size_t p) { keys[p] = hash_of(hash_of_shape(parts[p]), parts[p].part); });
    return kept->get(hash_of(keys), [&] { return JoinedShape(parts); });
}

class Joiner {
public:
    Joiner(std::span<const CellMesh> parts, Cache* kept) : parts_(parts), shape_(joined_shape(parts, kept)) {}

    CellMesh join() const {
        CellMesh whole = shape_->mesh;
        ElementCounts counts{};
        for (const CellMesh& part : parts_) {
            add_left_out(whole, part.left_out);
            counts = {counts.points + part.counts().points, counts.cells + part.counts().cells};
            for (const FieldInfo& unread : part.unread_fields) add_unread_field(whole, unread);
        }
        if (all_have_ids(parts_)) counts.points = whole.points.size();
        whole.in_file = counts;
        for (const bool on_cells : {false, true}) {
            for (const CellMesh& part : parts_) {
                for (const Field& field : part.fields) {
                    if (field.info.on_cells == on_cells) add_field(whole, field);
                }
            }
        }
        add_names(whole);
        return whole;
    }

private:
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
        if (parts_.size() == 1 && shape_->placements[0].repeats.empty()) return prototype;
        const auto is_wide = [&](const CellMesh& part) {
            const Field* own = part.find_field(prototype.info.name, prototype.info.on_cells);
            return own != nullptr && wide_values(*own) != nullptr;
        };
        return std::ranges::any_of(parts_, is_wide) ? joined_as<double>(prototype)
                                                    : joined_as<float>(prototype);
    }

    /// The part's field that joins with `prototype`, or null.
    const Field* field_like(const Field& prototype, std::size_t part) const {
        const Field* own = parts_[part].find_field(prototype.info.name, prototype.info.on_cells);
        return own != nullptr && own->width() == prototype.width() ? own : nullptr;
    }

    /// Writes the values of a part's cells, or of the points that it brings.
    template <class T>
    void place_values(const Field& prototype, std::size_t part, Buffer<T>& all) const {
        const JoinedShape::Placement& place = shape_->placements[part];
        const std::size_t width = prototype.width();
        const bool on_cells = prototype.info.on_cells;
        const std::size_t count = on_cells ? parts_[part].cells->cell_count() : place.new_points;
        T* const values = all.data() + width * (on_cells ? place.first_cell : place.first_point);
        const Field* own = field_like(prototype, part);
        if (own == nullptr) return for_each_item(count * width, [&](std::size_t i) { values[i] = NAN; });
        with_values(*own, [&](const auto& given) {
            if (on_cells || place.sources.empty())
                return for_each_item(count * width,
                                     [&](std::size_t i) { values[i] = static_cast<T>(given[i]); });
            for_each_item(count, [&](std::size_t i) {
                for (std::size_t c = 0; c < width; ++c)
                    values[i * width + c] = static_cast<T>(given[place.sources[i] * width + c]);
            });
        });
    }

    template <class T>
    Field joined_as(const Field& prototype) const {
        const std::size_t width = prototype.width();
        const bool on_cells = prototype.info.on_cells;
        Buffer<T> values(width * (on_cells ? shape_->mesh.cells->cell_count() : shape_->mesh.points.size()));
        for_each_index(parts_.size(), [&](std::size_t p) { place_values(prototype, p, values); });
        // On a seam, the last part that has the field decides.
        for (std::size_t p = 0; !on_cells && p < parts_.size(); ++p) {
            const Field* own = field_like(prototype, p);
            if (own == nullptr) continue;
            const FieldValues given(*own);
            for (const auto& [point, whole] : shape_->placements[p].repeats) {
                for (std::size_t c = 0; c < width; ++c)
                    values[whole * width + c] = static_cast<T>(given[point * width + c]);
            }
        }
        Field whole = field_from(prototype.info.name, std::move(values), width, on_cells);
        whole.info.kind = prototype.info.kind;
        whole.info.levels = prototype.info.levels;
        return whole;
    }

    /// A part that has been joined before keeps its own names.
    void add_names(CellMesh& whole) const {
        std::vector<std::string> categories;
        std::map<std::string, float> indices;
        const auto index_of = [&](const std::string& name) {
            const auto [found, is_new] = indices.try_emplace(name, categories.size());
            if (is_new) categories.push_back(name);
            return found->second;
        };
        std::vector<const Field*> named(parts_.size());
        std::vector<std::vector<float>> tables(parts_.size());
        for (std::size_t p = 0; p < parts_.size(); ++p) {
            const Field* own = parts_[p].find_field(part_field, true);
            if (own != nullptr && !own->info.categories.empty()) named[p] = own;
            const std::vector own_name{parts_[p].part.empty() ? "mesh" : parts_[p].part};
            std::ranges::transform(named[p] != nullptr ? own->info.categories : own_name,
                                   std::back_inserter(tables[p]), index_of);
        }
        if (categories == std::vector<std::string>{"mesh"}) return;
        Buffer<float> values(whole.cells->cell_count());
        for_each_index(parts_.size(), [&](std::size_t p) {
            float* const own = values.data() + shape_->placements[p].first_cell;
            for_each_item(parts_[p].cells->cell_count(), [&](std::size_t cell) {
                own[cell] =
                    tables[p][named[p] != nullptr ? static_cast<std::size_t>(named[p]->values[cell]) : 0];
            });
        });
        // The file's own field of this name makes way.
        for (Field& field : whole.fields) field.info.name += field.info.name == part_field ? "_in_file" : "";
        for (FieldInfo& unread : whole.unread_fields)
            unread.name += unread.name == part_field ? "_in_file" : "";
        whole.fields.push_back(Field::of(part_field, std::move(values), 1, true));
        whole.fields.back().info.categories = std::move(categories);
    }

    std::span<const CellMesh> parts_;
    std::shared_ptr<const JoinedShape> shape_;
};

}  // namespace

void add_unread_field(CellMesh& mesh, FieldInfo field) {
    const auto is_same = [&](const FieldInfo& known) {
        return known.name == field.name && known.on_cells == field.on_cells;
    };
    if (std::ranges::none_of(mesh.unread_fields, is_same)) mesh.unread_fields.push_back(std::move(field));
}

CellMesh join_meshes(std::span<const CellMesh> parts, Cache* kept) {
    return Joiner(parts, kept).join();
}

}  // namespace oscar::geometry
