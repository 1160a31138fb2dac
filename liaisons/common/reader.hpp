#pragma once

#include "formats/detection/inspection.hpp"
#include "liaisons/common/starter.hpp"

namespace oscar {

/// What a class that reads files gives to `oscar inspect`, `oscar new` and `oscar DATA`. It has been given
/// its file. To join them, a class is also listed in file_kind.cpp.
class Reader {
public:
    virtual ~Reader() = default;

    /// Of the step that it shows.
    virtual Inspection inspect() const = 0;
    /// It should look at no more of a stream than its first step.
    virtual Starter starter() const = 0;
};

}  // namespace oscar
