#pragma once

// CONTROLS, a script's own panel in the studio. Anywhere else it does nothing.

#include "director/object.hpp"
#include "director/references.hpp"

namespace oscar::classes {

class Controls final : public Object {
public:
    static constexpr const char* class_name = "CONTROLS";

    /// A row with neither a path nor an action is a heading.
    struct Row {
        std::string label;
        LocatedText path;
        std::optional<Range> range;
        Action action;
    };

    void trace(Tracer& tracer) const override;

    Slot<std::string> title;
    std::vector<Row> rows;
};

}  // namespace oscar::classes
