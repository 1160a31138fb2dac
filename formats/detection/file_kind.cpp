#include "formats/detection/file_kind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/file.hpp"
#include "base/file_check.hpp"
#include "base/shell_words.hpp"
#include "base/text.hpp"
#include "formats/detection/foreign_formats.hpp"
#include "formats/fields/field_files.hpp"
#include "formats/input/decompression.hpp"
#include "formats/input/file_series.hpp"
#include "formats/mechanisms/bvh.hpp"
#include "formats/mechanisms/mechanism.hpp"
#include "formats/mechanisms/pose_log.hpp"
#include "formats/mechanisms/transfile.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/particle_files.hpp"
#include "formats/tables/table_data.hpp"
#include "formats/takes/record_log.hpp"
#include "formats/text/table_layout.hpp"

namespace oscar::formats {
namespace {

struct FormatFamily {
    const char* what;
    std::string_view reader;
    bool (*detect)(const DataFile& file);
    /// Each followed by a space. A damaged file with such an extension gets this family's error.
    std::string_view extensions;

    FileKind kind(bool is_certain) const {
        return {.what = what, .reader = reader, .is_certain = is_certain};
    }
};

bool holds_take(const DataFile& file) {
    return file.read_some(0, take_magic.size()) == take_magic;
}

bool holds_transfile(const DataFile& file) {
    return Transfile::likeness_of(file) == Transfile::Likeness::likely;
}

/// The families whose files identify themselves by their content.
constexpr std::array self_describing_families{
    FormatFamily{"a take", "TAKE", holds_take, ".take "},
    FormatFamily{"a mesh", "FIELD", holds_field, field_extensions},
    FormatFamily{"a robot's description", "ROBOT", is_urdf_file, ".urdf .xacro "},
    FormatFamily{"a motion capture", "MOCAP", is_bvh_file, ".bvh "},
    FormatFamily{"a model", "MODEL", is_model_file, model_extensions},
};
constexpr FormatFamily array_family{"a table", "TABLE", is_numpy_file, ".npy .npz .xvg "};
constexpr FormatFamily particle_family{
    "a file of particles", "PARTICLES", is_particle_file,
    ".lammpstrj .dump .xyz .extxyz .gro .pdb .ent .cif .mmcif .psf .dcd .xtc "};
constexpr FormatFamily pose_family{"a pose log", "POSES", is_pose_log, ".tum "};
constexpr std::string_view table_extensions = ".csv .tsv .lammps ";

bool try_detect(bool (*detect)(const DataFile&), const DataFile& file) {
    try {
        return detect(file);
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return false;
    }
}

bool is_row_of(const TableLayout& head, std::string_view line) {
    Cells cells = split_cells(line.substr(0, line.find(" #")), head.separator);
    while (cells.size() > head.columns.size() && cells.back().empty()) cells.pop_back();
    while (cells.size() < head.columns.size() &&
           head.columns[cells.size()].content == TableLayout::Content::text)
        cells.emplace_back();
    return std::ranges::equal(
        cells, head.columns, [&](std::string_view cell, const TableLayout::Column& column) {
            return column.content != TableLayout::Content::numbers || head.number_in(cell) ||
                   is_missing(cell) || parse_boolean(cell) || cell.starts_with("**");
        });
}

/// Almost any text has some lines of numbers. In a table most lines are rows, and few rows are skipped.
bool is_mostly_rows(const DataFile& file, const TableLayout& head) {
    constexpr std::size_t max_lines = 300;
    constexpr std::size_t typical_titles = 10;
    std::size_t titles = 0;
    std::size_t skipped_rows = 0;
    for (const std::string& line : head.preamble) {
        if (is_comment(line, head.separator)) continue;
        const Cells cells = split_cells(line);
        ++titles;
        const auto is_number = [](std::string_view cell) { return number_in_cell(cell).has_value(); };
        if (cells.size() > 1 && std::ranges::all_of(cells, is_number)) ++skipped_rows;
    }
    std::size_t rows = 0;
    std::size_t others = 0;
    for (LineStream lines(file, head.first_offset); rows + others < max_lines && lines.next();) {
        const std::string_view line = lines.line().text;
        if (line.find_first_not_of(",;| \t") == std::string_view::npos || is_comment(line, head.separator) ||
            std::ranges::count(head.preamble, line) > 0)
            continue;
        ++(is_row_of(head, line) ? rows : others);
    }
    return skipped_rows < 3 && rows >= others && titles <= std::max(rows > 2 ? typical_titles : 3, rows);
}

bool holds_table(const DataFile& file) {
    TableLayout head;
    try {
        head = TableLayout::read(file);
    } catch (const Error& error) {
        if (error.location.line == 0) throw;
        return true;  // its reader will say what is wrong with that line
    }
    const auto words =
        std::ranges::count(head.columns, TableLayout::Content::text, &TableLayout::Column::content);
    // Lines such as `nsteps = 500` are settings.
    const bool is_prose = head.separator == ' ' && 2 * words > std::ssize(head.columns) &&
                          (!head.has_names() || head.columns[1].name == "=");
    return !is_prose && (file.is_stream || is_mostly_rows(file, head));
}

/// HDF5 and netCDF hold much besides meshes.
bool is_other_container(const FileHead& head) {
    constexpr std::size_t end_of_exodus_dimensions = 256;
    const bool may_be_truncated =
        head.bytes.size() < end_of_exodus_dimensions && head.has_extension(field_extensions);
    return head.is_binary && head.has("^\nhdf5\n|^\nnetcdf\n") && !head.has("\nnum_dim\n|\nvtkhdf\n") &&
           !may_be_truncated;
}

FileKind kind_of(const ForeignFormat& format, const std::string& path, bool is_certain = true) {
    std::string advice = format.advice;
    if (const std::size_t at = advice.find("FILE"); at != std::string::npos)
        advice.replace(at, 4, as_argument(path));
    return {format.what, format.reader, advice, is_certain};
}

FileKind kind_of_array(const std::vector<double>& dimensions) {
    std::vector<std::string> lengths(dimensions.size());
    std::ranges::transform(dimensions, lengths.begin(),
                           [](double length) { return fmt::format("{:.0f}", length); });
    // A short last axis suggests a vector per item per step, which a TABLE can read as columns.
    const bool has_vectors = dimensions.back() <= 4;
    return {
        fmt::format("a NumPy array of {} dimensions ({})", dimensions.size(), joined(lengths, " by ")), "",
        has_vectors
            ? "save particles as a table of `time id x y z`; a script's TABLE makes a column of each number"
            : "a table has two; save a volume as .vti, as PyVista's `wrap(array).save(\"out.vti\")` does",
        !has_vectors, has_vectors ? array_family.reader : ""};
}

std::optional<FileKind> kind_by_signature(const DataFile& file, const FileHead& head) {
    const bool may_be_read = !is_other_container(head);
    for (const FormatFamily& family : self_describing_families) {
        if (may_be_read && try_detect(family.detect, file)) return family.kind(true);
    }
    if (head.is_binary && try_detect(particle_family.detect, file)) return particle_family.kind(true);
    // A LAMMPS log echoes its input script and data file, so it can match their signatures.
    const ForeignFormat* foreign = find_foreign_format(head, Evidence::certain);
    if (foreign != nullptr && !try_detect(is_lammps_log, file)) return kind_of(*foreign, file.path);
    if (head.array_shape.size() > 2) return kind_of_array(head.array_shape);
    return try_detect(array_family.detect, file) ? std::optional(array_family.kind(true)) : std::nullopt;
}

const FormatFamily* family_by_name(const FileHead& head) {
    for (const FormatFamily& family : self_describing_families) {
        if (head.has_extension(family.extensions)) return &family;
    }
    if (head.has_extension(array_family.extensions)) return &array_family;
    return head.has_extension(particle_family.extensions) ? &particle_family : nullptr;
}

bool seems_to_be_script(const FileHead& head) {
    return !head.is_binary && head.has(";\n|; --") && head.has(" new:| new!|\nlet |\nprint(");
}

bool is_media_class(std::string_view reader) {
    return std::ranges::count(std::array{"IMAGE", "CLIP", "SOUND", "SUBTITLE", "ENVIRONMENT"}, reader) > 0;
}

}  // namespace

FileKind FileKind::of(const DataFile& file) {
    const FileHead head(file);
    FileKind script{"a script", script_reader, "run it with `oscar " + as_argument(file.path) + "`"};
    if (head.has_extension(".osc ") && !head.is_binary) return script;
    if (std::optional<FileKind> sure = kind_by_signature(file, head)) return *sure;
    const FormatFamily* named = family_by_name(head);
    if (named == nullptr) {
        if (seems_to_be_script(head) && !head.has_extension(table_extensions)) return script;
        if (!head.is_binary && try_detect(holds_transfile, file))
            return {.what = "a transfile", .reader = "ROBOT", .is_certain = false, .slot = "transfile"};
        if (const ForeignFormat* loose = find_foreign_format(head, Evidence::weak))
            return kind_of(*loose, file.path);
    }
    // Almost any numbers pass for a table, so before that the name decides.
    if (head.extension != ".xvg" && try_detect(particle_family.detect, file)) {
        const bool is_named = named == &particle_family && !try_detect(is_particle_table, file);
        return particle_family.kind(is_named || head.has("^\nitem: "));
    }
    if (named != nullptr) return named->kind(false);
    if (try_detect(pose_family.detect, file) || head.has_extension(pose_family.extensions))
        return pose_family.kind(false);
    if (try_detect(is_lammps_log, file) || try_detect(holds_table, file) ||
        head.has_extension(table_extensions))
        return array_family.kind(false);
    if (const ForeignFormat* foreign = find_foreign_format(head, Evidence::extension_only))
        return kind_of(*foreign, file.path, false);
    const std::string why =
        head.is_binary ? "" : "too few of its lines are rows of numbers for it to be a table; ";
    return {
        .advice =
            why +
            "it reads LAMMPS dumps, XYZ, PDB, mmCIF, GRO, DCD, XTC, VTK, Exodus, EnSight, "
            "OpenFOAM, XDMF, .frd, models, URDF, transfiles, BVH, pose logs, tables, NumPy arrays and takes",
        .is_certain = false};
}

FileKind FileKind::of_nonempty(const DataFile& file) {
    if (!file.has_at_least(1))
        throw Error(file.is_truncated() ? "the compressed data ends too early" : "this is empty")
            .in_file(file.path);
    FileKind kind = of(file);
    kind.inspected_path = file.path;
    return kind;
}

FileKind FileKind::at(const std::string& path) {
    const std::string first = field_file_for(expand_patterns({path}).front());
    if (std::error_code unknown; !std::filesystem::is_directory(first, unknown))
        return of_nonempty(DataFile(first, true));
    FileKind kind = of_folder(first);
    kind.inspected_path = path;
    return kind;
}

std::optional<FileKind> FileKind::if_readable(const std::string& path) {
    try {
        return at(path);
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return std::nullopt;
    }
}

FileKind FileKind::of_folder(const std::string& path) {
    constexpr std::size_t max_files_tried = 8;
    std::vector<std::string> files;
    std::error_code unknown;
    for (const auto& entry : std::filesystem::directory_iterator(path, unknown)) {
        if (entry.is_regular_file(unknown)) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    files.resize(std::min(files.size(), max_files_tried));
    for (const std::string& file : files) {
        std::optional<FileKind> kind = if_readable(file);
        if (!kind || !kind->is_certain) continue;
        if (!kind->reader.empty()) break;
        kind->what = "a folder with " + kind->what;
        return *kind;
    }
    return {"a folder that is no OpenFOAM case", "", "name a file in it, or a series such as \"run_*.vtu\""};
}

Error FileKind::refusal(const std::string& path, std::string_view wrong_reader) const {
    if (what.empty()) return Error("this is in no format that OSCAR reads").in_file(path).hint(advice);
    if (reader.empty())
        return Error(fmt::format("this is {}, which OSCAR does not read", what)).in_file(path).hint(advice);
    std::string wrong =
        wrong_reader.empty() ? "is not read as data" : fmt::format("{} does not read", wrong_reader);
    if (wrong_reader == script_reader) wrong = "is no script";
    if (wrong_reader == media_reader) wrong = "is no picture, video, sound or subtitle";
    return Error(fmt::format("this is {}, which {}", what, wrong))
        .in_file(path)
        .hint(advice.empty() ? fmt::format("`{} new: NAME {}= {};` reads it", reader, slot, quote(path))
                             : advice);
}

void refuse_other_kinds(const std::string& path, std::string_view reader) {
    const std::optional<FileKind> kind = FileKind::if_readable(path);
    if (!kind || kind->reader == reader) return;
    // Any table may be a pose log.
    bool is_wrong =
        kind->is_certain && !(reader == pose_family.reader && kind->reader == array_family.reader);
    if (reader == media_reader) is_wrong = !kind->what.empty() && !is_media_class(kind->reader);
    if (is_wrong) throw kind->refusal(path, reader);
}

void refuse_foreign_stream(const DataFile& stream) {
    const FileHead head(stream);
    const ForeignFormat* foreign = find_foreign_format(head, Evidence::certain);
    if (foreign != nullptr && !try_detect(is_lammps_log, stream))
        throw kind_of(*foreign, stream.path).refusal(stream.path);
}

void explain_by_kind(Error& error, const std::string& path, std::string_view reader) {
    if (error.kind != Error::Kind::plain) return;
    const std::optional<FileKind> kind = FileKind::if_readable(path);
    if (!kind || kind->reader == reader || kind->what.empty()) return;
    if (kind->other_reader == reader) return;  // its own error says more
    if (kind->is_certain || !kind->advice.empty()) {
        error = kind->refusal(path, reader);
    } else {
        error.hints.push_back(fmt::format("it seems to be {}, which {} reads", kind->what, kind->reader));
    }
}

}  // namespace oscar::formats
