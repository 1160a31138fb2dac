#pragma once

#include "director/object.hpp"
#include "director/references.hpp"

namespace oscar {

/// A script's own panel in the studio. Anywhere else it does nothing.
class Controls final : public Object {
public:
    static constexpr const char* class_name = "CONTROLS";

    /// With neither a path nor an action, a heading.
    struct Row {
        std::string label;
        Word path;
        std::optional<Range> range;
        Action action;
    };

    void trace(Tracer& tracer) const override;

    Slot<std::string> title;
    std::vector<Row> rows;
};

}  // namespace oscar
