#pragma once

// The points in a scene's run at which the user of a live window acts. Keys and the pointer reach into the
// scene's cast, so they lie above it, in classes/controls/, and provide this as a service of the director.

#include "director/tick_cycle.hpp"

namespace oscar::classes {

class Scene;

struct UserPhases {
    void (*begin)(Scene& scene);
    /// Carries out what the user has done since the last tick.
    void (*arrive)(Scene& scene);
    UserRole (*role)(Scene& scene);
    /// Whether the script takes keys or the pointer.
    bool (*has_listeners)(Director& director);
    /// Whether the run has, or had, a live window.
    bool (*had_user)(Director& director);
};

}  // namespace oscar::classes
