#include "classes/cues/cue.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {
namespace {

class Sequence final : public Cue {
public:
    static constexpr const char* class_name = "SEQUENCE";

    void prepare() override {
        Cue::prepare();
        natural_length();  // finds a sequence that contains itself
        for (const Part& part : parts()) {
            if (part.cue != nullptr) part.cue->prepare();
        }
    }

    bool waits_for_stream() const override {
        const std::vector<Part> all = is_active() ? playing_ : parts();
        return !duration() && std::any_of(all.begin(), all.end(), [](const Part& part) {
            return part.cue != nullptr && part.cue->waits_for_stream();
        });
    }
    void trace(Tracer& tracer) const override {
        Cue::trace(tracer);
        for (const Part& part : playing_) tracer.mark(part.cue);
    }

    Slot<Value> cues;

private:
    struct Part {
        Cue* cue;
        double pause;

        double span() const { return cue != nullptr && !cue->is_deleted() ? cue->span() : pause; }
    };

    std::vector<Part> parts() const {
        std::vector<Part> found;
        for_each_inside(cues(), [&](const Value& item) {
            const auto pause = Convert<double>::from(item);
            const auto cue = Convert<Cue*>::from(item);
            if (!cue && !(pause >= 0)) throw wrong_type("a SEQUENCE", "cues, and seconds to pause", item);
            found.push_back({cue.value_or(nullptr), pause.value_or(0)});
        });
        return found;
    }

    double natural_length() const override {
        if (std::exchange(measuring_, true)) {
            measuring_ = false;
            throw Error(description() + " contains itself").at(made_at());
        }
        struct Done {
            bool& measuring;
            ~Done() { measuring = false; }
        } const done{measuring_};
        if (is_over()) return next_start_;
        const std::vector<Part> listed = is_active() ? std::vector<Part>() : parts();
        const std::vector<Part>& all = is_active() ? playing_ : listed;
        double total = is_active() ? next_start_ : 0;
        for (std::size_t i = is_active() ? next_ : 0; i < all.size(); ++i) total += all[i].span();
        return total;
    }

    void on_begin() override {
        playing_ = parts();
        next_ = 0;
        next_start_ = 0;
        launched_ = false;
    }

    void on_progress() override {
        const double now = eased_elapsed();
        while (next_ < playing_.size() && is_active()) {
            const Part part = playing_[next_];
            if (part.cue != nullptr && !part.cue->is_deleted()) {
                if (!std::exchange(launched_, true)) part.cue->launch(pace());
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

    void on_end() override {
        if (std::exchange(launched_, false)) director().send(playing_[next_].cue, "exit!");
    }

    std::vector<Part> playing_;
    std::size_t next_ = 0;
    double next_start_ = 0;
    bool launched_ = false;
    mutable bool measuring_ = false;
};

}  // namespace

void declare_sequence(Director& director) {
    ClassBuilder<Sequence>(director, "CUE", "Plays cues one after another.")
        .slot("cues", &Sequence::cues, "The cues, in order. A number among them is a pause in seconds.");
}

}  // namespace oscar
