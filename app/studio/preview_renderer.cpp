#include "app/studio/preview_renderer.hpp"

#include <turbojpeg.h>

#include <algorithm>

#include "app/common/json.hpp"
#include "engine/shooting/pipeline.hpp"
#include "recorder/pixels.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto refine_delay = 200ms;
constexpr double max_picture_width = 2560;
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
            if (quality == Quality::draft) pane.shot->shutter_samples.clear();
        }
    }
    return picture;
}

/// The JSON line that precedes an image. It includes the camera, so that the page can draw handles.
std::string header_of(PreviewRenderer::RenderJob& job, bool is_draft, double seconds) {
    Json header{{"frame", job.frame}, {"is_draft", is_draft}, {"seconds", seconds}};
    const auto area_of = [](const Pane* pane) {
        return Json{pane->area.corner.x, pane->area.corner.y, pane->area.size.x, pane->area.size.y};
    };
    for (const Pane* pane : scene_panes(job.picture)) header["areas"].push_back(area_of(pane));
    if (const Pane* pane = scene_pane(job.picture, job.pane)) {
        const Camera& view = pane->shot->camera;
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
struct CachedPipeline {
    explicit CachedPipeline(std::shared_ptr<RunResources> shared)
        : resources(std::move(shared)),
          pipeline(resources->library->geometry, resources->notices, resources->front_end.cache_folder) {}

    std::shared_ptr<RunResources> resources;
    engine::FramePipeline pipeline;
};

}  // namespace

std::vector<Pane*> scene_panes(Composition& picture) {
    std::vector<Pane*> panes;
    for (Layer& layer : picture.layers) {
        if (!layer.is_inset &&
            std::ranges::any_of(layer.panes, [](const Pane& pane) { return pane.shot.has_value(); }))
            panes.clear();
        for (Pane& pane : layer.panes) {
            if (pane.shot && !pane.is_render_layer) panes.push_back(&pane);
        }
    }
    return panes;
}

Pane* scene_pane(Composition& picture, std::size_t index) {
    const std::vector<Pane*> panes = scene_panes(picture);
    return panes.empty() ? nullptr : panes[index < panes.size() ? index : 0];
}

PreviewRenderer::PreviewRenderer(std::function<void(std::string)> on_image,
                                 std::function<void(const Error&)> on_error)
    : on_image_(std::move(on_image)), on_error_(std::move(on_error)), thread_([this] { render_loop(); }) {}

PreviewRenderer::~PreviewRenderer() {
    {
        const std::scoped_lock lock(mutex_);
        is_stopping_ = true;
    }
    job_arrived_.notify_all();
    thread_.join();
}

void PreviewRenderer::submit(RenderJob job) {
    const std::scoped_lock lock(mutex_);
    waiting_ = std::move(job);
    job_arrived_.notify_all();
}

void PreviewRenderer::render_loop() {
    std::optional<CachedPipeline> cached;
    std::optional<RenderJob> job;  // drafted, and still to be refined
    double steering_width = steering_widths.high;
    double playing_width = steering_widths.high;
    while (true) {
        std::unique_lock lock(mutex_);
        const auto has_work = [&] { return is_stopping_ || waiting_; };
        if (job && !job->is_playing) {
            job_arrived_.wait_for(lock, refine_delay, has_work);
        } else {
            job_arrived_.wait(lock, has_work);
        }
        if (is_stopping_) return;
        const bool is_draft = waiting_.has_value();
        if (is_draft) job = std::exchange(waiting_, {});
        lock.unlock();
        try {
            if (!cached || cached->resources != job->run_result->resources)
                cached.emplace(job->run_result->resources);
            double& width = job->is_playing ? playing_width : steering_width;
            const Clock::time_point began = Clock::now();
            // The draft's width changes in steps of 64 pixels, so that the picture does not shimmer.
            const Image image =
                is_draft ? cached->pipeline.draw(
                               reduced(job->picture, 64 * std::round(width / 64), Quality::draft),
                               engine::CacheUse::none)
                         : cached->pipeline.draw(
                               reduced(job->picture, max_picture_width, Quality::standard),
                               job->is_of_film ? engine::CacheUse::read_and_write : engine::CacheUse::none);
            const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
            const bool is_transparent = job->run_result->cut->is_transparent();
            on_image_(
                header_of(*job, is_draft, seconds) +
                (is_draft && !is_transparent
                     ? as_jpeg(image)
                     : recorder::encode_png(is_transparent ? recorder::with_straight_alpha(image) : image,
                                            {.is_transparent = is_transparent})));
            const Range& widths = job->is_playing ? playing_widths : steering_widths;
            const double wanted = job->is_playing ? 0.7 / job->run_result->cut->fps() : steering_time;
            if (is_draft)
                width = std::clamp(width * std::clamp(std::pow(wanted / seconds, 0.25), 0.8, 1.1), widths.low,
                                   widths.high);
            if (is_draft) continue;
        } catch (const Error& error) {
            if (error.kind != Error::Kind::interrupted) on_error_(error);
        } catch (const std::exception& failure) {
            on_error_(Error(std::string("cannot draw this: ") + failure.what()));
        }
        job.reset();
    }
}

}  // namespace oscar::app
