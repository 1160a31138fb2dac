#include "app/studio/painter.hpp"

#include <turbojpeg.h>

#include <algorithm>

#include "app/common/json.hpp"
#include "engine/shooting/pipeline.hpp"
#include "recorder/pixels.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto rest_before_refining = 200ms;
constexpr double widest_picture = 2560;
/// Widths of drafts, and the seconds that one should take.
constexpr Range steering_widths{256, 512};
constexpr Range playing_widths{256, 1280};
constexpr double steering_time = 0.03;

std::string as_jpeg(const Image& image) {
    constexpr int quality = 85;
    const std::unique_ptr<void, int (*)(void*)> encoder(tjInitCompress(), tjDestroy);
    unsigned long length = tjBufSize(image.size.width, image.size.height, TJSAMP_420);
    std::string bytes(length, '\0');
    auto* start = reinterpret_cast<unsigned char*>(bytes.data());
    if (tjCompress2(encoder.get(), image.pixels.data(), image.size.width, 0, image.size.height, TJPF_RGBA,
                    &start, &length, TJSAMP_420, quality, TJFLAG_NOREALLOC | TJFLAG_FASTDCT) != 0)
        throw Error(std::string("cannot make a JPEG: ") + tjGetErrorStr2(encoder.get()));
    bytes.resize(length);
    return bytes;
}

/// The picture, limited to `width` pixels and to `quality`.
Composition reduced(Composition picture, double width, Quality quality) {
    if (const double scale = width / picture.size.width; scale < 1)
        picture.size = {static_cast<int>(width),
                        std::max(static_cast<int>(std::lround(picture.size.height * scale)), 1)};
    for (Layer& layer : picture.layers) {
        for (Pane& pane : layer.panes) {
            if (!pane.shot) continue;
            pane.shot->settings.size = pane.area.pixels(picture.size);
            pane.shot->settings.quality = std::min(pane.shot->settings.quality, quality);
            if (quality == Quality::draft) pane.shot->earlier.clear();
        }
    }
    return picture;
}

/// The JSON line that precedes an image. It includes the camera, so that the page can draw handles.
std::string header_of(Painter::Order& order, bool is_draft, double seconds) {
    Json header{{"frame", order.frame}, {"is_draft", is_draft}, {"seconds", seconds}};
    const auto area_of = [](const Pane* pane) {
        return Json{pane->area.corner.x, pane->area.corner.y, pane->area.size.x, pane->area.size.y};
    };
    for (const Pane* pane : scene_panes(order.picture)) header["areas"].push_back(area_of(pane));
    if (const Pane* pane = scene_pane(order.picture, order.pane)) {
        const View& view = pane->shot->camera;
        header["is_less_than_film"] = pane->shot->settings.quality > Quality::standard;
        header["view"] = {
            {"position", as_json(view.position)},
            {"axes", {as_json(view.axes()[0]), as_json(view.axes()[1]), as_json(view.axes()[2])}},
            {"distance", view.distance()},
            {"half_height", view.half_height()},
            {"is_orthographic", view.is_orthographic},
            {"area", area_of(pane)}};
    }
    return dumped(header) + "\n";
}

/// A pipeline whose renderers and acceleration structures are kept as long as the run's resources.
struct StockPipeline {
    explicit StockPipeline(std::shared_ptr<Stock> shared)
        : stock(std::move(shared)),
          pipeline(stock->library->geometry, stock->notices, stock->line.cache_folder) {}

    std::shared_ptr<Stock> stock;
    FramePipeline pipeline;
};

}  // namespace

std::vector<Pane*> scene_panes(Composition& picture) {
    std::vector<Pane*> panes;
    for (Layer& layer : picture.layers) {
        if (!layer.is_inset &&
            std::ranges::any_of(layer.panes, [](const Pane& pane) { return pane.shot.has_value(); }))
            panes.clear();
        for (Pane& pane : layer.panes) {
            if (pane.shot) panes.push_back(&pane);
        }
    }
    return panes;
}

Pane* scene_pane(Composition& picture, std::size_t place) {
    const std::vector<Pane*> panes = scene_panes(picture);
    return panes.empty() ? nullptr : panes[place < panes.size() ? place : 0];
}

Painter::Painter(std::function<void(std::string)> show, std::function<void(const Error&)> complain)
    : show_(std::move(show)), complain_(std::move(complain)), thread_([this] { work(); }) {}

Painter::~Painter() {
    {
        const std::scoped_lock lock(mutex_);
        is_stopping_ = true;
    }
    news_.notify_all();
    thread_.join();
}

void Painter::paint(Order order) {
    const std::scoped_lock lock(mutex_);
    waiting_ = std::move(order);
    news_.notify_all();
}

void Painter::work() {
    std::optional<StockPipeline> drawer;
    std::optional<Order> order;  // drafted, and still to be refined
    double steering_width = steering_widths.high;
    double playing_width = steering_widths.high;
    while (true) {
        std::unique_lock lock(mutex_);
        const auto has_news = [&] { return is_stopping_ || waiting_; };
        if (order && !order->is_playing) {
            news_.wait_for(lock, rest_before_refining, has_news);
        } else {
            news_.wait(lock, has_news);
        }
        if (is_stopping_) return;
        const bool is_draft = waiting_.has_value();
        if (is_draft) order = std::exchange(waiting_, {});
        lock.unlock();
        try {
            if (!drawer || drawer->stock != order->rushes->stock) drawer.emplace(order->rushes->stock);
            double& width = order->is_playing ? playing_width : steering_width;
            const Clock::time_point began = Clock::now();
            // The draft's width changes in steps of 64 pixels, so that the picture does not shimmer.
            const Image image =
                is_draft
                    ? drawer->pipeline.draw(
                          reduced(order->picture, 64 * std::round(width / 64), Quality::draft),
                          CacheUse::none)
                    : drawer->pipeline.draw(reduced(order->picture, widest_picture, Quality::standard),
                                            order->is_of_film ? CacheUse::read_and_write : CacheUse::none);
            const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
            const bool is_clear = order->rushes->cut->is_transparent();
            show_(header_of(*order, is_draft, seconds) +
                  (is_draft && !is_clear ? as_jpeg(image)
                                         : encode_png(is_clear ? with_straight_alpha(image) : image,
                                                      {.is_transparent = is_clear})));
            const Range& widths = order->is_playing ? playing_widths : steering_widths;
            const double wanted = order->is_playing ? 0.7 / order->rushes->cut->fps() : steering_time;
            if (is_draft)
                width = std::clamp(width * std::clamp(std::pow(wanted / seconds, 0.25), 0.8, 1.1), widths.low,
                                   widths.high);
            if (is_draft) continue;
        } catch (const Error& error) {
            if (error.kind != Error::Kind::interrupted) complain_(error);
        } catch (const std::exception& failure) {
            complain_(Error(std::string("cannot draw this: ") + failure.what()));
        }
        order.reset();
    }
}

}  // namespace oscar
