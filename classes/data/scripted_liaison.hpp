#pragma once

// A liaison that a script writes, by building on LIAISON. Its class says which times it has, as `to` and
// perhaps `from`, or as `times`. Its method `apply:` puts actors where they are at a time.

#include "classes/data/liaison.hpp"
#include "director/slots/input_watch.hpp"

namespace oscar::classes {

class ScriptedLiaison final : public Liaison {
public:
    std::span<const double> known_times() const override { return times_stated().steps; }
    bool is_open() const override { return false; }
    bool pull() const override { return false; }
    bool has_data() const override { return !is_model || !waits_for_stream(); }
    std::string time_unit() const override;
    bool is_seen_among(const std::vector<Actor*>& /*actors*/) const override { return moves_actors_; }
    bool keeps_film_time() const override { return times_stated().is_continuous; }
    void prepare() override;
    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;

    /// Whether it has been copied. It may then lack what its copies are given, so it waits until it is moved.
    mutable bool is_model = false;

private:
    struct Times {
        std::vector<double> steps;
        bool is_continuous = false;  ///< The steps are only the ends of its range.
        InputWatch inputs;
    };

    /// Whether the script has given it this method.
    bool has_method(std::string_view selector) const;
    /// The value of a slot or a query that the script has given it, or nil.
    Value stated(const std::string& name) const;
    const Times& times_stated() const;
    void read_times(Times& into) const;
    Error problem(const std::string& what) const;

    void apply() override;
    void show_state();

    mutable std::shared_ptr<Times> times_;
    mutable bool is_reading_times_ = false;
    Slot<bool> is_applied_;  ///< False until `apply:` has worked, which needs the actors to exist.
    bool is_applying_ = false;
    bool moves_actors_ = false;
};

}  // namespace oscar::classes
