#include "classes/common/media.hpp"
#include "classes/scene/overlay_member.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"

namespace oscar::classes {
namespace {

class ScaleBar final : public OverlayMember {
public:
    static constexpr const char* class_name = "SCALE_BAR";

    ScaleBar() : OverlayMember(Anchor::bottom_left, 0.028) {}

    Slot<std::optional<double>> length;
    Slot<std::string> unit;
    Slot<double> factor{1};

private:
    std::optional<overlay::Content> content() const override {
        return overlay::ScaleBar{length().value_or(0), factor(), unit()};
    }
};

class Axes final : public OverlayMember {
public:
    static constexpr const char* class_name = "AXES";

    Axes() : OverlayMember(Anchor::bottom_left, 0.028) {}

    Slot<std::vector<std::string>> names{{"x", "y", "z"}};

private:
    std::optional<overlay::Content> content() const override {
        if (names().size() != 3) throw Error("axes have three `names`");
        return overlay::Axes{names()};
    }
};

class Picture final : public OverlayMember {
public:
    static constexpr const char* class_name = "IMAGE";

    Picture() : OverlayMember(Anchor::top_right, 0.1) {}

    void set_file(const FileName& name) {
        aspect_ = size_of_picture(director(), name).aspect();
        file.set(name);
    }

    Slot<FileName> file;

private:
    std::optional<overlay::Content> content() const override {
        if (!file.is_set()) throw Error(description() + " has no `file=`");
        return overlay::Picture{file().path, aspect_};
    }

    double aspect_ = 1;
};

}  // namespace

void declare_marks(Director& director) {
    ClassBuilder<ScaleBar>(director, "OVERLAY",
                           "A length in the scene. It holds at the camera's focal point, and everywhere if "
                           "the camera is orthographic.")
        .slot("length", &ScaleBar::length, "In its unit. With nil, or where it would not fit, a round one.",
              {.limits = positive})
        .slot("unit", &ScaleBar::unit, "What follows the number.")
        .slot("factor", &ScaleBar::factor, "So many of that unit are one of the scene's.",
              {.limits = positive});
    ClassBuilder<Axes>(director, "OVERLAY", "Shows which way the scene's axes point.")
        .slot("names", &Axes::names, "Of the three.");
    ClassBuilder<Picture>(
        director, "OVERLAY",
        "A picture such as a logo. Its `height` is the picture's own, and a `color` multiplies it.")
        .slot("file", &Picture::file, &Picture::file, &Picture::set_file,
              "PNG, JPEG, SVG or any other that FFmpeg reads.");
    IdleRules<Picture>(director).never({"font", "markup"}, "it has no words");
    IdleRules<ScaleBar>(director).never({"markup"}, "its unit is shown as it is",
                                        "write it with signs such as ²");
    IdleRules<Axes>(director).never({"markup"}, "its names are shown as they are",
                                    "write them with signs such as ₁");
}

}  // namespace oscar::classes
