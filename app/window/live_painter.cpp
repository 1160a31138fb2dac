#include "app/window/live_painter.hpp"

#include <utility>

#include "app/window/viewpoint.hpp"
#include "base/archive.hpp"

namespace oscar::app {

LivePainter::LivePainter(geometry::GeometryStore& geometry, Notices& notices)
    : pipeline_(geometry, notices, ""), worker_([this](const std::stop_token& stop) { work(stop); }) {}

bool LivePainter::is_busy() {
    const std::scoped_lock lock(mutex_);
    return shot_.has_value();
}

void LivePainter::start(Shot shot) {
    const std::scoped_lock lock(mutex_);
    shot_ = std::move(shot);
    has_work_.notify_one();
}

std::optional<Image> LivePainter::take_picture() {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    return std::exchange(picture_, std::nullopt);
}

void LivePainter::work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return shot_.has_value(); }) && !stop.stop_requested()) {
        Shot shot = std::move(shot_.value());
        lock.unlock();
        std::optional<Image> drawn;
        std::exception_ptr failure;
        try {
            drawn = draw(std::move(shot));
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        if (drawn) picture_ = std::move(drawn);
        if (failure) failure_ = failure;
        shot_.reset();
    }
}

/// A heavy scene is a draft while it moves, and is drawn properly once it has come to rest.
std::optional<Image> LivePainter::draw(Shot shot) {
    constexpr double slow_seconds = 0.1;
    constexpr std::chrono::milliseconds time_to_settle(300);
    const Clock::time_point began = Clock::now();
    const double time = std::exchange(shot.time, 0);
    const Digest look = hash_of(shot);
    shot.time = time;
    if (std::exchange(last_shot_, look) != look) changed_at_ = began;
    const bool is_moving = began - changed_at_ < time_to_settle;
    simplify(shot, is_moving && standard_seconds_ > slow_seconds ? Quality::draft : Quality::standard,
             is_moving);

    const Quality quality = shot.settings.quality;
    const Digest drawn = hash_of(look, quality, shot.camera.aperture);
    if (std::exchange(last_drawn_, drawn) == drawn) return std::nullopt;
    Image picture = pipeline_.draw(Composition::of(std::move(shot)));
    const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
    // The first picture does not count, since it also builds the geometry.
    if (quality != Quality::draft)
        standard_seconds_ = standard_seconds_ ? std::lerp(*standard_seconds_, seconds, 0.25) : 0;
    return picture;
}

}  // namespace oscar::app
