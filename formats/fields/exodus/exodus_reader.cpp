#include <fmt/core.h>

#include <algorithm>

#include "base/archive.hpp"
#include "base/for_each_index.hpp"
#include "base/late_library.hpp"
#include "formats/fields/common/field_request.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/common/part_memo.hpp"
#include "formats/fields/exodus/exodus_mesh.hpp"
#include "geometry/fields/tensors.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

/// Reads the results of one step.
class ExodusReader {
public:
    ExodusReader(const NetcdfFile& file, const ExodusMesh& mesh, std::size_t step, FieldRequest request)
        : file_(file),
          mesh_(mesh),
          step_(step),
          request_(std::move(request)),
          is_2d_(file.dimension("num_dim") < 3) {}

    CellMesh read() {
        const std::size_t steps = file_.dimension("time_step");
        if (step_ > 0 && step_ >= steps) throw file_.parse_error("it has fewer steps than the other pieces");
        if (steps > 0) {
            for (const ExodusEntityKind* kind :
                 {&exodus_nodes, &exodus_blocks, &exodus_side_sets, &exodus_node_sets})
                read_results(*kind);
        }
        CellMesh geometry = mesh_.shape;
        geometry.fields.insert(geometry.fields.begin(), results_.fields.begin(), results_.fields.end());
        geometry.unread_fields = std::move(results_.unread_fields);
        return geometry;
    }

private:
    /// The values of a field for some items in a row.
    struct Stretch {
        std::size_t first;
        std::size_t count;
        std::vector<StoredComponent> components;
    };

    StoredArray read_values(const std::string& variable, std::size_t count) const {
        StoredArray values = file_.array(variable, {step_});
        if (values.count != count)
            throw file_.parse_error(
                fmt::format("`{}` has {} values in place of {}", variable, values.count, count));
        return values;
    }

    /// The NetCDF variable that holds one of the nodes' results, and this step's place in it.
    std::pair<std::string, std::vector<std::size_t>> nodal_slice(std::size_t variable) const {
        if (file_.has("vals_nod_var")) return {"vals_nod_var", {step_, variable}};
        return {fmt::format("vals_nod_var{}", variable + 1), {step_}};
    }

    /// A variable's values for all nodes, used or not. NaN where no set has any.
    StoredArray values_of_node_sets(std::size_t variable) const {
        Buffer<double> values(mesh_.node_count, NAN);
        for (std::size_t set = 0, sets = file_.dimension(exodus_node_sets.count); set < sets; ++set) {
            const std::string name = values_of_set(exodus_node_sets, variable, set);
            if (!file_.has(name)) continue;
            const Buffer<MeshIndex> nodes =
                read_exodus_indices(file_, fmt::format("node_ns{}", set + 1), values.size());
            const Buffer<double> own = read_values(name, nodes.size()).all<double>();
            for (std::size_t i = 0; i < nodes.size(); ++i) values[nodes[i]] = own[i];
        }
        return StoredArray::of(std::move(values));
    }

    /// `part` is null for a variable on nodes.
    StoredComponent component_of(const ExodusEntityKind& kind, int source,
                                 const ExodusMesh::Part* part) const {
        if (source < 0) return {.constant = source == geometry::CompositeField::zero ? 0 : NAN};
        if (&kind == &exodus_node_sets) return {values_of_node_sets(source)};
        if (part == nullptr) {
            const auto [variable, indices] = nodal_slice(source);
            return {file_.array(variable, indices)};
        }
        const std::string name = values_of_set(kind, source, part->index);
        return {part->kind == &kind && file_.has(name) ? read_values(name, part->count) : StoredArray(), NAN};
    }

    /// meshio keeps a whole vector in one variable of the nodes.
    std::size_t width_of(const ExodusEntityKind& kind, const geometry::CompositeField& composite) const {
        std::size_t width = composite.sources.size();
        for (const int source : composite.sources) {
            if (&kind != &exodus_nodes || source < 0) continue;
            const auto [variable, indices] = nodal_slice(source);
            const std::size_t size = file_.size(variable, indices);
            if (size == 0 || size % mesh_.node_count != 0 || (size != mesh_.node_count && width > 1))
                throw file_.parse_error(
                    fmt::format("the values of `{}` do not fit the mesh", composite.name));
            width *= size / mesh_.node_count;
        }
        return width;
    }

