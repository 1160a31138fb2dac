#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/foam/foam_case.hpp"
#include "formats/fields/foam/foam_patches.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/point_index.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

/// File paths by processor folder, and then by file name.
using FoamPaths = std::map<std::string, std::map<std::string, std::string>>;

struct RegionFiles {
    FoamPaths meshes;
    FoamPaths fields;
};

Field foam_field(const std::string& name, std::vector<double> values, std::size_t width, bool on_cells) {
    return geometry::in_standard_order(field_from(as_utf8(name), std::move(values), width, on_cells),
                                       {"xx", "xy", "xz", "yy", "yz", "zz"});
}

/// One region, with all processors' pieces joined into one mesh.
class FoamRegion {
public:
    FoamRegion(std::string name, const RegionFiles& files, const FoamIncludes& includes,
               const geometry::WantedFields& wanted, bool is_initial)
        : name_(std::move(name)),
          files_(files),
          includes_(includes),
          wanted_(wanted),
          is_initial_(is_initial) {
        for (const auto& [folder, paths] : files.meshes) read_meshes(folder, paths);
        join_pieces();
        build_boundary();
        std::set<std::string> names;
        for (const auto& [folder, paths] : files.fields) {
            for (const auto& [field, path] : paths) names.insert(field);
        }
        for (const std::string& field : names) {
            try {
                if (is_wanted(wanted, as_utf8(field))) read_field(field);
            } catch (const FoamUnevaluable& unevaluable) {
                left_out.push_back(
                    fmt::format("`{}` is left out, since only OpenFOAM can work out its `{:.40}`",
                                qualified_name(field), as_utf8(unevaluable.word)));
            }
        }
    }

    /// Adds the internal mesh and then each patch. A patch is empty unless it was requested.
    void add_parts_to(std::vector<CellMesh>& parts) const {
        parts.emplace_back(inside_).part = name_.empty() ? "internalMesh" : as_utf8(name_);
        for (const std::string& name : patch_names_) {
            CellMesh& part = parts.emplace_back();
            if (is_requested(name)) part = patch_named(name);
            part.part = qualified_name(name);
        }
    }

    std::vector<std::string> left_out;

private:
    using Index = MeshIndex;

    struct Piece {
        FoamMesh mesh;
        std::vector<Index> point_indices;  ///< The index of each of its points in the joined mesh.
    };

    std::string qualified_name(const std::string& name) const {
        return as_utf8(name_.empty() ? name : name_ + '/' + name);
    }

    bool is_requested(const std::string& patch) const {
        return wanted_ && is_wanted(wanted_, part_request(qualified_name(patch)));
    }

    /// Points take their values from walls and openings, so those are read even when they are not shown.
    bool is_read(const FoamPatch& patch) const {
        return !patch.is_constraint() || (!patch.is_between_processors() && is_requested(patch.name));
    }

    void read_meshes(const std::string& folder, const std::map<std::string, std::string>& paths) {
        std::vector<std::map<std::string, FoamTokenizer>> texts;
        for (const auto& [name, path] : paths) {
            std::vector<FoamTokenizer> own = FoamTokenizer::pieces_in(path);
            if (texts.empty()) texts.resize(own.size());
            if (own.size() != texts.size())
                throw Error("this file and the rest of its mesh are for different numbers of processors")
                    .in_file(path);
            for (std::size_t i = 0; i < own.size(); ++i) texts[i].emplace(name, std::move(own[i]));
        }
        piece_counts_[folder] = texts.size();
        for (auto& own : texts) pieces_.push_back({FoamMesh(std::move(own), includes_)});
    }

    /// Points that processors share become one, so that values there come from the cells of all.
    void join_pieces() {
        std::vector<Vec3> positions;
        geometry::PointIndex earlier;
        geometry::ConnectivityBuilder mesh;
        for (auto& [own, point_indices] : pieces_) {
            std::vector<bool> is_on_boundary(own.points.size());
            for (std::size_t face = pieces_.size() > 1 && !own.patches.empty() ? own.patches[0].start
                                                                               : own.owner.size();
                 face < own.owner.size(); ++face) {
                for (const Index point : own.face(face)) is_on_boundary[point] = true;
            }
            geometry::PointIndex added;
            for (std::size_t i = 0; i < own.points.size(); ++i) {
                const Vec3f key(positions.empty() ? Vec3(0) : own.points[i] - positions[0]);
                const auto found = is_on_boundary[i] ? earlier.find(key) : earlier.end();
                point_indices.push_back(found != earlier.end() ? found->second
                                                               : static_cast<Index>(positions.size()));
                if (found == earlier.end()) positions.push_back(own.points[i]);
                if (is_on_boundary[i]) added.try_emplace(key, point_indices.back());
            }
            // Merged only now, since coincident points within one piece are the two sides of a baffle.
            earlier.merge(added);
            own.add_cells_to(mesh, point_indices);
        }
        inside_.set_points(positions);
        boundary_ = inside_;
        geometry::set_cells(inside_, std::move(mesh));
    }

