#include "classes/cues/sequence.hpp"

#include "base/scoped_value.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

void Sequence::prepare() {
    Cue::prepare();
    natural_length();  // finds a sequence that contains itself
    for (const Part& part : parts()) {
        if (part.cue != nullptr) part.cue->prepare();
    }
}

bool Sequence::waits_for_stream() const {
    const std::vector<Part> listed = is_active() ? std::vector<Part>() : parts();
    const std::vector<Part>& all = is_active() ? playing_ : listed;
    return !duration() && std::any_of(all.begin(), all.end(), [](const Part& part) {
        return part.cue != nullptr && part.cue->waits_for_stream();
    });
}

bool Sequence::is_waited_for(double /*start*/, double /*pictures_end*/) const {
    return std::ranges::any_of(
        parts(), [](const Part& part) { return part.cue != nullptr && part.cue->is_waited_for(0, 0); });
}

void Sequence::trace(Tracer& tracer) const {
    Cue::trace(tracer);
    for (const Part& part : playing_) tracer.mark(part.cue);
}

std::vector<Sequence::Part> Sequence::parts() const {
    std::vector<Part> found;
    for_each_inside(cues(), [&](const Value& item) {
        const auto pause = Convert<double>::from(item);
        const auto cue = Convert<Cue*>::from(item);
        if (!cue && !(pause >= 0)) throw wrong_type("a SEQUENCE", "cues, and seconds to pause", item);
        found.push_back({cue.value_or(nullptr), pause.value_or(0)});
    });
    return found;
}

double Sequence::natural_length() const {
    if (measuring_) throw Error(description() + " contains itself").at(made_at());
    const ScopedValue measuring(measuring_, true);
    if (is_over()) return next_start_;
    const std::vector<Part> listed = is_active() ? std::vector<Part>() : parts();
    const std::vector<Part>& all = is_active() ? playing_ : listed;
    double total = is_active() ? next_start_ : 0;
    constexpr std::size_t direct_sum_count = 16;
    const std::size_t near_end = is_active() && !SlotBase::binding_is_running()
                                     ? std::min(next_ + direct_sum_count, all.size())
                                     : all.size();
    for (std::size_t i = is_active() ? next_ : 0; i < near_end; ++i) total += all[i].span();
    return near_end < all.size() ? total + span_from(near_end) : total;
}

double Sequence::span_from(std::size_t first) const {
    if (!remainders_ || remainders_->version != timing_version()) {
        Remainders found{timing_version(), std::vector<double>(playing_.size() + 1)};
        for (std::size_t i = playing_.size(); i-- > first;) {
            const Part& part = playing_[i];
            const std::optional<double> span =
                part.cue != nullptr && !part.cue->is_deleted() ? part.cue->constant_span() : part.pause;
            found.constant_sums[i] = found.constant_sums[i + 1] + span.value_or(0);
            if (!span) found.variable_parts.push_back(i);
        }
        remainders_ = std::move(found);
    }
    std::vector<std::size_t>& variable_parts = remainders_->variable_parts;
    while (!variable_parts.empty() && variable_parts.back() < first) variable_parts.pop_back();
    double total = remainders_->constant_sums[first];
    for (const std::size_t i : variable_parts) total += playing_[i].span();
    return total;
}

bool Sequence::is_playing(const Cue& cue) const {
    return std::ranges::any_of(playing_, [&](const Part& part) {
        const auto* inner = dynamic_cast<const Sequence*>(part.cue);
        return part.cue == &cue || (inner != nullptr && inner != this && inner->is_playing(cue));
    });
}

void Sequence::on_begin() {
    playing_ = parts();
    remainders_.reset();
    next_ = 0;
    next_start_ = 0;
    launched_ = false;
}

void Sequence::on_progress() {
    const double now = eased_elapsed();
    while (next_ < playing_.size() && is_active()) {
        const Part part = playing_[next_];
        if (part.cue != nullptr && !part.cue->is_deleted()) {
            if (!std::exchange(launched_, true)) part.cue->launch(effective_rate());
            part.cue->run_at(now - next_start_, is_closing());
            if (!part.cue->is_over()) return;
        } else if (!has_reached(now, next_start_ + part.pause)) {
            return;
        }
        next_start_ += part.span();
        launched_ = false;
        ++next_;
    }
}

bool Sequence::enter_trial(bool begins) {
    if (begins) Trial::keep(playing_, remainders_, next_, next_start_, launched_);
    return true;
}

void Sequence::on_moment() {
    const double now = eased_elapsed();
    double part_start = next_start_;
    for (std::size_t i = next_; i < playing_.size() && has_reached(now, part_start); ++i) {
        const Part part = playing_[i];
        if (part.cue != nullptr && !part.cue->is_deleted())
            part.cue->show_moment_at(now - part_start, effective_rate(), i == next_ && launched_);
        part_start += part.span();
    }
}

void Sequence::on_end() {
    if (std::exchange(launched_, false) && !playing_[next_].cue->is_deleted())
        director().send(playing_[next_].cue, "exit!");
}

void declare_sequence(Director& director) {
    ClassBuilder<Sequence>(director, "CUE", "Plays cues one after another.")
        .slot("cues", &Sequence::cues, "The cues, in order. A number among them is a pause in seconds.");
}

}  // namespace oscar::classes
