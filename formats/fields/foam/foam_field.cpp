#include "formats/fields/foam/foam_field.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

std::size_t bytes_of_field(const Field& field) {
    return field.values.bytes() * (wide_values(field) != nullptr ? 3 : 1);
}

/// A field on the inside of the mesh.
struct InnerField {
    Field field;
    ExtensibleArray<float> floats;

    std::size_t bytes() const { return bytes_of_field(field); }
};

/// Writes a piece's values into those of the joined mesh. Returns false if floats may not serve.
template <class T>
bool copy_piece(const FoamFieldEntries::Piece& entries, const FoamPiece& piece, FoamClass kind, T* all) {
    const std::size_t first = kind.on_cells ? piece.first_cell : piece.first_point;
    if (!entries.inside) {
        const std::size_t count = kind.on_cells ? piece.cell_count : piece.end_point - first;
        for_each_item(count * kind.width, [&](std::size_t i) { all[first * kind.width + i] = NAN; });
        return true;
    }
    if (kind.on_cells || piece.joined_points.empty())
        return entries.inside->copy_to(all + first * kind.width, entries.level);
    Buffer<T> own(piece.point_count * kind.width);
    const bool fits = entries.inside->copy_to(own.data());
    for_each_item(piece.point_count, [&](std::size_t point) {
        const std::size_t joined = piece.joined_point(point);
        if (joined >= first) std::copy_n(&own[point * kind.width], kind.width, all + joined * kind.width);
    });
    return fits;
}

/// Whether its values differ so little that floats may have hidden it.
bool is_nearly_constant(const Range& range) {
    return !range.empty() && range.high - range.low < std::max(-range.low, range.high) / 1000;
}

/// Most fields go straight into floats. For the others, `field_from` decides from the doubles.
InnerField read_inner_field(const std::string& name, const FoamFieldEntries& entries,
                            const FoamTopology& topology) {
    const FoamClass kind = entries.kind;
    const auto copy_to = [&](auto& values) {
        std::atomic<bool> fits = true;
        for_each_index(entries.pieces.size(), [&](std::size_t i) {
            if (!copy_piece(entries.pieces[i], topology.pieces[i], kind, values.data())) fits = false;
        });
        return fits.load();
    };
    const std::size_t size = kind.width * (kind.on_cells ? topology.cell_count() : topology.point_count());
    if (Buffer<float> values =
            buffer_with_room<float>(size, kind.on_cells ? kind.width * topology.boundary.owners.size() : 0);
        copy_to(values)) {
        const ExtensibleArray floats(std::move(values));
        Field field = Field::of(name, floats.items(), kind.width, kind.on_cells);
        if (std::ranges::none_of(field.info.components, is_nearly_constant))
            return {std::move(field), floats};
    }
    Buffer<double> values(size);
    copy_to(values);
    const Field field = field_from(name, std::move(values), kind.width, kind.on_cells);
    return {field, ExtensibleArray(field.values)};
}

/// Whether floats would spoil a field that gets some values from `more`.
bool needs_doubles(const Field& field, const Field& more) {
    if (wide_values(field) != nullptr) return true;
    FieldInfo both = field.info;
    both.add_ranges_of(more.info);
    return wide_values(more) != nullptr && !std::ranges::all_of(both.components, suits_floats);
}

Field followed_by(const InnerField& inner, const Field& more) {
    const Field& field = inner.field;
    if (more.values.empty()) return field;
    if (needs_doubles(field, more)) {
        const auto value_at = [first = FieldValues(field), second = FieldValues(more),
                               size = field.values.size()](std::size_t i) {
            return i < size ? first[i] : second[i - size];
        };
        return field_from(field.info.name,
                          geometry::array_of(field.values.size() + more.values.size(), value_at),
                          field.width(), field.info.on_cells);
    }
    Field both{field.info, inner.floats.followed_by(more.values)};
    both.info.add_ranges_of(Field::of("", more.values, more.width()).info);
    return both;
}

/// Gives some points the values of `given`, where it has any.
Field with_values_at(Field field, std::span<const std::uint32_t> points, const Field& given) {
    const std::size_t width = field.width();
    const auto overwrite = [&, values = FieldValues(given)]<class T>(T* all) {
        for_each_item(points.size(), [&](std::size_t i) {
            for (std::size_t c = 0; c < width; ++c) {
                const double value = values[i * width + c];
                if (!std::isnan(value)) all[points[i] * width + c] = static_cast<T>(value);
            }
        });
    };
    if (points.empty()) return field;
    // The field has just been made, and nothing else has seen it, so it need not be copied.
    if (!needs_doubles(field, given) && field.values.owner().use_count() == 1) {
        overwrite(const_cast<float*>(field.values.data()));
        return Field::of(field.info.name, std::move(field.values), width);
    }
    Buffer<double> values =
        geometry::array_of(field.values.size(), [old = FieldValues(field)](std::size_t i) { return old[i]; });
    overwrite(values.data());
    return field_from(field.info.name, std::move(values), width);
}

