#pragma once

// The interface that a file-reading class offers to `oscar inspect`, `oscar new` and `oscar DATA`. It is
// called once the object has its file. A new reader must also be listed in file_kind.cpp.

#include "formats/detection/inspection.hpp"
#include "liaisons/common/starter.hpp"

namespace oscar::liaisons {

class Reader {
public:
    virtual ~Reader() = default;

    /// Describes the current step.
    virtual formats::Inspection inspect() const = 0;
    /// Builds a starter script. For a stream, it should read no further than the first step.
    virtual Starter starter() const = 0;
};

}  // namespace oscar::liaisons
