#pragma once

// OVERLAY, the base of what scripts draw over the picture, such as labels, legends and plots.

#include "classes/common/cast_member.hpp"
#include "classes/common/conversions.hpp"
#include "stage/overlay.hpp"

namespace oscar::classes {

class OverlayMember : public CastMember {
public:
    static constexpr const char* class_name = "OVERLAY";

    /// The overlays of the members that are on and have something to show.
    static std::vector<Overlay> overlays_of(const std::vector<OverlayMember*>& members);
    /// The data of the members that are plots, for the whole of the scene or edit that is ending.
    static std::vector<std::shared_ptr<const Chart>> charts_of(const std::vector<OverlayMember*>& members);

    /// Whether it takes up a side of the picture, so that framing should leave room.
    virtual bool needs_side_margin() const { return false; }

    /// For a plot of live values: the present point of each curve.
    virtual std::vector<Vec2> live_points() const { return {}; }
    /// Whether it is bound to something that has not changed in the run that is ending.
    virtual bool has_never_changed() const { return false; }
    /// At the end of a scene, warns if it was set once from something that went on changing.
    virtual void warn_if_stale() const {}

    Slot<double> start;
    Slot<std::optional<double>> duration;
    Slot<double> fade;
    Slot<std::optional<double>> fade_in;
    Slot<std::optional<double>> fade_out;
    Slot<Anchor> corner;
    Slot<std::optional<Vec2>> position;
    Slot<double> height;
    Slot<std::optional<LocatedText>> font;
    Slot<std::optional<Color>> color;
    Slot<bool> plate;
    Slot<std::optional<Color>> plate_color;
    Slot<double> opacity{1};
    Slot<bool> markup;

    /// Whether an editor or one of its cues shows it. If so, it is only in the cast of scenes that list it.
    bool belongs_to_editor = false;

protected:
    OverlayMember(Anchor default_corner, double default_height, bool has_plate = false)
        : corner(default_corner), height(default_height), plate(has_plate) {}

    /// The opacity from 0 to 1 that its `start`, `duration` and fades give it now.
    double fade_factor() const;
    virtual std::optional<overlay::Content> content() const = 0;
    virtual std::optional<Chart> chart() const { return std::nullopt; }
    /// The script's text if it gave any, or else `otherwise`, which comes from data and never has markup.
    overlay::Words words_of(const Value& given, const std::string& otherwise = "") const;
};

/// The family's name, or an empty one for the default font. Throws if the font is not installed.
std::string checked_font(Director& director, const std::optional<LocatedText>& font);
/// Joins a name and a unit, as in "speed (m/s)".
std::string with_unit(const std::string& name, const std::string& unit);

}  // namespace oscar::classes
