#pragma once

// Learns which slots some script code reads, so that a result that was worked out from many calls of it can
// be kept until one of them changes. A binding does the same for a single call.

#include "director/slots/binding_engine.hpp"

namespace oscar::inline director {

class InputWatch {
public:
    InputWatch();

    /// Runs `work`, which like a binding may change nothing, and notes what it reads. It may run it twice.
    void run(const std::function<void()>& work);
    /// Whether a slot that was read has changed since.
    bool has_changed() const { return reader_.has_changed_input(); }
    /// Makes those slots inputs of the binding that is being worked out, if there is one.
    void observe() const;

private:
    /// It is never evaluated. As a dependant, it is told when the slot of an input is destroyed.
    Binding reader_;
    std::vector<DependencyNode*> reads_;
};

}  // namespace oscar::inline director
