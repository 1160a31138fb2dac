#include "base/scoped_value.hpp"
#include "classes/edit/segment.hpp"
#include "director/director.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {
namespace {

class Panels final : public Segment {
public:
    static constexpr const char* class_name = "PANELS";

    std::vector<Segment*> with_descendants() override {
        if (is_listing_) throw Error(description() + " contains itself").at(made_at());
        const ScopedValue listing(is_listing_, true);
        if (clips().get().empty()) throw Error(description() + " has no `clips=`").at(made_at());
        std::vector<Segment*> all{this};
        for (Segment* clip : clips().get())
            std::ranges::copy(clip->with_descendants(), std::back_inserter(all));
        return all;
    }

    void list_scenes(const Vec2& size_fraction, std::vector<SceneUse>& uses) const override {
        for (const auto& [clip, cell] : cells())
            clip->list_scenes(size_fraction * own_area().size * cell.size, uses);
    }
    void plan(double film_fps, Size film_size, double outer_rate) override {
        Segment::plan(film_fps, film_size, outer_rate);
        for (Segment* clip : clips().get()) {
            clip->is_in_panels = true;
            clip->plan(film_fps, film_size, total_rate());
        }
    }
    Transparency transparency() const override {
        const std::vector<std::pair<const Segment*, Area>> all = cells();
        if (!all.empty() && all[0].first->transparency() == Transparency::always) return Transparency::always;
        const bool has_holes = std::ranges::any_of(all, [](const auto& cell) {
            const Segment& clip = *cell.first;
            return !clip.inset() && (clip.transparency() != Transparency::never || clip.opacity() < 1);
        });
        return has_holes ? Transparency::as_layer : Transparency::never;
    }
    /// Where the clips' clocks differ, the first clip wins.
    void set_clocks(std::int64_t frame) const override {
        const std::vector<Segment*> all = clips().get();
        std::for_each(all.rbegin(), all.rend(),
                      [&](const Segment* clip) { clip->set_clocks(std::min(frame, clip->frames() - 1)); });
    }
    void add_sounds(double start, Soundtrack& soundtrack) const override {
        for (const Segment* clip : clips().get()) clip->add_sounds(start, soundtrack);
    }

    Slot<Refs<Segment>> clips;
    Slot<std::optional<int>> columns;
    Slot<double> gap{0.004};
    Slot<std::optional<Color>> gap_color;

private:
    /// Each clip with its cell of the grid. Insets come last, and get the whole area.
    std::vector<std::pair<const Segment*, Area>> cells() const {
        std::vector<Segment*> all = clips().get();
        const auto count =
            static_cast<int>(std::stable_partition(all.begin(), all.end(),
                                                   [](const Segment* clip) { return !clip->inset(); }) -
                             all.begin());
        const int column_count = std::max(
            columns().value_or(count <= 3 ? count : static_cast<int>(std::ceil(std::sqrt(count)))), 1);
        const Vec2 grid(column_count, std::max((count + column_count - 1) / column_count, 1));
        const Vec2 space = glm::min(Vec2(gap() / film_aspect(), gap()), 0.5 / grid);
        const Vec2 size = (1.0 + space) / grid - space;
        std::vector<std::pair<const Segment*, Area>> placed(all.size());
        for (int i = 0; i < std::ssize(all); ++i)
            placed[i] = {all[i], i < count
                                     ? Area{Vec2(i % column_count, i / column_count) * (size + space), size}
                                     : Area()};
        return placed;
    }

    double natural_length() const override {
        const auto length_of = [](const Segment* clip) { return clip->length() / clip->rate(); };
        double longest = 0;
        for (const Segment* clip : clips().get())
            longest = std::max(longest, clip->inset() || clip->follows_another() ? 0 : length_of(clip));
        return longest > 0 || clips().get().empty() ? longest : length_of(clips().get().at(0));
    }

    std::vector<Pane> own_panes(std::int64_t frame, const Area& outer_area, bool is_over) const override {
        const bool shows_through = is_over && transparency() != Transparency::never;
        std::vector<Pane> panes{{.area = outer_area}};
        for (const auto& [clip, cell] : cells()) {
            const std::size_t first = panes.size();
            clip->add_panes(frame, outer_area.part(cell), shows_through || clip->inset(), panes);
            for (Pane& pane : std::span(panes).subspan(first)) pane.opacity *= clip->opacity();
        }
        if (panes.size() == 1) throw Error(description() + " has lost all its clips").at(made_at());
        panes[0].backdrop_colors = panes[1].backdrop_colors;
        if (shows_through) return panes;
        for (const Color& stop : panes[0].backdrop_colors)
            panes[0].background.push_back(gap_color().value_or(Color{glm::mix(stop.rgb, Vec3(0.5), 0.35)}));
        return panes;
    }

    bool is_listing_ = false;
};

}  // namespace

void declare_panels(Director& director) {
    ClassBuilder<Panels>(
        director, "SEGMENT",
        "Clips side by side. It lasts as long as the longest, and the others hold their last picture.")
        .slot("clips", &Panels::clips, "In rows from the top left. Insets among them lie on top.")
        .slot("columns", &Panels::columns, "With nil, one row of up to three, or else a square.",
              {.limits = Limits{1, 100}})
        .slot("gap", &Panels::gap, "Between them, as a share of the picture's height.",
              {.limits = Limits{0, 0.2}})
        .slot("gap_color", &Panels::gap_color, "With nil, to suit the first one's background.");
}

}  // namespace oscar::classes
