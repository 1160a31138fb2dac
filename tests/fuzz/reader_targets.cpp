#include "tests/fuzz/reader_targets.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/archive.hpp"
#include "base/notices.hpp"
#include "classes/formula/quantity_compiler.hpp"
#include "formats/fields/common/mesh_dialects.hpp"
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
#include "geometry/fields/quantity.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/particles/particle_operations.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/store/blend.hpp"
#include "formats/text/subrip.hpp"
#include "stage/data/invariants.hpp"
#include "stage/data/summary.hpp"

namespace oscar::test {
namespace {

using Target = std::function<void(const std::string&)>;
using Read = std::function<Geometry(const Extent&, const std::string&, const WantedFields&)>;

/// Half of all inputs arrive as a stream.
DataFile file_of(const std::string& bytes) {
    return {"fuzz", bytes_in_memory(bytes), true, bytes.size() % 2 == 1};
}

FileSequence only(const DataFile& file) {
    return [file](std::size_t index) { return index == 0 ? std::optional(file) : std::nullopt; };
}

std::vector<WeightedStep> read_steps(ScannerPtr (*scan)(const DataFile&), const Read& read,
                                     const std::string& bytes) {
    const DataFile file = file_of(bytes);
    const ScannerPtr scanner = scan(file);
    std::vector<WeightedStep> steps;
    while (const std::optional<Step> step = scanner->next()) {
        const Extent& extent = step->parts[0];
        Geometry geometry =
            read(extent, bytes_of(extent, extent.is_rearranged ? rows_by_time(file) : file), std::nullopt);
        assert_invariants(geometry);
        Summary::of(geometry);
        if (steps.size() < 2 && geometry.common().bounds().radius() < largest_size)
            steps.push_back({std::make_shared<Geometry>(std::move(geometry)), 0.5});
    }
    return steps;
}

void draw_molecules(const std::vector<WeightedStep>& steps) {
    if (steps.empty() || steps[0].geometry->common().points.empty()) return;

    Geometry atoms = blend_steps(steps);
    for (const Operation& operation : std::vector<Operation>{
             FindBondsOp(), WholeMoleculesOp(), SecondaryStructureOp(), CentreOp{"all"}, CartoonOp()})
        atoms = apply_operation(operation, std::move(atoms), {});
}

Target particles_in(const Dialect& dialect) {
    return [&dialect](const std::string& bytes) {
        draw_molecules(read_steps(dialect.scan, dialect.read, bytes));
    };
}

Target table_by(std::unique_ptr<TableReader> (*open)(const DataFile&)) {
    return [open](const std::string& bytes) {
        // An archive's parser is libarchive.
        if (bytes.starts_with("PK")) return;
        Notices unheard([](const std::string&) {});
        TableData data;
        for (const auto reader = open(file_of(bytes)); reader->read_on(data);) {
        }
        table_as_text(data, ',');
        TimedTable(std::move(data), unheard).times();
    };
}

void read_all_poses(const std::string& bytes) {
    Notices unheard([](const std::string&) {});
    const DataFile file = file_of(bytes);
    const auto source = read_poses(only(file), file.is_stream, unheard);
    while (source->pull()) {
    }
    if (!source->log().quaternions.empty())
        source->log().rotation(source->log().times.size() - 1, std::nullopt);
}

void select_from_a_few(const std::string& text) {
    static const GeometryPtr atoms =
        read_steps(pdb.scan, pdb.read,
                   "ATOM      1  N   ALA A   1       0.000   0.000   0.000  1.00 10.00           N\n"
                   "HETATM    6  O   HOH B  20       9.000   2.000   0.000  1.00 50.00           O\n")
            .at(0)
            .geometry;
    Selection::parse(text).places_in(atoms->as<ParticleSet>());
}

void read_frd_steps(const std::string& bytes) {
    read_steps(scan_frd, field_format.read, bytes);
}

/// Splits the input at form feeds into files of these names, and opens the first.
void read_mesh_files(ScannerPtr (*scan)(const DataFile&), std::string_view bytes,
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
    const ScannerPtr scanner = scan(DataFile(folder / *names.begin(), true));
    const std::optional<Step> step = scanner->next();
    for (const Extent& extent : step ? step->parts : std::vector<Extent>())
        Summary::of(field_format.read(extent, bytes_of(extent, DataFile(extent.path, true)), std::nullopt));
}

/// The input is a geometry file and, after any form feed, a variable's. A case file may come first.
void read_ensight_files(const std::string& bytes) {
    const std::string usual =
        "FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: geo\nVARIABLE\nscalar per node: T var\n\f";
    read_mesh_files(scan_ensight, bytes.starts_with("FORMAT") ? bytes : usual + bytes,
                    {"a.case", "geo", "var"});
}

void read_foam_files(const std::string& bytes) {
    read_mesh_files(scan_foam, bytes,
                    {"constant/polyMesh/boundary", "constant/polyMesh/points", "constant/polyMesh/faces",
                     "constant/polyMesh/owner", "constant/polyMesh/neighbour", "1/T"});
}

void work_out_quantity(const std::string& text) {
    CellMesh mesh{{.points = std::vector<Vec3f>{{0, 0, 0}, {1, 2, 3}}}};
    mesh.fields = {
        Field::of("T", std::vector<float>{1, 2}), Field::of("U", std::vector<float>{1, 2, 3, 4, 5, 6}, 3),
        Field::of("S", std::vector<float>(12, 1), 6), Field::of("c", std::vector<float>{1, 2}, 1, true)};
    set_cells(mesh, vertex_cells(2));
    try {
        evaluate_quantity(compile_quantity(text, {Summary::of(mesh).field_infos}).quantity, mesh, 1);
    } catch (const UnknownField& field) {
        throw Error("there is no field " + field.name);
    }
}

/// Text after a form feed serves as the contents of every file that the model refers to.
Target model_by(ModelData (*read)(const ModelFile&)) {
    return [read](const std::string& bytes) {
        const std::size_t cut = bytes.starts_with("ply") ? std::string::npos : bytes.find("\f\n");
        ModelFile file{"fuzz", bytes.substr(0, cut)};
        file.find = [&](const std::string& name, const std::string& /*from*/) {
            return cut == std::string::npos
                       ? std::nullopt
                       : std::optional(ModelFile{name, bytes.substr(cut + 2), file.find});
        };
        for (ModelMesh& mesh : read(file).meshes) {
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
    Notices unheard([](const std::string&) {});
    const Capture capture = Capture::read(file_of(bytes), unheard);
    capture.poses_at(capture.times.size() - 1);
}

void read_transfile(const std::string& bytes) {
    Notices unheard([](const std::string&) {});
    for (const auto& [joint, track] : Transfile::read(file_of(bytes), unheard).joints) track.at(0.5);
}

/// Calls the record decoders directly, since checksums would reject mutated files. The first byte chooses the
/// decoder and the format version.
void read_take_records(const std::string& bytes) {
    if (bytes.empty()) return;
    const auto content = static_cast<TakeContent>(bytes[0] & 3);
    const std::string record =
        (bytes[0] & 4) != 0 ? migrate_version1(content, bytes.substr(1)) : bytes.substr(1);
    if (content == TakeContent::geometry) {
        restore_geometry(decode_fields<StoredGeometry>(record),
                         [&](const Digest& hash) { return bytes.substr(hash.low % bytes.size()); });
    } else if (content == TakeContent::ending) {
        decode_fields<TakeEnding>(record);
    } else if (content == TakeContent::shot) {
        decode_fields<StoredShot>(record);
    } else {
        decode_fields<ShotLabel>(record);
        StoredShot moving{{.instances = {{}, {}}}, {{Vec3(0), Vec3(1)}, {}}, {}, bytes.substr(1)};
        apply_motion(moving);
    }
}

std::map<std::string, Target> make_targets() {
    std::map<std::string, Target> targets{
        {"dump", particles_in(lammps_dump)},
        {"xyz", particles_in(xyz)},
        {"gro", particles_in(gro)},
        {"pdb", particles_in(pdb)},
        {"cif", particles_in(mmcif)},
        {"psf", particles_in(psf)},
        {"dcd", particles_in(dcd)},
        {"xtc", particles_in(xtc)},
        {"csv", particles_in(csv)},
        {"any",
         [](const std::string& bytes) { read_steps(particle_format.scan, particle_format.read, bytes); }},
        {"stl", model_by(read_stl)},
        {"obj", model_by(read_obj)},
        {"ply", model_by(read_ply)},
        {"vrml", model_by(read_vrml)},
        {"byu", model_by(read_byu)},
        {"unv", model_by(read_universal)},
        {"rib", model_by(read_rib)},
        {"bvh", read_capture},
        {"transfile", read_transfile},
        {"table", table_by(text_table_reader)},
        {"log", table_by(lammps_log_reader)},
        {"npy", table_by(numpy_reader)},
        {"poses", read_all_poses},
        {"frd", read_frd_steps},
        {"ensight", read_ensight_files},
        {"foam", read_foam_files},
        {"vtk", [](const std::string& bytes) { read_steps(scan_vtk_file, field_format.read, bytes); }},
        {"quantity", work_out_quantity},
        {"take", read_take_records},
        {"hdr", read_radiance_file},
        {"srt", [](const std::string& bytes) { parse_subrip(bytes, "fuzz"); }},
        {"selection", select_from_a_few}};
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
