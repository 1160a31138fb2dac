#include "tests/fuzz/reader_targets.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/archive.hpp"
#include "base/notices.hpp"
#include "classes/formula/quantity_compiler.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/field_files.hpp"
#include "formats/mechanisms/bvh.hpp"
#include "formats/mechanisms/pose_log.hpp"
#include "formats/mechanisms/transfile.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/particle_files.hpp"
#include "formats/pictures/radiance_file.hpp"
#include "formats/tables/timed_table.hpp"
#include "formats/takes/key_shot.hpp"
#include "formats/takes/take_geometry.hpp"
#include "formats/takes/version1.hpp"
#include "formats/text/subrip.hpp"
#include "geometry/blending/blend.hpp"
#include "geometry/fields/quantity.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/particles/particle_operations.hpp"
#include "geometry/selection/selection.hpp"
#include "stage/data/invariants.hpp"
#include "stage/data/summary.hpp"

namespace oscar::test {
namespace {

using Target = std::function<void(const std::string&)>;
using Read = std::function<Geometry(const formats::Extent&, std::string_view, const geometry::WantedFields&)>;

/// Half of all inputs arrive as a stream.
formats::DataFile file_of(const std::string& bytes) {
    return {"fuzz", formats::bytes_in_memory(bytes), true, bytes.size() % 2 == 1};
}

formats::FileSequence only(const formats::DataFile& file) {
    return [file](std::size_t index) { return index == 0 ? std::optional(file) : std::nullopt; };
}

std::vector<geometry::WeightedStep> read_steps(formats::ScannerPtr (*scan)(const formats::DataFile&),
                                               const Read& read, const std::string& bytes) {
    const formats::DataFile file = file_of(bytes);
    const formats::ScannerPtr scanner = scan(file);
    std::vector<geometry::WeightedStep> steps;
    while (const std::optional<formats::Step> step = scanner->next()) {
        const formats::Extent& extent = step->parts[0];
        Geometry geometry = read(
            extent,
            formats::read_extent(extent, extent.is_rearranged ? formats::sort_rows_by_time(file) : file).view,
            std::nullopt);
        assert_invariants(geometry);
        Summary::of(geometry);
        if (steps.size() < 2 && geometry.common().bounds().radius() < max_geometry_size)
            steps.push_back({std::make_shared<Geometry>(std::move(geometry)), 0.5});
    }
    return steps;
}

void draw_molecules(const std::vector<geometry::WeightedStep>& steps) {
    if (steps.empty() || steps[0].geometry->common().points.empty()) return;

    Geometry atoms =
        geometry::blend_steps(steps, {.bonded_step = [&] { return steps[0].geometry; }}).geometry;
    const geometry::OperationContext context{
        .nearby_steps = [&] { return std::vector{std::make_shared<const Geometry>(atoms)}; }};
    for (const Operation& operation : std::vector<Operation>{
             geometry::FindBondsOp(), geometry::WholeMoleculesOp(), geometry::StructureEvidenceOp(),
             geometry::SecondaryStructureOp(), geometry::CentreOp{"all"}, geometry::CartoonOp()})
        atoms = geometry::apply_operation(operation, atoms, context);
}

Target particles_in(const formats::Dialect& dialect) {
    return [&dialect](const std::string& bytes) {
        draw_molecules(read_steps(dialect.scan, dialect.read, bytes));
    };
}

Target table_by(std::unique_ptr<formats::TableReader> (*open)(const formats::DataFile&)) {
    return [open](const std::string& bytes) {
        // An archive's parser is libarchive.
        if (bytes.starts_with("PK")) return;
        Notices silent_notices;
        formats::TableData data;
        for (const auto reader = open(file_of(bytes)); reader->read_more(data);) {
        }
        formats::table_as_text(data, ',');
        formats::TimedTable(std::move(data), silent_notices).times();
    };
}

void read_all_poses(const std::string& bytes) {
    Notices silent_notices;
    const formats::DataFile file = file_of(bytes);
    const auto source = formats::read_poses(only(file), file.is_stream, silent_notices);
    while (source->pull()) {
    }
    if (!source->log().quaternions.empty())
        source->log().rotation(source->log().times.size() - 1, std::nullopt);
}

void select_from_two_atoms(const std::string& text) {
    static const GeometryPtr atoms =
        read_steps(formats::pdb.scan, formats::pdb.read,
                   "ATOM      1  N   ALA A   1       0.000   0.000   0.000  1.00 10.00           N\n"
                   "HETATM    6  O   HOH B  20       9.000   2.000   0.000  1.00 50.00           O\n")
            .at(0)
            .geometry;
    geometry::Selection::parse(text).indices_in(atoms->as<ParticleSet>());
}

void read_frd_steps(const std::string& bytes) {
    read_steps(formats::scan_frd, formats::field_format.read, bytes);
}

/// Splits the input at form feeds into files of these names, and opens the first.
void read_mesh_files(formats::ScannerPtr (*scan)(const formats::DataFile&), std::string_view bytes,
                     std::initializer_list<const char*> names) {
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("oscar-fuzz-" + std::to_string(getpid()));
    const std::unique_ptr<const std::filesystem::path,
                          decltype([](const auto* path) { std::filesystem::remove_all(*path); })>
        cleaner(&folder);
    for (const char* name : names) {
        const std::string_view part = bytes.substr(0, bytes.find('\f'));
        std::filesystem::create_directories((folder / name).parent_path());
        std::ofstream(folder / name) << part;
        bytes.remove_prefix(std::min(part.size() + 1, bytes.size()));
    }
    const formats::ScannerPtr scanner = scan(formats::DataFile(folder / *names.begin(), true));
    const std::optional<formats::Step> step = scanner->next();
    for (const formats::Extent& extent : step ? step->parts : std::vector<formats::Extent>())
        Summary::of(formats::field_format.read(
            extent, formats::read_extent(extent, formats::DataFile(extent.path, true)).view, std::nullopt));
}

/// The input is a geometry file and, after any form feed, a variable's. A case file may come first.
void read_ensight_files(const std::string& bytes) {
    const std::string usual =
        "FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: geo\nVARIABLE\nscalar per node: T var\n\f";
    read_mesh_files(formats::scan_ensight, bytes.starts_with("FORMAT") ? bytes : usual + bytes,
                    {"a.case", "geo", "var"});
}

void read_foam_files(const std::string& bytes) {
    read_mesh_files(formats::scan_foam, bytes,
                    {"constant/polyMesh/boundary", "constant/polyMesh/points", "constant/polyMesh/faces",
                     "constant/polyMesh/owner", "constant/polyMesh/neighbour", "1/T"});
}

void evaluate_quantity_text(const std::string& text) {
    CellMesh mesh{{.points = std::vector<Vec3f>{{0, 0, 0}, {1, 2, 3}}}};
    mesh.fields = {
        Field::of("T", std::vector<float>{1, 2}), Field::of("U", std::vector<float>{1, 2, 3, 4, 5, 6}, 3),
        Field::of("S", std::vector<float>(12, 1), 6), Field::of("c", std::vector<float>{1, 2}, 1, true)};
    geometry::set_cells(mesh, geometry::vertex_cells(2));
    try {
        geometry::evaluate_quantity(classes::compile_quantity(text, {Summary::of(mesh).field_infos}).quantity,
                                    mesh, 1);
    } catch (const classes::UnknownField& field) {
        throw Error("there is no field " + field.name);
    }
}

/// Text after a form feed serves as the contents of every file that the model refers to.
Target model_by(formats::ModelData (*read)(const formats::ModelFile&)) {
    return [read](const std::string& bytes) {
        const std::size_t cut = bytes.starts_with("ply") ? std::string::npos : bytes.find("\f\n");
        formats::ModelFile file{"fuzz", bytes.substr(0, cut)};
        file.find = [&](const std::string& name, const std::string& /*from*/) {
            return cut == std::string::npos
                       ? std::nullopt
                       : std::optional(formats::ModelFile{name, bytes.substr(cut + 2), file.find});
        };
        for (formats::ModelMesh& mesh : read(file).meshes) {
            const std::size_t corners =
                mesh.facets.triangles.empty() ? mesh.facets.points.size() : 3 * mesh.facets.triangles.size();
            for (const std::size_t count :
                 {mesh.facets.normals.size(), mesh.facets.uvs.size(), mesh.facets.colors.size()}) {
                if (count != 0 && count != corners) std::abort();
            }
            mesh.facets.weld();
        }
    };
}

void read_capture(const std::string& bytes) {
    Notices silent_notices;
    const formats::MotionCapture capture = formats::MotionCapture::read(file_of(bytes), silent_notices);
    capture.poses_at(capture.times.size() - 1);
}

void read_transfile(const std::string& bytes) {
    Notices silent_notices;
    for (const auto& [joint, track] : formats::Transfile::read(file_of(bytes), silent_notices).joints)
        track.at(0.5);
}

/// Calls the record decoders directly, since checksums would reject mutated files. The first byte chooses the
/// decoder and the format version.
void read_take_records(const std::string& bytes) {
    if (bytes.empty()) return;
    const auto content = static_cast<formats::TakeContent>(bytes[0] & 3);
    const std::string record =
        (bytes[0] & 4) != 0 ? formats::migrate_version1(content, bytes.substr(1)) : bytes.substr(1);
    if (content == formats::TakeContent::geometry) {
        formats::restore_geometry(formats::decode_fields<formats::StoredGeometry>(record),
                                  [&](const Digest& hash) { return bytes.substr(hash.low % bytes.size()); });
    } else if (content == formats::TakeContent::ending) {
        formats::decode_fields<formats::TakeEnding>(record);
    } else if (content == formats::TakeContent::shot) {
        formats::decode_fields<formats::StoredShot>(record);
    } else {
        formats::decode_fields<formats::ShotLabel>(record);
        formats::StoredShot moving{{.instances = {{}, {}}}, {{Vec3(0), Vec3(1)}, {}}, {}, bytes.substr(1)};
        formats::apply_motion(moving);
    }
}

std::map<std::string, Target> make_targets() {
    std::map<std::string, Target> targets{
        {"dump", particles_in(formats::lammps_dump)},
        {"xyz", particles_in(formats::xyz)},
        {"gro", particles_in(formats::gro)},
        {"pdb", particles_in(formats::pdb)},
        {"cif", particles_in(formats::mmcif)},
        {"psf", particles_in(formats::psf)},
        {"dcd", particles_in(formats::dcd)},
        {"xtc", particles_in(formats::xtc)},
        {"csv", particles_in(formats::csv)},
        {"any",
         [](const std::string& bytes) {
             read_steps(formats::particle_format.scan, formats::particle_format.read, bytes);
         }},
        {"stl", model_by(formats::read_stl)},
        {"obj", model_by(formats::read_obj)},
        {"ply", model_by(formats::read_ply)},
        {"vrml", model_by(formats::read_vrml)},
        {"byu", model_by(formats::read_byu)},
        {"unv", model_by(formats::read_universal)},
        {"rib", model_by(formats::read_rib)},
        {"bvh", read_capture},
        {"transfile", read_transfile},
        {"table", table_by(formats::text_table_reader)},
        {"log", table_by(formats::lammps_log_reader)},
        {"npy", table_by(formats::numpy_reader)},
        {"poses", read_all_poses},
        {"frd", read_frd_steps},
        {"ensight", read_ensight_files},
        {"foam", read_foam_files},
        {"vtk",
         [](const std::string& bytes) {
             read_steps(formats::scan_vtk_file, formats::field_format.read, bytes);
         }},
        {"quantity", evaluate_quantity_text},
        {"take", read_take_records},
        {"hdr", formats::read_radiance_file},
        {"srt", [](const std::string& bytes) { formats::parse_subrip(bytes, "fuzz"); }},
        {"selection", select_from_two_atoms}};
    for (auto& [name, target] : targets) {
        target = [bare = std::move(target)](const std::string& bytes) {
            try {
                bare(bytes);
            } catch (const Error& error) {
                if (error.report().empty()) std::abort();
            }
        };
    }
    return targets;
}

}  // namespace

const std::map<std::string, Target>& reader_targets() {
    static const std::map<std::string, Target> targets = make_targets();
    return targets;
}

}  // namespace oscar::test
