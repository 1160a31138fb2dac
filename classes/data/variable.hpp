#pragma once

// VARIABLE, the base of objects that stand for one value of a certain type, such as SCALAR and COLOR.

#include <span>

#include "director/object.hpp"

namespace oscar::classes {

struct Weighted {
    Value value;
    double weight;
};

class Variable : public Object {
public:
    static constexpr const char* class_name = "VARIABLE";

    virtual SlotBase& value_slot() = 0;
    /// The value as it would read back once assigned. Throws if it is of the wrong type.
    virtual Value normalised(const Value& given, std::string_view what) const = 0;
    virtual void assign(const Value& given) = 0;
    /// The weighted mean of normalised values, whose weights are above 0 and sum to 1. Types that cannot be
    /// averaged use `most_voted`.
    virtual Value mix(std::span<const Weighted> parts) const;

    /// Whether a normalised value would be set as it is.
    virtual bool is_in_range(const Value& /*value*/) const { return true; }
    /// Throws the error that assigning the value would, if any.
    virtual void check_assignable(const Value& /*value*/) {}

    /// Throws if the variable is read-only.
    void check_writable() const;
    void on_made() override { contributions.clear(); }
    void trace(Tracer& tracer) const override;
    void on_save(SaveInstructions& instructions) const override;

    Slot<bool> read_only;
    /// One Contribution (see agent.cpp) for each agent that is attached.
    std::vector<Cell*> contributions;
};

}  // namespace oscar::classes
