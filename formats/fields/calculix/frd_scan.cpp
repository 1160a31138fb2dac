#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/calculix/frd_blocks.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/input/decompression.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {
namespace {

/// Results cannot distinguish removed elements from output for a node set, but the input deck beside them
/// can.
bool deck_removes_nothing(const std::string& results) {
    const std::string deck =
        std::filesystem::path(without_compression_suffix(results)).replace_extension(".inp");
    if (std::error_code unknown; !std::filesystem::is_regular_file(deck, unknown)) return false;
    bool has_steps = false;
    const DataFile file(deck, true);
    for (LineStream lines(file); lines.next();) {
        if (!trimmed(lines.line().text).starts_with('*')) continue;
        std::string card = lower_case(lines.line().text);
        std::erase_if(card, is_blank);
        if (card.starts_with("*modelchange") || (has_steps && card.starts_with("*include"))) return false;
        has_steps = has_steps || card.starts_with("*step");
    }
    return has_steps;
}

/// Finds the steps of a .frd file. The mesh serves as the header of each step's extent, or as its companion.
class FrdScanner {
public:
    explicit FrdScanner(const DataFile& file) : file_(file), stream_(std::in_place, file) {}

    ScannerPtr scan() {
        bool is_closed = false;
        while (!is_closed && stream_->next()) {
            const std::string_view key = fixed_field(stream_->line().text, 0, 6);
            is_closed = key == "9999";
            if (key == "2C" || key == "3C" || key == "100C") scan_block(key);
        }
        if (mesh_length_ == 0)
            throw Error("the file ends before its mesh does")
                .at(stream_->line().locate())
                .hint("it may have been cut short");
        std::optional<Location> truncated_at;
        // Without the end marker, the last step counts only if it has as many results as the one before.
        if (!is_closed && (steps_.empty() || is_inside_block_ || names_.size() < names_before_)) {
            truncated_at = Location{.file = file_.path, .line = stream_->line().number};
            if (!steps_.empty()) steps_.pop_back();
        }
        if (is_closed && steps_.empty()) steps_.push_back({.parts = {extent_from(0, 1)}});
        detach_large_meshes();

        resolve_removals();
        const std::string left_out = keep_one_analysis();
        const Analysis analysis = analyses_.empty() ? Analysis::history : analyses_[0];
        const bool ascends =
            std::adjacent_find(steps_.begin(), steps_.end(), [](const Step& a, const Step& b) {
                return !(a.time < b.time);
            }) == steps_.end();
        for (Step& step : steps_) step.time = ascends ? step.time : std::nullopt;
        ScannerPtr scanner = make_list_scanner(
            analysis == Analysis::history ? "CalculiX results" : "CalculiX modes", std::move(steps_));
        if (analysis != Analysis::history)
            scanner->time_unit.append(!ascends ? "mode"
                                               : (analysis == Analysis::frequency ? "Hz" : "× load"));
        if (analysis == Analysis::history && ascends && names_.contains("DISPI"))
            scanner->time_unit.append("Hz");
        if (names_.contains("DISPI"))
            notes_.insert(
                "this is a harmonic response, and DISP and STRESS are its real parts; the amplitude is "
                "\"sqrt(dot(DISP, DISP) + dot(DISPI, DISPI))\"");
        if (!left_out.empty()) scanner->remarks.push_back({left_out, file_.path, 0, false});
        if (!ascends)
            scanner->remarks.push_back(
                {"the times or frequencies do not ascend, so the steps are numbered instead", file_.path, 0,
                 false});
        if (!is_closed && !truncated_at)
            scanner->remarks.push_back(
                {"this file has no closing 9999, so results may be missing from its end", file_.path,
                 stream_->line().number});
        for (const std::string& note : notes_) scanner->remarks.push_back({note, file_.path, 0, false});
        scanner->truncated_at = truncated_at;
        return scanner;
    }

private:
    enum class Analysis : std::uint8_t { history, frequency, buckling };

    Extent extent_from(std::uint64_t offset, std::uint64_t line) const {
        return {.path = file_.path,
                .offset = offset,
                .first_line = line,
                .header_offset = mesh_offset_,
                .header_length = mesh_length_,
                .context = tagged_context(MeshFormatTag::frd, "")};
    }

    /// A header is read and hashed with each step, and a companion once. But a stream cannot be opened again,
    /// and a compressed file only slowly.
    void detach_large_meshes() {
        constexpr std::uint64_t min_length = 1 << 16;
        std::error_code unknown;
        if (file_.is_stream || std::filesystem::file_size(file_.path, unknown) != file_.size()) return;
        for (Step& step : steps_) {
            Extent& extent = step.parts[0];
            if (extent.header_length < min_length) continue;
            extent.companions = {
                {file_.path, std::exchange(extent.header_offset, 0), std::exchange(extent.header_length, 0)}};
        }
    }

    void resolve_removals() {
        const auto has_fewer = [](const Step& step) {
            return step.parts[0].context.ends_with(frd_fewer_nodes);
        };
        if (std::ranges::none_of(steps_, has_fewer)) return;
        if (deck_removes_nothing(file_.path)) {
            for (Step& step : steps_) step.parts[0].context = tagged_context(MeshFormatTag::frd, "");
            return;
        }
        notes_.insert(
            "some nodes lose their results during the run; where they make up whole elements, those "
            "count as removed");
    }

