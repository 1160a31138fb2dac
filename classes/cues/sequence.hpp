#pragma once

// SEQUENCE, a cue that plays other cues, and pauses, one after another.

#include "classes/cues/core/cue.hpp"

namespace oscar::classes {

class Sequence : public Cue {
public:
    static constexpr const char* class_name = "SEQUENCE";

    void prepare() override;
    bool waits_for_stream() const override;
    bool is_waited_for(double start, double pictures_end) const override;
    void trace(Tracer& tracer) const override;

    /// Whether `cue` is among this sequence's cues, at any depth.
    bool is_playing(const Cue& cue) const;

    Slot<Value> cues;

protected:
    double natural_length() const override;
    void on_begin() override;
    void on_progress() override;
    void on_end() override;
    bool enter_trial(bool begins) override;
    void on_moment() override;

private:
    struct Part {
        Cue* cue;
        double pause;
        double span() const { return cue != nullptr && !cue->is_deleted() ? cue->span() : pause; }
    };

    /// Suffix sums of the parts' spans, so that a tick need not add them all up.
    struct Remainders {
        std::uint64_t version;
        std::vector<double> constant_sums;
        std::vector<std::size_t> variable_parts;  ///< Indices of the parts left out of the sums.
    };

    std::vector<Part> parts() const;
    double span_from(std::size_t first) const;

    std::vector<Part> playing_;
    mutable std::optional<Remainders> remainders_;
    std::size_t next_ = 0;
    double next_start_ = 0;
    bool launched_ = false;
    mutable bool measuring_ = false;
};

}  // namespace oscar::classes
