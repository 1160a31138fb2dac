#include "classes/cues/animation.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {
namespace {

class Move final : public Animation {
public:
    static constexpr const char* class_name = "MOVE";

    void trace(Tracer& tracer) const override {
        Animation::trace(tracer);
        for (const auto& [channel, origin] : moving_) {
            tracer.mark(channel.object);
            tracer.mark(origin);
        }
    }

    Slot<Value> from;
    Slot<Value> to;

private:
    double natural_length() const override { return 1; }
    bool has_constant_length() const override { return true; }
    std::vector<Value> destinations() const override { return {from(), to()}; }

    void on_begin() override {
        if (!to.is_set()) throw Error(description() + " has no `to=`");
        moving_.clear();
        for (const Channel& channel : channels()) moving_.emplace_back(channel, Value());
        for (auto& [channel, origin] : moving_)
            origin = from().is_nil() ? channel.read() : channel.normalised(from());
    }

    bool enter_trial(bool begins) override {
        if (begins) Trial::keep(moving_);
        return true;
    }

    void on_progress() override {
        // By index, since a script's setter may start this cue again.
        for (std::size_t i = 0; i < moving_.size(); ++i) {  // NOLINT(modernize-loop-convert)
            const auto [channel, origin] = moving_[i];
            channel.write_blended(channel.blend(origin, channel.normalised(to()), fraction()));
        }
    }

    std::vector<std::pair<Channel, Value>> moving_;
};

}  // namespace

void declare_move(Director& director) {
    ClassBuilder<Move>(director, "ANIMATION",
                       "Takes a slot from one value to another, by default in a second.")
        .slot("from", &Move::from, "The first value. With nil, whatever the slot holds when the cue starts.")
        .slot("to", &Move::to, "The last value. It is read at each tick, so it can be bound.");
}

}  // namespace oscar::classes
