#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/archive.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/far_search.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/ensight/ensight_stream.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {
namespace {

struct TimeSet {
    std::vector<double> times;
    std::vector<double> numbers;  ///< The numbers in file names; if empty, they count from `start`.
    double start = 0;
    double increment = 1;
    double count = 0;
};

/// The geometry, or a variable.
struct Item {
    EnsightRole role;
    std::string file;
    std::optional<double> time_set;
    std::optional<double> file_set;  ///< If set, one file holds many steps.
};

struct FileOfSet {
    double number;
    double steps = 0;
};

/// Marks the variables of a last step that have another size than before.
void doubt_changed_sizes(Extent& last, const Extent& before) {
    for (std::size_t i = 1; i < last.companions.size(); ++i) {
        auto role = from_bytes<EnsightRole>(last.companions[i].role);
        role.may_be_cut_short = last.companions[i].length != before.companions[i].length;
        last.companions[i].role = to_bytes(role);
    }
}

/// The byte ranges from each BEGIN TIME STEP to its END TIME STEP. The readers skip the opening marker.
std::vector<Companion> steps_in(const DataFile& file) {
    constexpr std::string_view begin = "BEGIN TIME STEP";
    constexpr std::string_view end = "END TIME STEP";
    const Bytes all = file.map_all();
    std::vector<Companion> steps;
    for (std::size_t offset = 0;;) {
        const std::size_t gap = find_far(all.view.substr(offset), begin);
        const std::size_t length =
            gap != std::string::npos ? find_far(all.view.substr(offset + gap), end) : gap;
        if (length == std::string::npos) break;
        steps.push_back({file.path, offset + gap, length});
        offset += gap + length;
    }
    return steps;
}

/// A `#` inside a word or between quotes is a part of a name.
std::string_view without_comment(std::string_view line) {
    bool is_quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '"') is_quoted = !is_quoted;
        if (line[i] == '#' && !is_quoted && (i == 0 || is_blank(line[i - 1]))) return line.substr(0, i);
    }
    return line;
}

class CaseFile {
public:
    explicit CaseFile(const DataFile& file) : path_(file.path) {
        for (LineStream stream(file); stream.next_with_content();) take(stream.line());
        if (items_.empty() || items_[0].role.width != 0)
            throw Error("this case names no `model:`").in_file(path_).hint("it may have been cut short");
        for (const auto& [number, set] : sets_) {
            if (static_cast<double>(set.times.size()) != set.count)
                throw Error(fmt::format("time set {} announces {} steps, but has {} times", number, set.count,
                                        set.times.size()))
                    .in_file(path_);
        }
    }

