#pragma once

#include "base/curves.hpp"
#include "classes/cues/core/cue.hpp"
#include "director/class.hpp"

namespace oscar {

/// What wants to know beforehand where cues will take it, so that a camera can frame all of that.
class Foreseeing {
public:
    virtual ~Foreseeing() = default;
    virtual void foresee(const std::string& slot, const Value& value) = 0;
};

/// A cue that writes one slot of its targets.
class Animation : public Cue {
public:
    static constexpr const char* class_name = "ANIMATION";

    void prepare() override;

    Slot<Refs<Object>> target;
    Slot<Word> slot;

protected:
    /// One target's slot, and how its values are blended.
    class Channel {
    public:
        Channel(Object& object, Message path);

        Value read() const;
        /// Easings may overshoot, so numbers are held within the slot's limits.
        void write_blended(const Value& value) const;
        void write(const Value& value) const;
        /// As the slot would hold it: "red" gives (1, 0, 0).
        Value normalised(const Value& value) const;
        /// Of normalised values. Rotations take the shortest way; what is not numbers changes at the end.
        Value blend(const Value& from, const Value& to, double fraction) const;
        /// The angle between two values, if they are rotations that are blended as such.
        std::optional<double> turn_between(const Value& from, const Value& to) const;

        /// If it is an actor's position, tells the actor that it will go there.
        void foresee(const Value& value) const;

        Object* object;

    private:
        Quat rotation_of(const Value& value) const;

        Message path_;
        const SlotInfo* info_ = nullptr;  ///< Null for a pair of methods.
        bool is_component_ = false;
    };

    Animation() = default;
    std::vector<Channel> channels() const;
    /// The values that it will pass through.
    virtual std::vector<Value> destinations() const = 0;
};

}  // namespace oscar
