#include "liaisons/intake/input_files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/fields/field_files.hpp"
#include "formats/input/file_series.hpp"
#include "liaisons/common/file_liaison.hpp"
#include "liaisons/intake/linkage_files.hpp"
#include "liaisons/intake/pose_paths.hpp"
#include "liaisons/intake/script_detection.hpp"
#include "liaisons/pipes/external_inputs.hpp"
#include "liaisons/pipes/pipe.hpp"

namespace oscar::liaisons {
namespace {

formats::FileKind kind_of_input(Director& director, const std::string& path, bool is_growing) {
    auto& outside = director.service<ExternalInputs>();
    if (is_pipe(path))
        return formats::FileKind::of_nonempty(
            {is_standard_input(path) ? "<stdin>" : path, outside.pipe(director, path), true, true});
    return is_growing
               ? formats::FileKind::of_nonempty({path, outside.growing_file(director, path), true, true})
               : formats::FileKind::at(path);
}

/// The index of a URDF among the files, or -1. The other files are then the robot's motion.
std::ptrdiff_t index_of_urdf(const std::vector<std::string>& files) {
    if (files.size() > 1 && formats::are_one_series(files)) return -1;
    const auto found = std::ranges::find_if(files, [](const std::string& path) {
        if (is_pipe(path) || formats::is_pattern(path) || !std::filesystem::is_regular_file(path))
            return false;
        const formats::FileKind kind = formats::FileKind::of(formats::DataFile(path, true));
        return kind.reader == "ROBOT" && !kind.is_transfile();
    });
    return found != files.end() ? found - files.begin() : -1;
}

std::string take_item(std::vector<std::string>& items, std::ptrdiff_t index) {
    std::string item = items[index];
    items.erase(items.begin() + index);
    return item;
}

/// Owns a temporary script object that reads the files.
class OpenedReader {
public:
    OpenedReader(Director& director, const InputFiles& inputs)
        : urdf_index(index_of_urdf(inputs.files)),
          class_name(urdf_index >= 0 ? "ROBOT" : class_for(director, inputs)),
          object(director.make(*director.find_class(class_name))),
          root_(director.heap, &object) {
        if (!dynamic_cast<FileLiaison*>(&object) && (inputs.files.size() > 1 || inputs.is_growing))
            throw Error(fmt::format("a {} is one whole file", class_name), Error::Kind::usage)
                .hint("a script can show several");
        std::vector<std::string> files = inputs.files;
        if (urdf_index >= 0)
            director.send(&object, "file=", director.heap.text(take_item(files, urdf_index)));
        if (files.empty()) return;
        std::vector<Value> names(files.size());
        std::ranges::transform(files, names.begin(),
                               [&](const std::string& path) { return director.heap.text(path); });
        director.send(&object, slot_for(inputs),
                      names.size() == 1 ? names[0] : Value(director.heap.list(names)));
    }
    OpenedReader(const OpenedReader&) = delete;
    OpenedReader& operator=(const OpenedReader&) = delete;
    ~OpenedReader() { object.director().remove(object); }

    const Reader& reader() const { return dynamic_cast<const Reader&>(object); }

    const char* slot_for(const InputFiles& inputs) const {
        return inputs.is_growing ? "growing_file=" : (urdf_index >= 0 ? "motion=" : "file=");
    }

    std::ptrdiff_t urdf_index;
    std::string class_name;
    Object& object;

private:
    static std::string class_for(Director& director, const InputFiles& inputs) {
        if (inputs.is_growing && inputs.files.size() > 1)
            throw Error("--follow takes one file, or one name with a `*` in quotes", Error::Kind::usage);
        std::string chosen;
        const bool is_series = formats::are_one_series(inputs.files);
        for (const std::string& path : std::span(inputs.files).first(is_series ? 1 : inputs.files.size())) {
            const formats::FileKind kind = kind_of_input(director, path, inputs.is_growing);
            if (!kind.advice.empty()) throw kind.refusal(kind.inspected_path);
            if (kind.is_transfile())
                throw Error("a transfile is one whole file", Error::Kind::usage).in_file(kind.inspected_path);
            if (!chosen.empty() && chosen != kind.reader) {
                throw Error(
                    fmt::format("this is for {}, but `{}` is for {}", kind.reader, inputs.files[0], chosen))
                    .in_file(path)
                    .hint("files given together must be one run; a script can show several");
            }
            chosen = kind.reader;
        }
        return chosen;
    }

    Heap::Root root_;
};

void check_step(int step, std::size_t count, const std::string& path) {
    if (std::cmp_less(step < 0 ? -1 - step : step, count)) return;
    throw Error(fmt::format("there is no step {}: it has {}, counted from 0", step, counted(count, "step")))
        .in_file(path);
}

}  // namespace

formats::Inspection InputFiles::inspect(Director& director, int step) const {
    if (const auto linkage = LinkageFiles::among(*this, director)) {
        check_step(step, linkage->steps(), files[0]);
        return linkage->inspect(step < 0 ? linkage->steps() + step : step);
    }
    const OpenedReader opened(director, *this);
    if (auto* liaison = dynamic_cast<classes::Liaison*>(&opened.object)) {
        const auto count = static_cast<int>(liaison->times().size());
        if (step >= -count && step < count) liaison->set_step(step);
    }
    formats::Inspection found = opened.reader().inspect();
    check_step(step, found.times.size(), files[0]);
    return found;
}

std::string InputFiles::script(Director& director) const {
    if (const auto linkage = LinkageFiles::among(*this, director)) return linkage->script();
    if (std::optional<std::string> compared = script_of_paths(*this)) return *compared;
    const OpenedReader opened(director, *this);
    Starter starter = opened.reader().starter();
    starter.comments.insert(starter.comments.begin(),
                            fmt::format("`oscar help {}` lists all that can be set.", opened.class_name));
    std::string source = fmt::format("{} new: {}", opened.class_name, starter.name);
    std::vector<std::string> names = script_names.empty() ? files : script_names;
    if (opened.urdf_index >= 0) source += " file= " + quote(take_item(names, opened.urdf_index));
    if (const auto pattern =
            names.size() > 2 && script_names.empty() ? formats::pattern_for(names) : std::nullopt)
        names = {*pattern};
    std::transform(names.begin(), names.end(), names.begin(), quote);
    if (!names.empty())
        source += fmt::format(" {} {}", opened.slot_for(*this),
                              names.size() == 1 ? names[0] : "(" + joined(names) + ")");
    return starter.script(source);
}

bool seems_to_be_data(const std::string& path) {
    return is_pipe(path) || formats::is_pattern(path) || !is_script_file(path);
}

}  // namespace oscar::liaisons