    ScannerPtr scan() {
        std::set<double> times;
        for (Item& item : items_) {
            if (!item.time_set && item.file.find('*') != std::string::npos)
                item.time_set = sets_.empty() ? 1 : sets_.begin()->first;
            if (item.time_set && (!sets_.contains(*item.time_set) || sets_[*item.time_set].times.empty()))
                throw Error(fmt::format("there is no time set {}", *item.time_set)).in_file(path_);
            if (item.time_set)
                times.insert(sets_[*item.time_set].times.begin(), sets_[*item.time_set].times.end());
        }
        std::vector<Step> steps;
        std::optional<Location> truncated_at;
        const bool has_times = !times.empty();
        for (const double time : has_times ? times : std::set{0.0}) {
            Extent extent{.path = path_};
            for (const Item& item : items_) {
                if (auto source = source_at(item, time)) extent.companions.push_back(std::move(*source));
            }
            if (extent.companions.size() < items_.size()) {
                truncated_at =
                    Location{.file = path_, .excerpt = fmt::format(" (at time {})", format_number(time))};
                break;
            }
            const std::string start = lower_case(DataFile(extent.companions[0].path, true).read(0, 80));
            if (start.find("fortran binary") != std::string::npos)
                throw Error("EnSight's Fortran binary is not read").in_file(extent.companions[0].path);
            extent.context =
                tagged_context(MeshFormatTag::ensight, start.starts_with("c binary") ? "binary" : "text");
            steps.push_back({.time = has_times ? std::optional(time) : std::nullopt,
                             .parts = {std::move(extent)},
                             .trial_read = Step::TrialRead::unfinished});
        }
        if (steps.size() > 1) doubt_changed_sizes(steps.back().parts[0], steps[steps.size() - 2].parts[0]);
        ScannerPtr scanner = make_list_scanner("EnSight Gold", std::move(steps));
        scanner->truncated_at = truncated_at;
        scanner->remarks = remarks_;
        if (!left_out_.empty())
            scanner->remarks.push_back({"these are not read: " + joined(left_out_), path_, 0, false});
        scanner->watched = watched_;
        for (const auto& [path, file_steps] : steps_by_file_) scanner->watched.push_back(path);
        return scanner;
    }

private:
    void take(Line line) {
        line.text = without_comment(line.text);
        if (trimmed(line.text).empty()) return;
        const std::size_t colon = line.text.find(':');
        const std::vector<std::string_view> key_words = split_words(line.text.substr(0, colon));
        const std::string key = lower_case(joined({key_words.begin(), key_words.end()}, " "));
        const Cells words = split_cells(trimmed(line.text.substr(colon + 1)), ' ');
        if (colon == std::string_view::npos && (words.empty() || !parse_number(words[0])))
            return void(section_ = key);
        if (colon != std::string_view::npos) key_ = key;
        if (words.empty()) return;

        if (key_ == "type" && lower_case(line.text).find("gold") == std::string::npos)
            throw line.error("only EnSight Gold is read, and this is an older EnSight");
        if (key_ == "model" || section_ == "variable") return add_item(line, words);
        if (section_ == "file") return take_file_set(line, words[0]);
        if (section_ == "geometry" && key_ != "rigid_body")
            left_out_.push_back(fmt::format("the `{}` geometry", as_utf8(key_)));
        if (key_ == "material set number") left_out_.emplace_back("the materials");
        if (key_ == "rigid_body")
            remarks_.push_back({"rigid-body motion is not read, so the parts stay where the model has them",
                                path_, line.number});
        if (section_ != "time") return;
        if (key_.ends_with(" file")) return take_numbers_from(words[0]);
        if (key_ == "time set") current_set_ = line.number_in(words[0]);
        TimeSet& set = sets_[current_set_];
        if (key_ == "number of steps") set.count = line.number_in(words[0]);
        if (key_ == "filename start number") set.start = line.number_in(words[0]);
        if (key_ == "filename increment") set.increment = line.number_in(words[0]);
        for (const std::string_view word :
             key_ == "time values" || key_ == "filename numbers" ? words : Cells())
            (key_ == "time values" ? set.times : set.numbers).push_back(line.number_in(word));
    }

    void add_item(const Line& line, Cells words) {
        static const std::map<std::string, std::uint32_t> widths{
            {"model", 0}, {"scalar", 1}, {"vector", 3}, {"tensor symm", 6}, {"tensor asym", 9}};
        const bool is_complex = key_.starts_with("complex ");
        const std::string kind = key_.substr(0, key_.find(" per ")).substr(is_complex ? 8 : 0);
        const bool is_model = key_ == "model";
        if (!widths.contains(kind) ||
            (!is_model && !key_.ends_with(" per node") && !key_.ends_with(" per element"))) {
            const auto name =
                std::ranges::find_if(words, [](std::string_view word) { return !parse_number(word); });
            if (line.text.find(':') != std::string_view::npos)
                left_out_.push_back(
                    as_utf8(fmt::format("`{}` ({})", name != words.end() ? *name : "", key_)));
            return;
        }
        if (is_model && lower_case(line.text).find("change_coords_only") != std::string::npos)
            throw line.error("a model with `change_coords_only` is not read");
        // After any sets come a name and a file or, if it is complex, two files and a frequency.
        const std::size_t named = is_model ? 1 : (is_complex ? 4 : 2);
        if (words.size() < named) throw line.error("this names no file");
        const std::size_t sets = words.size() - named;
        Item item{.role = {is_model ? "" : as_utf8(words[sets]), widths.at(kind), key_.ends_with("element")},
                  .file = std::string(words[is_model ? sets : sets + 1])};
        if (sets > 0) item.time_set = line.number_in(words[0]);
        if (sets > 1) item.file_set = line.number_in(words[1]);
        items_.insert(is_model ? items_.begin() : items_.end(), item);
        if (!is_complex) return;
        items_.back().role.name += "_r";
        item.role.name += "_i";
        item.file = words[sets + 2];
        items_.push_back(std::move(item));
    }

