#pragma once

// The interface of objects that record a scene tick by tick, such as a trail or a plot.

#include <cstdint>
#include <utility>

#include "director/director.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {

class TickObserver {
public:
    virtual ~TickObserver() = default;

    /// Lets every observer see the present tick.
    static void notify_all(Director& director) {
        const Schedule& schedule = director.schedule();
        for (TickObserver* observer : director.kept<TickObserver>()) {
            if (std::exchange(observer->run_number_, schedule.run_number()) != schedule.run_number())
                observer->on_new_scene();
            observer->observe_tick(schedule.time());
        }
    }

protected:
    /// Called before the first tick that is observed in each scene.
    virtual void on_new_scene() {}
    virtual void observe_tick(double time) = 0;

private:
    std::uint64_t run_number_ = 0;
};

}  // namespace oscar::classes
