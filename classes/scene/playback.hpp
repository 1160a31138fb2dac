#pragma once

// What scenes and editors tell other objects, and the engine, about their playing. It is a service of the
// director.

#include <optional>
#include <string>
#include <vector>

#include "stage/image.hpp"

namespace oscar::inline stage {
struct Soundtrack;
}

namespace oscar::classes {

struct Playback {
    std::vector<std::string> scenes_started;  ///< The scenes' names, which may be empty.
    std::size_t editors_started = 0;
    /// The soundtrack of the scene or the editor that is playing. It must not be used while none is.
    Soundtrack* soundtrack = nullptr;
    /// The pane of a scene that is starting for an editor. Once it runs, its renderers ask the scene itself.
    std::optional<Size> pane_size;
};

}  // namespace oscar::classes