    std::vector<Stretch> stretches_of(const ExodusEntityKind& kind, const geometry::CompositeField& composite,
                                      bool on_cells) const {
        std::vector<Stretch> stretches;
        const auto add = [&](std::size_t first, std::size_t count, const ExodusMesh::Part* part) {
            Stretch& stretch = stretches.emplace_back(Stretch{first, count});
            for (const int source : composite.sources)
                stretch.components.push_back(component_of(kind, source, part));
        };
        if (!on_cells) add(0, mesh_.node_count, nullptr);
        for (const ExodusMesh::Part& part : mesh_.parts) {
            if (on_cells) add(part.first, part.count, &part);
        }
        return stretches;
    }

    template <class T>
    static SharedArray<T> values_in(const std::vector<Stretch>& stretches, std::size_t width) {
        Buffer<T> values(width * (stretches.back().first + stretches.back().count));
        for_each_index(stretches.size(), [&](std::size_t i) {
            const Stretch& own = stretches[i];
            interleave<T>(own.components, std::span(values).subspan(width * own.first, width * own.count),
                          NetcdfFile::unwritten);
        });
        return values;
    }

    static bool fit_floats(const std::vector<Stretch>& stretches) {
        return std::ranges::all_of(stretches, [](const Stretch& stretch) {
            return std::ranges::all_of(stretch.components, [](const StoredComponent& one) {
                return one.numbers.type.fits_floats();
            });
        });
    }

    void read_results(const ExodusEntityKind& kind) {
        const bool on_cells = &kind == &exodus_blocks || &kind == &exodus_side_sets;
        const std::size_t count = on_cells ? mesh_.shape.cells->cell_count() : mesh_.node_count;
        for (const geometry::CompositeField& composite :
             geometry::composites_of(variables_of(file_, kind), is_2d_)) {
            // A set's variable may have the name of one of the whole mesh.
            std::string name = composite.name;
            if (is_name_taken(kind, name)) name += fmt::format(" on {}s", kind.title);
            if (count == 0 || !request_.covers(name)) continue;
            const std::size_t width = width_of(kind, composite);
            if (!request_.reads(name)) {
                list_unread(results_, name, width, on_cells);
                continue;
            }
            const std::vector<Stretch> stretches = stretches_of(kind, composite, on_cells);
            const Field field = fit_floats(stretches)
                                    ? field_from(name, values_in<float>(stretches, width), width, on_cells)
                                    : field_from(name, values_in<double>(stretches, width), width, on_cells);
            results_.fields.push_back(
                on_cells || mesh_.shape.points.size() == count ? field : field.gathered(mesh_.used_nodes));
        }
    }

    bool is_name_taken(const ExodusEntityKind& kind, const std::string& name) const {
        if (&kind == &exodus_nodes || &kind == &exodus_blocks) return false;
        const auto others = geometry::composites_of(
            variables_of(file_, &kind == &exodus_node_sets ? exodus_nodes : exodus_blocks), is_2d_);
        return std::ranges::count(others, name, &geometry::CompositeField::name) > 0;
    }

    const NetcdfFile& file_;
    const ExodusMesh& mesh_;
    std::size_t step_;
    FieldRequest request_;
    bool is_2d_;
    CellMesh results_;  ///< Only its fields are set.
};

}  // namespace

CellMesh read_exodus(const Extent& extent, std::string_view /*bytes*/, const geometry::WantedFields& wanted) {
    const auto [step, piece] = split_context(extent.context);
    const bool is_a_piece = pieces_of_exodus(extent.path).size() > 1;
    const auto mesh =
        PartMemo(extent, piece).get("mesh", hash_of(extent.companions.at(0).hash, is_a_piece), [&] {
            return ExodusMesh::read(NetcdfFile(extent.path), is_a_piece);
        });
    const NetcdfFile file(extent.path);
    return ExodusReader(file, *mesh, std::stoul(step), FieldRequest::of(extent, wanted)).read();
}
OSCAR_LATE_EXPORT(read_exodus);

}  // namespace oscar::formats
