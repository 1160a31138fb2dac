#include "liaisons/intake/intake.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "director/director.hpp"
#include "director/objects/class.hpp"
#include "liaisons/fields/formats/field_files.hpp"
#include "liaisons/file_liaison.hpp"
#include "liaisons/mechanisms/bvh.hpp"
#include "liaisons/mechanisms/pose_log.hpp"
#include "liaisons/mechanisms/robot.hpp"
#include "liaisons/models/formats/model_formats.hpp"
#include "liaisons/particles/formats/particle_files.hpp"
#include "liaisons/pipes/outside.hpp"
#include "liaisons/pipes/pipe.hpp"
#include "liaisons/tables/table_data.hpp"
#include "liaisons/text/table_head.hpp"
#include "parser/spelling.hpp"
#include "stage/data/file_series.hpp"
#include "stage/take/record_log.hpp"

namespace oscar {
namespace {

struct Family {
    const char* class_name;
    bool (*holds)(const DataFile& file);
    /// With a space after each. A damaged file of such a name gets this family's error.
    std::string_view extensions;
};

bool is_known_table(const DataFile& file) {
    return is_numpy_file(file) || file.extension() == ".xvg";
}

bool is_any_table(const DataFile& file) {
    return is_lammps_log(file) || !TableHead::read(file).columns.empty();
}

/// The surest come first.
constexpr std::array families{
    Family{"TAKE", [](const DataFile& file) { return file.read_some(0, take_magic.size()) == take_magic; },
           ".take "},
    Family{"FIELD", holds_field, field_extensions},
    Family{"ROBOT", holds_robot, ".urdf .xacro "},
    Family{"MOCAP", holds_capture, ".bvh "},
    Family{"MODEL", holds_model, model_extensions},
    Family{"TABLE", is_known_table, ".npy .npz .xvg "},
    Family{"PARTICLES", holds_particles,
           ".lammpstrj .dump .xyz .extxyz .gro .pdb .ent .cif .mmcif .psf .dcd .xtc "},
    Family{"POSES", holds_poses, ".tum "},
    Family{"TABLE", is_any_table, ".csv .tsv .dat .log .lammps "},
};

bool fits(const Family& family, const DataFile& file) {
    try {
        return family.holds(file);
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return false;
    }
}

/// Null if it is unknown.
const Family* family_of(const DataFile& file) {
    const auto has_its_name = [&](const Family& one) {
        return file.extension().size() > 1 &&
               one.extensions.find(file.extension() + " ") != std::string_view::npos;
    };
    const Family* const last_sure = families.end() - 2;
    // Almost any numbers pass for a table, so before that the name decides.
    for (const Family* found :
         {std::find_if(families.begin(), last_sure, [&](const Family& one) { return fits(one, file); }),
          std::find_if(families.begin(), last_sure, has_its_name)}) {
        if (found != last_sure) return found;
    }
    const Family* found = std::find_if(
        last_sure, families.end(), [&](const Family& one) { return fits(one, file) || has_its_name(one); });
    return found != families.end() ? found : nullptr;
}

/// Some files of atoms would pass for damaged tables.
void refuse_other_formats(const DataFile& file) {
    const std::string start = file.read_some(0, 400);
    for (const auto& [sign, format] :
         {std::pair(" atom types", "a LAMMPS data file"), {"Number of particles =", "an AtomEye CFG file"}}) {
        if (start.find(sign) == std::string::npos || start.starts_with("LAMMPS (")) continue;
        throw Error(fmt::format("this is {}, which OSCAR does not read", format))
            .in_file(file.path)
            .hint("LAMMPS's `write_dump all custom` makes one that it does");
    }
}

DataFile first_file(Director& director, const std::string& path, bool is_growing) {
    auto& outside = director.service<Outside>();
    if (is_pipe(path)) return {is_standard_input(path) ? "<stdin>" : path, outside.pipe(path), true, true};
    if (is_growing) return {path, outside.growing_file(path), true, true};
    return {field_file_for(expand_patterns({path}).front()), true};
}

/// The place among the files of a URDF, whose motion the others then are. -1 if there is none.
std::ptrdiff_t place_of_robot(const std::vector<std::string>& files) {
    const auto found = std::ranges::find_if(files, [](const std::string& path) {
        if (is_pipe(path) || is_pattern(path) || !std::filesystem::is_regular_file(path)) return false;
        const DataFile file(path, true);
        return holds_robot(file) || file.extension() == ".urdf";
    });
    return found != files.end() ? found - files.begin() : -1;
}

std::string take_item(std::vector<std::string>& items, std::ptrdiff_t place) {
    std::string item = items[place];
    items.erase(items.begin() + place);
    return item;
}

/// The object that reads the files, for as long as this lives.
class Opened {
public:
    Opened(Director& director, const Intake& intake)
        : robot(place_of_robot(intake.files)),
          class_name(robot >= 0 ? "ROBOT" : class_for(director, intake)),
          object(director.make(*director.find_class(class_name))),
          root_(director.heap, &object) {
        if (!dynamic_cast<FileLiaison*>(&object) && (intake.files.size() > 1 || intake.is_growing))
            throw Error(fmt::format("a {} is one whole file", class_name), Error::Kind::usage)
                .hint("a script can show several");
        std::vector<std::string> files = intake.files;
        if (robot >= 0) director.send(&object, "file=", director.heap.text(take_item(files, robot)));
        if (files.empty()) return;
        std::vector<Value> names(files.size());
        std::ranges::transform(files, names.begin(),
                               [&](const std::string& path) { return director.heap.text(path); });
        director.send(&object, slot_for(intake),
                      names.size() == 1 ? names[0] : Value(director.heap.list(names)));
    }
    Opened(const Opened&) = delete;
    Opened& operator=(const Opened&) = delete;
    ~Opened() { object.director().remove(object); }

