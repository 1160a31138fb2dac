#include "app/studio/cue_sheet.hpp"

#include <algorithm>

#include "app/studio/editing/object_ids.hpp"
#include "classes/cues/sequence.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_lanes = 200;
constexpr int max_sequence_depth = 4;

std::vector<double> key_times(const classes::Cue& cue, double began) {
    std::vector<double> times;
    for (const SentMessage& sent : cue.recorded_calls()) {
        const auto* pair = sent.argument.as<List>();
        const bool is_key = cue.director().symbols.name(sent.message.name) == "key" && pair != nullptr &&
                            !pair->items.empty();
        if (is_key && pair->items[0].is_number())
            times.push_back(began + pair->items[0].number() / cue.rate());
    }
    return times;
}

}  // namespace

void CueSheet::record(classes::Cue& cue, Director& director, int depth) {
    const Schedule& schedule = director.schedule();
    const std::pair key(classes::Scene::running() != nullptr ? classes::Scene::running()->serial() : 0,
                        cue.serial());
    const bool is_new = !entries_.contains(key);
    // A cue of zero duration is over before it can be seen active.
    if (cue.is_deleted() || !(cue.is_active() || (is_new && depth == 0 && cue.is_over())) ||
        (is_new && entries_.size() >= max_lanes))
        return;
    Entry& entry = entries_[key];
    if (is_new) entry = {{id_of(cue), label_of(cue)}, {}, key_times(cue, schedule.time())};
    if (is_new || entry.last_tick < schedule.tick() - 1) entry.times.emplace_back();
    entry.times.back().add(schedule.time());
    entry.last_tick = schedule.tick();
    auto* sequence = depth < max_sequence_depth ? dynamic_cast<classes::Sequence*>(&cue) : nullptr;
    if (sequence == nullptr) return;
    for_each_inside(sequence->cues(), [&](const Value& part) {
        if (auto* inner = dynamic_cast<classes::Cue*>(resolved(part).as<Object>()))
            record(*inner, director, depth + 1);
    });
}

void CueSheet::record(Director& director) {
    const std::vector<Object*>& enrolled = director.schedule().enrolled();
    if (const classes::Scene* scene = classes::Scene::running();
        scene != nullptr && director.schedule().tick() == 0 && entries_.size() < max_lanes)
        entries_[{scene->serial(), 0}] = {{id_of(*scene), label_of(*scene)}, {{0, infinity}}};
    // Each editor's film takes the place of the one before.
    if (classes::Scene::running() == nullptr && director.schedule().tick() == 0)
        std::erase_if(entries_, [](const auto& one) { return one.first.first == 0; });
    for (std::size_t i = 0; i < std::min(enrolled.size(), 10 * max_lanes); ++i) {
        if (auto* cue = dynamic_cast<classes::Cue*>(enrolled[i])) record(*cue, director, 0);
    }
}

std::vector<Lane> CueSheet::lanes(const recorder::Cut& cut, const std::vector<Reel>& reels) const {
    std::vector<std::pair<Identity, double>> shown(cut.frames());
    for (std::int64_t frame = 0; frame < cut.frames(); ++frame) {
        if (const auto moment = cut.moment(frame))
            shown[frame] = {reels[moment->reel].identity, moment->time};
    }
    std::vector<Lane> all;
    const double half_frame = 0.5 / cut.fps();
    for (const auto& [key, entry] : entries_) {
        if (key.second == 0 && reels.size() == 1) continue;
        Lane lane = entry.lane;
        std::vector<std::pair<double, std::int64_t>> nearest(entry.keys.size(), {3 * half_frame, -1});
        for (std::int64_t frame = 0; frame < cut.frames(); ++frame) {
            if (key.first != 0 && key.first != shown[frame].first) continue;
            const double time = key.first != 0 ? shown[frame].second : static_cast<double>(frame) / cut.fps();
            for (std::size_t i = 0; i < nearest.size(); ++i)
                nearest[i] = std::min(nearest[i], {std::abs(entry.keys[i] - time), frame});
            const auto interval = std::ranges::lower_bound(entry.times, time - half_frame, {}, &Range::high);
            if (interval == entry.times.end() || interval->low - half_frame >= time) continue;
            if (lane.bars.empty() || lane.bars.back().second < frame - 1)
                lane.bars.emplace_back(frame, frame);
            lane.bars.back().second = frame;
        }
        for (const auto& [distance, frame] : nearest) {
            if (frame >= 0) lane.keys.push_back(frame);
        }
        if (!lane.bars.empty()) all.push_back(std::move(lane));
    }
    return all;
}

}  // namespace oscar::app
