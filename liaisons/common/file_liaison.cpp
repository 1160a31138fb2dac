#include "liaisons/common/file_liaison.hpp"

#include "director/client_code.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/input/file_series.hpp"
#include "formats/library/data_library.hpp"
#include "formats/tables/timed_table.hpp"
#include "liaisons/pipes/analyst.hpp"
#include "liaisons/pipes/external_inputs.hpp"
#include "liaisons/pipes/pipe.hpp"

namespace oscar::liaisons {
namespace {

/// The name that `FileKind` uses for this class's reader. A ROBOT's motion is a table.
std::string_view reader_of(const Class& type) {
    for (const Class* one = &type; one != nullptr; one = one->parent()) {
        for (const std::string_view reader : {"FIELD", "PARTICLES", "POSES", "MOCAP"}) {
            if (one->name() == reader) return reader;
        }
    }
    return "TABLE";
}

}  // namespace

}  // namespace oscar::liaisons

namespace oscar::inline director {

std::optional<liaisons::DataFiles> Convert<liaisons::DataFiles>::from(const Value& value) {
    if (value.is(Type::object) && Convert<liaisons::Analyst*>::from(value))
        return liaisons::DataFiles{.analyst = value};
    auto names = Convert<std::vector<FileName>>::from(
        value.is(Type::forward) ? Value(Director::current().heap.list({value})) : value);
    return names && !names->empty() ? std::optional(liaisons::DataFiles{std::move(*names)}) : std::nullopt;
}

Value Convert<liaisons::DataFiles>::to(Heap& heap, const liaisons::DataFiles& item) {
    if (item.names.empty()) return item.analyst;
    return item.names.size() == 1 ? to_value(heap, item.names[0]) : to_value(heap, item.names);
}

}  // namespace oscar::inline director

namespace oscar::liaisons {

const DataName& FileLiaison::data_name() const {
    if (data_name_().is_empty()) throw no_file_error();
    return data_name_();
}

DataName FileLiaison::add_stream(const std::string& stream_name, const formats::ByteSourcePtr& bytes) const {
    return director().service<formats::DataLibrary>().add_stream(stream_name, bytes);
}

formats::FileSequence FileLiaison::files_of(const DataName& data) const {
    auto& library = director().service<formats::DataLibrary>();
    const std::vector<std::string> paths =
        data.stream != 0 ? data.files : formats::expand_patterns(data.files);
    return [&library, paths, stream = data.stream](std::size_t index) -> std::optional<formats::DataFile> {
        if (index >= paths.size()) return std::nullopt;
        if (stream == 0) return formats::DataFile(paths[index], true);
        formats::DataFile arriving = library.file({paths, stream}, true);
        formats::refuse_foreign_stream(arriving);
        return arriving;
    };
}

void FileLiaison::forget_file() {
    data_name_.set({});
    file.set({});
    growing_file.set({});
}

std::optional<classes::LogClock> FileLiaison::clock_of(formats::TimedTable& table) {
    const std::string unit = table.time_unit();
    if (!unit.empty() && formats::seconds_in_unit(unit) != 1.0) return std::nullopt;
    return classes::LogClock{table.clock_origin(), table.is_stream()};
}

formats::Inspection FileLiaison::inspect_times(std::string kind, std::string format_name,
                                               std::string unit) const {
    const std::span<const double> all = times();
    return {.kind = std::move(kind),
            .format = std::move(format_name),
            .time_unit = std::move(unit),
            .times = {all.begin(), all.end()},
            .step = moment().step};
}

void FileLiaison::attach_data(const DataName& data) {
    const std::string_view reader = reader_of(type());
    const auto read = [&] { return open(data); };
    if (data.stream == 0 && !formats::are_one_series(data.files)) {
        for (const std::string& path : std::span(data.files).subspan(1))
            formats::refuse_other_kinds(path, reader);
    }
    data_name_.set(data.stream != 0 ? read() : formats::read_as(reader, data.files[0], read));
    on_file_opened(data.stream != 0);
}

void FileLiaison::set_file(const DataFiles& given) {
    DataName data;
    for (const FileName& one : given.names) {
        if (is_pipe(one.path) && given.names.size() > 1) throw Error("a pipe cannot be one of several files");
        data.files.push_back(one.path);
    }
    if (given.names.empty()) {
        Analyst& analyst = *from_value<Analyst*>(given.analyst, "`file=`");
        forbid_client_write(director(), "start a program");
        analyst.session()->program().output().treat_as_stream();
        data = add_stream(analyst.output_name(), analyst.session());
    } else if (const std::string path = data.files[0]; is_pipe(path)) {
        data = add_stream(is_standard_input(path) ? "<stdin>" : path,
                          director().service<ExternalInputs>().pipe(director(), path));
    }
    attach_data(data);
    file.set(given);
    growing_file.set({});
}

void FileLiaison::set_growing_file(const FutureFileName& given) {
    if (is_pipe(given.path)) return set_file({{given}});
    followed_ = director().service<ExternalInputs>().growing_file(director(), given.path);
    if (patience.is_set()) followed_->patience = patience();
    attach_data(add_stream(given.path, followed_));
    growing_file.set(given);
    file.set({});
}

void FileLiaison::set_patience(double seconds) {
    patience.set(seconds);
    if (followed_) followed_->patience = seconds;
}

void FileLiaison::set_interpolate(bool blends) {
    interpolate.set(blends);
    if (has_data()) apply();
}

Moment FileLiaison::shown_moment() const {
    const Moment now = moment();
    return {now.step, interpolate() ? now.fraction : 0};
}

void declare_file_liaison(Director& director) {
    using F = FileLiaison;
    ClassBuilder<F>(director, "LIAISON", "What liaisons that read files and streams share.")
        .slot("file", &F::file, &F::file, &F::set_file,
              "The data: files, a name with `*` for a number, a named pipe, \"-\" for standard input, or a "
              "program's output.")
        .slot("growing_file", &F::growing_file, &F::growing_file, &F::set_growing_file,
              "In place of `file`: one that is still being written, which it follows.")
        .slot("patience", &F::patience, &F::patience, &F::set_patience,
              "A growing file has ended when it stays the same for so long, and nothing here has it open. "
              "Unless set, that counts only once the program that wrote it has ended.",
              {"seconds", not_negative})
        .slot("interpolate", &F::interpolate, &F::interpolate, &F::set_interpolate,
              "Whether it changes smoothly between steps, as it does by default, or holds each until the "
              "next.");
    IdleRules<F>(director).only_with({"patience"}, {"growing_file"});
}

}  // namespace oscar::liaisons
