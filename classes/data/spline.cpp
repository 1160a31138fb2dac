#include "base/curves.hpp"
#include "director/clock.hpp"
#include "director/native/class_builder.hpp"
#include "director/tick_cycle.hpp"

namespace oscar::classes {
namespace {

class Spline final : public Object, public MovesBetweenTicks {
public:
    static constexpr const char* class_name = "SPLINE";

    Value at(double when) const {
        if (points().empty())
            throw Error(description() + " has no points").hint("give it `points= (a, b, c)`");
        const Coordinates point = spline_at(points(), when / duration(), closed());
        return point.size() == 1 ? Value(point[0]) : to_value(director().heap, point);
    }
    Value value() const { return at(time()); }
    Value tick() {
        const Schedule& schedule = director().schedule();
        Value now;
        counter_.tick(time, schedule.ticks_per_second(), schedule.run_that_ticks(*this),
                      [&] { now = value(); });
        return now;
    }
    void advance_clock_on_trial(double ticks) override {
        time.set(counter_.ahead(time(), director().schedule().ticks_per_second(), ticks));
    }

    Value listed_points() const {
        std::vector<Value> all;
        for (const Coordinates& point : points())
            all.push_back(point.size() == 1 ? Value(point[0]) : to_value(director().heap, point));
        return director().heap.list(std::move(all));
    }
    void set_points(const std::vector<Coordinates>& given) {
        for (const Coordinates& point : given) {
            if (point.size() != given[0].size())
                throw Error("the points of a spline must all have the same length");
        }
        points.set(given);
    }

    Slot<std::vector<Coordinates>> points;
    Slot<bool> closed;
    Slot<double> duration{1};
    Slot<double> time;

private:
    TickCounter counter_;
};

}  // namespace

void declare_spline(Director& director) {
    ClassBuilder<Spline>(director, "OBJECT", "A smooth curve that passes through its points at even times.")
        .slot("points", &Spline::points, &Spline::listed_points, &Spline::set_points,
              "Numbers, or vectors of one length.")
        .slot("closed", &Spline::closed, "Whether it returns to its first point and goes round again.")
        .slot("duration", &Spline::duration, "The time from its start to its end.", {"seconds", positive})
        .slot("time", &Spline::time, "Its clock.", {"seconds"})
        .method("at: time", &Spline::at, "The point at a time.")
        .method("value?", &Spline::value, "The point at `time`.")
        .method("tick!", &Spline::tick, "Gives the point at `time`, then advances `time` by one tick.");
}

}  // namespace oscar::classes