    /// Modes are not moments in time, so keep either them or the history. Returns a note on what is dropped.
    std::string keep_one_analysis() {
        analyses_.resize(std::min(analyses_.size(), steps_.size()));
        const auto first_mode =
            std::ranges::find_if(analyses_, [](Analysis one) { return one != Analysis::history; });
        if (first_mode == analyses_.end()) return "";
        const Analysis kept =
            std::count(first_mode, analyses_.end(), Analysis::history) > 1 ? Analysis::history : *first_mode;
        std::vector<Step> steps;
        for (std::size_t i = 0; i < analyses_.size(); ++i) {
            if (analyses_[i] != kept) continue;
            // A symmetric body has modes of one frequency, and steps must differ.
            if (const double before = steps.empty() ? -infinity : steps.back().time.value_or(0);
                kept != Analysis::history && !steps.empty() &&
                std::abs(steps_[i].time.value_or(0) - before) <= 1e-7 * std::max(std::abs(before), 1.0))
                steps_[i].time = before + 1e-9 * std::max(std::abs(before), 1.0);
            steps.push_back(steps_[i]);
        }
        const std::size_t others = std::exchange(steps_, steps).size() - steps.size();
        analyses_.assign(steps_.size(), kept);
        if (others == 0) return "";
        return fmt::format("this file holds several analyses; {} shown, and {} left out",
                           kept == Analysis::history ? "its history is" : "its modes are",
                           counted(others, "other step"));
    }

    void scan_block(std::string_view key) {
        const bool is_results = key == "100C";
        const bool is_nodes = key == "2C";
        // A solver that refines its mesh writes it anew.
        if (is_nodes && !steps_.empty()) mesh_offset_ = stream_->begin();
        const Line head = stream_->line();
        if (!stream_->is_terminated()) return;
        const std::uint64_t stated_rows = FrdBlockHead::of(head).count;
        const Extent extent = extent_from(stream_->begin(), head.number);
        const Step step = is_results ? Step{head.number_in(fixed_field(head.text, 12, 12)),
                                            parse_number(fixed_field(head.text, 58, 5)),
                                            {extent}}
                                     : Step();
        // A buckling analysis starts with the loaded state, at a factor of 0.
        const std::string_view type = fixed_field(head.text, 56, 2);
        const Analysis analysis =
            type == "2" ? Analysis::frequency
                        : (type == "4" && step.time != 0 ? Analysis::buckling : Analysis::history);
        if (!stream_->next()) return;
        const std::string name(fixed_field(stream_->line().text, 5, 8));
        if (is_results) {
            if (steps_.empty() || steps_.back().time != step.time || steps_.back().number != step.number ||
                names_.contains(name) || steps_.back().parts[0].header_offset != mesh_offset_) {
                max_rows_in_step_ = 0;
                names_before_ = std::exchange(names_, {}).size();
                steps_.push_back(step);
                analyses_.push_back(analysis);
            }
            names_.insert(name);
        }
        is_inside_block_ = is_results;
        const std::optional<std::size_t> rows = pass_rows(stated_rows);
        if (!rows) return;
        is_inside_block_ = false;
        if (is_results) return end_results(name, *rows);
        if (is_nodes) nodes_ = *rows;
        if (!is_nodes) mesh_length_ = stream_->end() - mesh_offset_;
        max_rows_.clear();
    }

    /// Moves to the block's end marker, and counts its rows. Nullopt if the file ends first.
    std::optional<std::size_t> pass_rows(std::uint64_t stated) {
        std::size_t rows = 0;
        for (std::string_view key; (key = fixed_field(stream_->line().text, 0, 3)) != "-3";) {
            if (key == "-1") rows += rows == 0 && skip_rows(stated) ? stated : 1;
            if (!stream_->next()) return std::nullopt;
        }
        return rows;
    }

    /// From a block's first row, moves to just before its end marker, if that is where its count says.
    bool skip_rows(std::uint64_t count) {
        const std::uint64_t begin = stream_->begin();
        const std::uint64_t line = stream_->line().number;
        const auto read = [&](std::uint64_t offset, std::uint64_t length) {
            return file_.read(begin + offset, length);
        };
        const std::optional<FrdDistance> distance =
            file_.is_stream ? std::nullopt : distance_to_frd_end(count, read);
        if (distance) stream_.emplace(file_, begin + distance->bytes, line + distance->lines);
        return distance.has_value();
    }

    void end_results(const std::string& name, std::size_t rows) {
        Extent& extent = steps_.back().parts[0];
        extent.length = stream_->end() - extent.offset;
        if (rows > nodes_) notes_.insert("results for nodes that are not in the file's mesh are left out");
        std::size_t& max_rows = max_rows_[name];
        // Judge by the step's largest block, since any block may be for a node set, and contact comes and
        // goes.
        if (rows > max_rows_in_step_ && !name.starts_with("CONTACT") && name != "CELS") {
            max_rows_in_step_ = rows;
            extent.context = tagged_context(MeshFormatTag::frd, rows < max_rows ? frd_fewer_nodes : "");
        }
        max_rows = std::max(max_rows, rows);
    }

    const DataFile& file_;
    std::optional<LineStream> stream_;
    std::vector<Step> steps_;
    std::uint64_t mesh_offset_ = 0;
    std::uint64_t mesh_length_ = 0;
    std::size_t nodes_ = 0;
    std::map<std::string, std::size_t> max_rows_;  ///< The most rows each result has had on this mesh.
    std::size_t max_rows_in_step_ = 0;
    std::set<std::string> notes_;
    std::set<std::string> names_;  ///< The names of the last step's results.
    std::size_t names_before_ = 0;
    bool is_inside_block_ = false;
    std::vector<Analysis> analyses_;  ///< For each step.
};

}  // namespace

ScannerPtr scan_frd(const DataFile& file) {
    return FrdScanner(file).scan();
}

}  // namespace oscar::formats
