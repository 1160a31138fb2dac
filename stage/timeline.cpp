#include "stage/timeline.hpp"

#include <fmt/core.h>

#include "base/archive.hpp"
#include "base/atomic_file.hpp"
#include "stage/data/step_times.hpp"

namespace oscar {
namespace {

constexpr std::string_view magic = "OSCAR timeline\n";

struct RecordHead {
    std::uint64_t length = 0;
    Digest hash;
    void fields(auto& visit) { visit(length, hash); }
};

struct Contents {
    View automatic_camera;
    std::vector<Chart> charts;
    std::uint64_t shots = 0;
    void fields(auto& visit) { visit(automatic_camera, charts, shots); }
};

std::string record_of(const std::string& bytes) {
    return to_bytes(RecordHead{bytes.size(), hash_bytes(bytes)}) + bytes;
}

std::string read_record(const File& file, std::uint64_t& offset) {
    const auto head = from_bytes<RecordHead>(file.read(offset, sizeof(RecordHead)));
    std::string bytes = file.read(offset + sizeof(RecordHead), std::min(head.length, file.size()));
    if (bytes.size() != head.length || hash_bytes(bytes) != head.hash)
        throw Error(fmt::format("the timeline is damaged at byte {}", offset));
    offset += sizeof(RecordHead) + head.length;
    return bytes;
}

}  // namespace

void attach_charts(std::vector<Overlay>& overlays, const std::vector<std::shared_ptr<const Chart>>& charts) {
    for (Overlay& mark : overlays) {
        auto* plot = std::get_if<overlay::Plot>(&mark.content);
        for (const auto& chart : charts) {
            if (plot != nullptr && chart->plot == mark.identity) plot->chart = chart;
        }
    }
}

void Timeline::add(const Shot& shot) {
    spool_.add(to_bytes(shot));
    times_.push_back(shot.time);
    std::size_t longest_way = 0;
    for (const Instance& instance : shot.instances) longest_way = std::max(longest_way, instance.way.size());
    legs_.push_back(longest_way + 1);
}

std::vector<double> Timeline::knots_within(const Range& stretch) const {
    const double margin = 1e-5 * (stretch.high - stretch.low);
    std::vector<double> knots;
    for (std::size_t i = moment_at(times_, stretch.low).step;
         i < times_.size() && (i == 0 || times_[i - 1] < stretch.high); ++i) {
        for (int leg = 1; leg <= legs_[i]; ++leg) {
            const double time =
                std::lerp(times_[i > 0 ? i - 1 : 0], times_[i], static_cast<double>(leg) / legs_[i]);
            if (time > stretch.low + margin && time < stretch.high - margin) knots.push_back(time);
        }
    }
    return knots;
}

Shot Timeline::shot(std::size_t index) const {
    Shot found = from_bytes<Shot>(spool_[index]);
    attach_charts(found.overlays, charts);
    if (found.camera.identity == 0) found.camera = automatic_camera;
    return found;
}

Shot Timeline::at(double time) const {
    const Moment moment = moment_at(times_, time);
    return moment.fraction > 0 ? blend_shots(shot(moment.step), shot(moment.step + 1), moment.fraction)
                               : shot(moment.step);
}

void Timeline::save(const std::string& path) const {
    AtomicFile destination(path);
    File file = File::create(destination.draft_path());
    file.append(std::string(magic) + to_bytes(Shot::version));
    Contents contents{.automatic_camera = automatic_camera, .shots = times_.size()};
    for (const auto& chart : charts) contents.charts.push_back(*chart);
    file.append(record_of(to_bytes(contents)));
    for (std::size_t index = 0; index < times_.size(); ++index) file.append(record_of(spool_[index]));
    destination.publish();
}

Timeline Timeline::load(const std::string& path) {
    const File file = File::open(path);
    try {
        if (file.read(0, magic.size()) != magic) throw Error("this is not a timeline");
        const auto version = from_bytes<std::uint32_t>(file.read(magic.size(), sizeof Shot::version));
        if (version != Shot::version)
            throw Error(fmt::format("this timeline has the unknown version {}", version));
        std::uint64_t offset = magic.size() + sizeof version;
        const auto contents = from_bytes<Contents>(read_record(file, offset));
        Timeline timeline;
        timeline.automatic_camera = contents.automatic_camera;
        for (const Chart& chart : contents.charts) timeline.charts.push_back(std::make_shared<Chart>(chart));
        for (std::uint64_t i = 0; i < contents.shots; ++i)
            timeline.add(from_bytes<Shot>(read_record(file, offset)));
        return timeline;
    } catch (Error& error) {
        error.location.file = path;
        throw;
    }
}

}  // namespace oscar
