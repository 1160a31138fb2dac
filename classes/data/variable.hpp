#pragma once

#include <span>

#include "director/object.hpp"

namespace oscar {

struct Weighted {
    Value value;
    double weight;
};

/// An object that stands for one value of a certain type.
class Variable : public Object {
public:
    static constexpr const char* class_name = "VARIABLE";

    virtual Tracked& home() = 0;
    /// As it would read back. An error if it is of the wrong type.
    virtual Value normalised(const Value& given, std::string_view what) const = 0;
    virtual void assign(const Value& given) = 0;
    /// Of normalised values, whose weights are above 0 and sum to 1. What cannot be averaged is put to the
    /// vote.
    virtual Value mix(std::span<const Weighted> parts) const;

    /// Whether a normalised value would be set as it is.
    virtual bool is_in_range(const Value& /*value*/) const { return true; }
    /// The error that setting it would give, if any.
    virtual void check_admits(const Value& /*value*/) {}

    /// An error if it is read-only.
    void check_writable() const;
    void on_made() override { contributions.clear(); }
    void trace(Tracer& tracer) const override;
    void restate(Restatement& restatement) const override;

    Slot<bool> read_only;
    /// One for each agent that is attached.
    std::vector<Cell*> contributions;
};

}  // namespace oscar
