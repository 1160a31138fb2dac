#include "director/native/class_builder.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {
namespace {

class Event final : public Awaitable {
public:
    static constexpr const char* class_name = "EVENT";
};

}  // namespace

void declare_event(Director& director) {
    ClassBuilder<Event>(director, "OBJECT", "Something that scripts can `wait` for.")
        .method("signal!", &Event::signal,
                "Wakes each script that waits for it now, or later in this tick, once.");
}

}  // namespace oscar::classes
