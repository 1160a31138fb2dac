#pragma once

// The points in a scene's tick at which sensors act. Sensors look at the scene's cast, so they lie above it,
// in classes/behaviour/, and provide this as a service of the director.

namespace oscar::inline director {
class Director;
}

namespace oscar::classes {

struct SensorPhases {
    /// Every sensor notes what is near it.
    void (*sample)(Director& director);
    /// Every sensor reports the actors that have entered or left its ranges.
    void (*run_handlers)(Director& director);
    /// The scene is over, so from now on a sensor samples whenever it is queried.
    void (*invalidate)(Director& director);
};

}  // namespace oscar::classes