    void build_boundary() {
        geometry::ConnectivityBuilder mesh;
        std::vector<Index> corners;
        std::set<std::string> named;
        for (const auto& [own, point_indices] : pieces_) {
            for (const FoamPatch& patch : own.patches) {
                if (!patch.is_between_processors() && named.insert(patch.name).second)
                    patch_names_.push_back(patch.name);
                const std::size_t count = is_read(patch) ? patch.size : 0;
                for (std::size_t face = patch.start; face < patch.start + count; ++face) {
                    corners.clear();
                    for (const Index point : own.face(face)) corners.push_back(point_indices[point]);
                    mesh.add_cell(corners.size() == 3 ? triangle_cell
                                                      : (corners.size() == 4 ? quad_cell : polygon_cell),
                                  corners);
                    patch_of_face_.push_back(&patch);
                }
            }
        }
        geometry::set_cells(boundary_, std::move(mesh));
    }

    /// Opens a field's file for each piece.
    std::vector<FoamTokenizer> texts_of(const std::string& name) const {
        std::vector<FoamTokenizer> texts;
        for (const auto& [folder, count] : piece_counts_) {
            const auto paths = files_.fields.find(folder);
            if (paths == files_.fields.end() || !paths->second.contains(name))
                throw Error(fmt::format("`{}` lacks the `{}` that other processors have", folder,
                                        qualified_name(name)));
            const std::vector<FoamTokenizer> own = FoamTokenizer::pieces_in(paths->second.at(name));
            if (own.size() != count)
                throw Error("this file is cut short, or is for another number of processors")
                    .in_file(own[0].path());
            texts.insert(texts.end(), own.begin(), own.end());
        }
        return texts;
    }

    void read_field(const std::string& name) {
        std::vector<FoamTokenizer> texts = texts_of(name);
        const FoamClass kind = foam_class_named(texts[0].class_name());
        if (kind.width == 0) throw Error("this file is cut short").in_file(texts[0].path());
        std::vector<double> inner(kind.on_cells ? 0 : kind.width * inside_.point_count());
        std::vector<double> outer;
        for (std::size_t i = 0; i < texts.size(); ++i) {
            try {
                read_piece_field(name, texts[i], pieces_[i], kind, inner, outer);
            } catch (const FoamSizeMismatch& mismatch) {
                if (!is_initial_) throw Error(mismatch.error).in_file(texts[i].path());
                return left_out.push_back(
                    fmt::format("`{}` is left out: {}", qualified_name(name), mismatch.error.message));
            } catch (Error& error) {
                error.locate_if_unknown({.file = texts[i].path()});
                throw;
            }
        }
        const Field field = foam_field(name, std::move(inner), kind.width, kind.on_cells);
        inside_.fields.push_back(field);
        boundary_.fields.push_back(kind.on_cells ? foam_field(name, std::move(outer), kind.width, true)
                                                 : field);
        if (kind.on_cells) inside_.fields.push_back(at_points(field, boundary_.fields.back()));
    }

    void read_piece_field(const std::string& name, FoamTokenizer& text, const Piece& piece, FoamClass kind,
                          std::vector<double>& inner, std::vector<double>& outer) {
        const FoamMesh& mesh = piece.mesh;
        const std::size_t count = kind.on_cells ? mesh.cell_count() : mesh.points.size();
        const FoamDictionary file =
            read_foam_dictionary(text, "", includes_, std::max(count, mesh.owner.size()));
        // Such a field has no values on patches.
        const bool is_internal = text.class_name().ends_with("::Internal");
        const FoamEntry* entry = file.find(is_internal ? "value" : "internalField");
        const FoamEntry* patches = file.find("boundaryField");
        if (entry == nullptr || (!is_internal && (patches == nullptr || !patches->dictionary)))
            throw Error("this file is cut short");
        const std::vector<double> values = foam_values(*entry, kind.width, count);
        if (!kind.on_cells) {
            for (std::size_t i = 0; i < values.size(); ++i)
                inner[piece.point_indices[i / kind.width] * kind.width + i % kind.width] = values[i];
            return;
        }
        const FoamEntry* reference = file.find("referenceLevel");
        const auto level =
            reference != nullptr ? foam_values(*reference, kind.width, 1) : std::vector<double>(kind.width);
        const auto append = [&](std::vector<double>& all, const std::vector<double>& own) {
            for (std::size_t i = 0; i < own.size(); ++i) all.push_back(own[i] + level[i % kind.width]);
        };
        append(inner, values);
        for (const FoamPatch& patch : mesh.patches) {
            if (!is_read(patch)) continue;
            const std::vector<double> own =
                is_internal ? std::vector<double>(kind.width * patch.size, NAN)
                            : on_patch(name, {mesh, *patches->dictionary, values, kind.width}, patch);
            append(outer, own);
        }
    }