    const Reader& reader() const { return dynamic_cast<const Reader&>(object); }

    const char* slot_for(const Intake& intake) const {
        return intake.is_growing ? "growing_file=" : (robot >= 0 ? "motion=" : "file=");
    }

    std::ptrdiff_t robot;
    const char* class_name;
    Object& object;

private:
    static const char* class_for(Director& director, const Intake& intake) {
        if (intake.is_growing && intake.files.size() > 1)
            throw Error("--follow takes one file, or one name with a `*` in quotes", Error::Kind::usage);
        const char* chosen = nullptr;
        const bool is_series = are_one_series(intake.files);
        for (const std::string& path : std::span(intake.files).first(is_series ? 1 : intake.files.size())) {
            const DataFile file = first_file(director, path, intake.is_growing);
            if (!file.reaches(1)) throw Error("this is empty").in_file(file.path);
            const Family* family = family_of(file);
            if (family == nullptr || family >= families.end() - 2 || !fits(*family, file))
                refuse_other_formats(file);
            if (family == nullptr) {
                throw Error("this is in no format that OSCAR reads")
                    .in_file(file.path)
                    .hint(
                        "it reads LAMMPS dumps, XYZ, PDB, mmCIF, GRO, DCD, XTC, VTK, Exodus, EnSight, "
                        "OpenFOAM, XDMF, .frd, models, URDF, BVH, pose logs, "
                        "tables, NumPy arrays and takes");
            }
            if (chosen != nullptr && std::string_view(chosen) != family->class_name) {
                throw Error(fmt::format("this is for {}, but `{}` is for {}", family->class_name,
                                        intake.files[0], chosen))
                    .in_file(path)
                    .hint("files given together must be one run; a script can show several");
            }
            chosen = family->class_name;
        }
        return chosen;
    }

    Heap::Root root_;
};

}  // namespace

Inspection Intake::inspect(Director& director, int step) const {
    const Opened opened(director, *this);
    if (auto* liaison = dynamic_cast<Liaison*>(&opened.object)) {
        const auto count = static_cast<int>(liaison->times().size());
        if (step >= -count && step < count) liaison->set_step(step);
    }
    Inspection found = opened.reader().inspect();
    if (step >= std::ssize(found.times) || step < -std::ssize(found.times))
        throw Error(fmt::format("there is no step {}: it has {}, counted from 0", step,
                                counted(found.times.size(), "step")))
            .in_file(files[0]);
    return found;
}

std::string Intake::script(Director& director) const {
    const Opened opened(director, *this);
    Starter starter = opened.reader().starter();
    starter.remarks.insert(starter.remarks.begin(),
                           fmt::format("`oscar help {}` lists all that can be set.", opened.class_name));
    std::string source = fmt::format("{} new: {}", opened.class_name, starter.name);
    std::vector<std::string> names = spellings.empty() ? files : spellings;
    if (opened.robot >= 0) source += " file= " + quote(take_item(names, opened.robot));
    if (const auto pattern = names.size() > 2 && spellings.empty() ? pattern_for(names) : std::nullopt)
        names = {*pattern};
    std::transform(names.begin(), names.end(), names.begin(), quote);
    if (!names.empty())
        source += fmt::format(" {} {}", opened.slot_for(*this),
                              names.size() == 1 ? names[0] : "(" + joined(names) + ")");
    return starter.script(source);
}

bool seems_to_be_data(const std::string& path) {
    if (is_pipe(path) || is_pattern(path)) return true;
    try {
        return family_of(DataFile(field_file_for(path), true)) != nullptr;
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return error.kind != Error::Kind::missing_file && (path.ends_with(".gz") || path.ends_with(".zst"));
    }
}

}  // namespace oscar