    void take_file_set(const Line& line, std::string_view word) {
        if (key_ == "file set") current_set_ = line.number_in(word);
        if (key_ == "filename index") file_sets_[current_set_].push_back({line.number_in(word)});
        if (key_ == "number of steps" && !file_sets_[current_set_].empty())
            file_sets_[current_set_].back().steps = line.number_in(word);
    }

    /// For `time values file:` and `filename numbers file:`.
    void take_numbers_from(std::string_view name) {
        const DataFile file(resolve_relative_path(path_, std::string(name)), true);
        watched_.push_back(file.path);
        TimeSet& set = sets_[current_set_];
        for (LineStream stream(file); stream.next_with_content();) {
            for (const std::string_view word : split_words(stream.line().text))
                (key_.starts_with("time") ? set.times : set.numbers).push_back(stream.line().number_in(word));
        }
    }

    /// The item's latest data at or before `time`. Nullopt if its file ends too early.
    std::optional<Companion> source_at(const Item& item, double time) {
        std::string name = item.file;
        std::size_t index = 0;
        if (item.time_set) {
            const TimeSet& set = sets_[*item.time_set];
            index = std::max<std::ptrdiff_t>(
                std::upper_bound(set.times.begin(), set.times.end(), time) - set.times.begin() - 1, 0);
            double number = index < set.numbers.size()
                                ? set.numbers[index]
                                : set.start + set.increment * static_cast<double>(index);
            for (const FileOfSet& one :
                 item.file_set ? file_sets_[*item.file_set] : std::vector<FileOfSet>()) {
                number = one.number;
                if (static_cast<double>(index) < one.steps) break;
                index -= static_cast<std::size_t>(std::max(one.steps, 0.0));
            }
            for (std::size_t star = name.find('*'); star != std::string::npos; star = name.find('*')) {
                const std::size_t stars = std::min(name.find_first_not_of('*', star), name.size()) - star;
                name.replace(star, stars, fmt::format("{:0{}.0f}", number, stars));
            }
        }
        try {
            const DataFile file(resolve_relative_path(path_, name), true);
            if (item.file_set && !steps_by_file_.contains(file.path))
                steps_by_file_[file.path] = steps_in(file);
            if (item.file_set && index >= steps_by_file_[file.path].size()) return std::nullopt;
            Companion source = item.file_set ? steps_by_file_[file.path][index] : Companion::whole(file);
            source.role = to_bytes(item.role);
            source.field = item.role.name;
            return source;
        } catch (Error& error) {
            throw std::move(error).in_file(path_);
        }
    }

    std::string path_;
    std::string section_;
    std::string key_;
    double current_set_ = 1;
    std::map<double, TimeSet> sets_;
    std::vector<Item> items_;  ///< The geometry is first.
    std::map<double, std::vector<FileOfSet>> file_sets_;
    std::map<std::string, std::vector<Companion>> steps_by_file_;  ///< The steps in each file that has many.
    std::vector<Remark> remarks_;
    std::vector<std::string> left_out_;
    std::vector<std::string> watched_;
};

}  // namespace

ScannerPtr scan_ensight(const DataFile& file) {
    return CaseFile(file).scan();
}

}  // namespace oscar::formats
