#include "app/studio/cue_sheet.hpp"

#include <algorithm>

#include "app/studio/editing/naming.hpp"
#include "classes/cues/sequence.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"

namespace oscar {

namespace {

constexpr std::size_t most_lanes = 200;
constexpr int deepest_sequence = 4;

std::vector<double> key_times(const Cue& cue, double began) {
    std::vector<double> times;
    for (const SentMessage& sent : cue.remembered_calls()) {
        const auto* pair = sent.argument.as<List>();
        const bool is_key = cue.director().symbols.name(sent.message.name) == "key" && pair != nullptr &&
                            !pair->items.empty();
        if (is_key && pair->items[0].is_number())
            times.push_back(began + pair->items[0].number() / cue.rate());
    }
    return times;
}

}  // namespace

void CueSheet::note(Cue& cue, Director& director, int depth) {
    const Schedule& schedule = director.schedule();
    const std::pair key(Scene::running() != nullptr ? Scene::running()->serial() : 0, cue.serial());
    const bool is_new = !entries_.contains(key);
    // A cue of zero duration is over before it can be seen active.
    if (cue.is_deleted() || !(cue.is_active() || (is_new && depth == 0 && cue.is_over())) ||
        (is_new && entries_.size() >= most_lanes))
        return;
    Entry& entry = entries_[key];
    if (is_new) entry = {{id_of(cue), label_of(cue)}, {}, key_times(cue, schedule.time())};
    if (is_new || entry.last_tick < schedule.tick() - 1) entry.times.emplace_back();
    entry.times.back().add(schedule.time());
    entry.last_tick = schedule.tick();
    auto* sequence = depth < deepest_sequence ? dynamic_cast<Sequence*>(&cue) : nullptr;
    if (sequence == nullptr) return;
    for_each_inside(sequence->cues(), [&](const Value& part) {
        if (auto* inner = dynamic_cast<Cue*>(resolved(part).as<Object>())) note(*inner, director, depth + 1);
    });
}

void CueSheet::note(Director& director) {
    const std::vector<Object*>& enrolled = director.schedule().enrolled();
    if (const Scene* scene = Scene::running();
        scene != nullptr && director.schedule().tick() == 0 && entries_.size() < most_lanes)
        entries_[{scene->serial(), 0}] = {{id_of(*scene), label_of(*scene)}, {{0, infinity}}};
    // Each editor's film takes the place of the one before.
    if (Scene::running() == nullptr && director.schedule().tick() == 0)
        std::erase_if(entries_, [](const auto& one) { return one.first.first == 0; });
    for (std::size_t i = 0; i < std::min(enrolled.size(), 10 * most_lanes); ++i) {
        if (auto* cue = dynamic_cast<Cue*>(enrolled[i])) note(*cue, director, 0);
    }
}

std::vector<Lane> CueSheet::lanes(const Cut& cut, const std::vector<Reel>& reels) const {
    std::vector<std::pair<Identity, double>> shown(cut.frames());
    for (std::int64_t frame = 0; frame < cut.frames(); ++frame) {
        if (const auto moment = cut.moment(frame))
            shown[frame] = {reels[moment->reel].identity, moment->time};
    }
    std::vector<Lane> all;
    const double slack = 0.5 / cut.fps();
    for (const auto& [key, entry] : entries_) {
        if (key.second == 0 && reels.size() == 1) continue;
        Lane lane = entry.lane;
        std::vector<std::pair<double, std::int64_t>> nearest(entry.keys.size(), {3 * slack, -1});
        for (std::int64_t frame = 0; frame < cut.frames(); ++frame) {
            if (key.first != 0 && key.first != shown[frame].first) continue;
            const double time = key.first != 0 ? shown[frame].second : static_cast<double>(frame) / cut.fps();
            for (std::size_t i = 0; i < nearest.size(); ++i)
                nearest[i] = std::min(nearest[i], {std::abs(entry.keys[i] - time), frame});
            const auto stretch = std::ranges::lower_bound(entry.times, time - slack, {}, &Range::high);
            if (stretch == entry.times.end() || stretch->low - slack >= time) continue;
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

}  // namespace oscar