    std::vector<double> on_patch(const std::string& name, const FoamValues& field, const FoamPatch& patch) {
        try {
            return field.on(patch);
        } catch (const FoamUnevaluable&) {
            const std::string text = fmt::format("`{}` states no value on the patch `{}`, so it is NaN there",
                                                 qualified_name(name), as_utf8(patch.name));
            if (std::ranges::count(left_out, text) == 0) left_out.push_back(text);
            return std::vector<double>(field.width * patch.size, NAN);
        }
    }

    /// The mean of the walls and openings that meet at each point, or else of its cells.
    Field at_points(const Field& cells, const Field& faces) const {
        const std::size_t width = cells.width();
        std::vector<double> physical = doubles_of(faces);
        for (std::size_t face = 0; face < patch_of_face_.size(); ++face) {
            if (wanted_ && patch_of_face_[face]->is_constraint()) physical[face * width] = NAN;
        }
        const std::vector<double> outer =
            doubles_of(geometry::on_points(boundary_, field_from("", std::move(physical), width, true)));
        std::vector<double> values = doubles_of(geometry::on_points(inside_, cells));
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!std::isnan(outer[i])) values[i] = outer[i];
        }
        return field_from(cells.info.name, std::move(values), width);
    }

    CellMesh patch_named(const std::string& name) const {
        std::vector<char> is_kept(patch_of_face_.size());
        std::ranges::transform(patch_of_face_, is_kept.begin(),
                               [&](const FoamPatch* patch) { return patch->name == name ? 1 : 0; });
        CellMesh patch = geometry::only_cells(boundary_, is_kept);
        for (const Field& field : std::vector(patch.fields)) {
            if (field.info.on_cells) patch.fields.push_back(geometry::on_points(patch, field));
        }
        return patch;
    }

    std::string name_;
    const RegionFiles& files_;
    const FoamIncludes& includes_;
    const geometry::WantedFields& wanted_;
    bool is_initial_;  ///< Time 0 is written by hand, and may hold fields for an earlier mesh.
    std::vector<Piece> pieces_;
    std::map<std::string, std::size_t> piece_counts_;  ///< By folder, since a collated one holds many.
    CellMesh inside_;
    CellMesh boundary_;  ///< The faces of the patches that are read, on all points.
    std::vector<const FoamPatch*> patch_of_face_;
    std::vector<std::string> patch_names_;
};

/// Joins the first few omissions into one message, and counts the rest.
std::string summarize_omissions(std::vector<std::string> omissions) {
    constexpr std::size_t max_listed = 8;
    if (const std::size_t count = omissions.size(); count > max_listed) {
        omissions.resize(max_listed);
        omissions.push_back(fmt::format("and {} more of the kind", count - max_listed));
    }
    return joined(omissions, "; ");
}

}  // namespace

CellMesh read_foam(const Extent& extent, std::string_view /*bytes*/, const geometry::WantedFields& wanted) {
    std::map<std::string, RegionFiles> regions;
    std::set<std::string> known;
    for (const Companion& file : extent.companions) {
        const auto role = from_bytes<FoamRole>(file.role);
        if (role.kind == FoamRole::Kind::included) known.insert(file.path);
        if (role.kind == FoamRole::Kind::mesh)
            regions[role.region].meshes[role.folder][role.name] = file.path;
        if (role.kind == FoamRole::Kind::field)
            regions[role.region].fields[role.folder][role.name] = file.path;
    }
    // Only includes that the scan has found may be read, since no other file is in the step's key.
    const FoamIncludes includes = [&](const std::string& including, const std::string& name) {
        const std::string path = included_by_foam(folder_of_foam_case(extent.path), including, name);
        return known.contains(path) ? path : "";
    };
    std::vector<CellMesh> parts;
    std::vector<std::string> left_out;
    try {
        for (const auto& [name, files] : regions) {
            const FoamRegion region(name, files, includes, wanted, extent.context == "0");
            region.add_parts_to(parts);
            left_out.insert(left_out.end(), region.left_out.begin(), region.left_out.end());
        }
    } catch (const FoamUnevaluable& unevaluable) {
        throw Error(
            fmt::format("only OpenFOAM can work out the `{:.40}` in this mesh", as_utf8(unevaluable.word)));
    }
    CellMesh whole = geometry::join_meshes(parts);
    whole.left_out = summarize_omissions(std::move(left_out));
    return whole;
}

}  // namespace oscar::formats
