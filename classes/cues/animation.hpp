#pragma once

// ANIMATION, the base of MOVE and KEYFRAMES, and the reading, blending and writing of an animated slot.

#include "base/curves.hpp"
#include "classes/cues/core/cue.hpp"
#include "director/slot_access.hpp"

namespace oscar::classes {

/// An object that is told in advance of the values that cues will give it, so that cameras can frame them.
class DestinationObserver {
public:
    virtual ~DestinationObserver() = default;
    virtual void expect_value(const std::string& slot, const Value& value) = 0;
};

/// A cue that writes one slot of its targets.
class Animation : public Cue {
public:
    static constexpr const char* class_name = "ANIMATION";

    void prepare() override;

    Slot<Refs<Object>> target;
    Slot<LocatedText> slot;

protected:
    /// One target's slot, and how its values are blended.
    class Channel {
    public:
        /// `cue` is asked for a value only if the path has an index.
        Channel(Object& object, Message path, const Animation& cue);

        Value read() const;
        /// Easings may overshoot, so numbers are held within the slot's limits.
        void write_blended(const Value& value) const;
        void write(const Value& value) const;
        /// The value as the slot would hold it: "red" gives (1, 0, 0).
        Value normalised(const Value& value) const;
        /// Blends normalised values. Rotations take the shortest way; non-numeric values switch at the end.
        Value blend(const Value& from, const Value& to, double fraction) const;
        /// The angle in radians between two values. Nothing unless they are blended as rotations.
        std::optional<double> angle_between(const Value& from, const Value& to) const;

        /// Announces a future value to a DestinationObserver, or to an actor whose position this is.
        void expect_value(const Value& value) const;

        Object* object;

    private:
        SlotAddress address() const { return {object, info_, component_, inner_}; }
        bool is_by_address() const { return info_ != nullptr && !path_.indices.empty(); }
        bool is_component() const { return component_ != whole_slot; }
        Quat rotation_of(const Value& value) const;

        Message path_;
        const SlotInfo* info_ = nullptr;  ///< Null if the path names a getter and a setter.
        int component_ = whole_slot;
        std::vector<int> inner_;
    };

    Animation() = default;
    std::vector<Channel> channels() const;
    /// The values that the slot will pass through.
    virtual std::vector<Value> destinations() const = 0;
};

}  // namespace oscar::classes