class FoamFieldReader {
public:
    FoamFieldReader(const FoamStepFiles& files, const std::string& name, const FoamMesh& mesh,
                    const FoamMesh::Shown& shown)
        : files_(files),
          name_(name),
          mesh_(mesh),
          topology_(mesh.topology()),
          shown_(shown),
          entries_(open_foam_field(files, name, topology_, shown.patches, false)) {}

    FoamField read(Cache& inner_fields, Digest key) const {
        if (entries_.kind.width == 0) return {.omissions = entries_.omissions};
        // A damaged patch leaves the field out of its region only when that patch is shown.
        for (const FoamFieldEntries::Piece& piece : entries_.pieces)
            key = hash_of(key, piece.inside.has_value());
        const auto inner =
            inner_fields.get(key, [&] { return read_inner_field(name_, entries_, topology_); });
        if (!entries_.kind.on_cells)
            return {{followed_by(*inner, inner->field.gathered(shown_.surface->sources))},
                    entries_.omissions};
        const SharedArray<double> on_faces = values_on_boundary(inner->field);
        const Field on_cells = followed_by(*inner, on_shown_faces(on_faces));
        return {{at_points(on_cells, on_faces), on_cells}, entries_.omissions};
    }

private:
    /// Null if no condition needs it.
    std::shared_ptr<const FoamFaceGeometry> face_geometry() const {
        std::size_t end = 0;
        for (std::size_t piece = 0; piece < entries_.pieces.size(); ++piece) {
            const std::vector<FoamCondition>& conditions = entries_.pieces[piece].conditions;
            for (std::size_t i = 0; i < conditions.size(); ++i) {
                for (const FoamPatch* patch : {&topology_.pieces[piece].patches[i], conditions[i].opposite}) {
                    if (conditions[i].needs_geometry() && patch != nullptr && patch->size > 0)
                        end = std::max(end, patch->joined_start + patch->size);
                }
            }
        }
        if (end == 0) return nullptr;
        const FoamBoundary& boundary = topology_.boundary;
        return mesh_.face_geometry(files_,
                                   end <= boundary.wall_count ? boundary.wall_count : boundary.owners.size());
    }

    /// The values of patches that are not read stay unset.
    Buffer<double> values_on_boundary(const Field& cells) const {
        static const FoamCondition unknown;
        const std::shared_ptr<const FoamFaceGeometry> geometry = face_geometry();
        Buffer<double> values(topology_.boundary.owners.size() * cells.width());
        for_each_index(entries_.pieces.size(), [&](std::size_t piece) {
            const FoamFieldEntries::Piece& own = entries_.pieces[piece];
            const std::vector<FoamPatch>& patches = topology_.pieces[piece].patches;
            for (std::size_t i = 0; i < patches.size(); ++i) {
                if (!FoamFieldEntries::is_read(patches[i], topology_.boundary, shown_.patches)) continue;
                apply_foam_condition(own.conditions.empty() ? unknown : own.conditions[i], patches[i],
                                     {cells, own.level, topology_.boundary, geometry.get()},
                                     values.data() + patches[i].joined_start * cells.width());
            }
        });
        return values;
    }

    Field on_shown_faces(std::span<const double> on_faces) const {
        const std::size_t width = entries_.kind.width;
        std::vector<std::span<const double>> runs;
        for (std::size_t i = 0; i < shown_.patches.size(); ++i) {
            const FoamBoundary::Patch& patch = topology_.boundary.patches[i];
            if (shown_.patches[i] != 0)
                runs.push_back(on_faces.subspan(patch.begin * width, (patch.end - patch.begin) * width));
        }
        return field_from(name_, geometry::concatenated(runs), width, true);
    }

    /// The mean of the walls and openings that meet at each point of the inside, or else of its cells.
    Field at_points(const Field& on_cells, const SharedArray<double>& on_faces) const {
        const std::size_t width = on_cells.width();
        const std::size_t size = topology_.boundary.wall_count * width;
        const SharedArray<double> on_walls({on_faces.data(), size}, on_faces.owner());
        return with_values_at(geometry::on_points(shown_.mesh, on_cells), topology_.wall_points,
                              geometry::on_points(topology_.walls, field_from(name_, on_walls, width, true)));
    }

    const FoamStepFiles& files_;
    const std::string& name_;
    const FoamMesh& mesh_;
    const FoamTopology& topology_;
    const FoamMesh::Shown& shown_;
    FoamFieldEntries entries_;
};

}  // namespace

std::size_t FoamField::bytes() const {
    std::size_t sum = 0;
    for (const Field& field : fields) sum += bytes_of_field(field);
    return sum;
}

std::shared_ptr<const FoamField> read_foam_field(const FoamStepFiles& files, const std::string& name,
                                                 const FoamMesh& mesh, const FoamMesh::Shown& shown,
                                                 Memo& memo) {
    constexpr std::size_t max_held = 64;
    const Digest key = hash_of(name, files.fields.at(name).hash, mesh.topology_key(), files.is_initial);
    return memo.cache("shown", max_held).get(hash_of(key, files.points_hash, hash_items(shown.patches)), [&] {
        return FoamFieldReader(files, name, mesh, shown).read(memo.cache("inner", max_held), key);
    });
}

}  // namespace oscar::formats
