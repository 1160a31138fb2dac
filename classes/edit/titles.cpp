#include "base/text.hpp"
#include "classes/edit/segment.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/operators.hpp"

namespace oscar::classes {
namespace {

class Title : public Segment {
public:
    static constexpr const char* class_name = "TITLE";

    Title() = default;

    Transparency transparency() const override {
        return background().stops.empty() ? Transparency::always : Transparency::never;
    }

    Slot<Value> text;
    Slot<Value> subtitle;
    Slot<double> height{0.085};
    Slot<std::optional<LocatedText>> font;
    Slot<std::optional<Color>> color;
    Slot<Gradient> background{Gradient{{Color::from_hex(0x232A36), Color::from_hex(0x12151C)}}};
    Slot<bool> markup;

protected:
    explicit Title(double default_height) : height(default_height) {}

    virtual overlay::Content content(std::int64_t /*frame*/) const {
        const auto words = [&](const Value& given) {
            return overlay::Words{given.is_nil() ? "" : to_text(plain_value(given)), markup()};
        };
        return overlay::Card{words(text()), words(subtitle())};
    }

private:
    double natural_length() const override { return 3; }

    std::vector<Pane> own_panes(std::int64_t frame, const Area& outer_area, bool /*is_over*/) const override {
        return {{.area = outer_area,
                 .background = background().stops,
                 .backdrop_colors = background().stops,
                 .overlays = {{.content = content(frame),
                               .corner = Anchor::center,
                               .height = height(),
                               .font = checked_font(director(), font()),
                               .color = color()}}}};
    }
};

class Credits final : public Title {
public:
    static constexpr const char* class_name = "CREDITS";

    Credits() : Title(0.04) {}

private:
    std::vector<std::vector<std::string>> rows() const {
        std::vector<std::vector<std::string>> all;
        for (const Value& item :
             text().is_nil() ? std::vector<Value>() : from_value<std::vector<Value>>(text(), "`text=`")) {
            if (const auto* pair = item.as<List>()) {
                if (pair->items.size() != 2)
                    throw wrong_type("a row of credits", "text, or a role and a name", item).at(made_at());
                std::vector<std::string> names;
                for (const Value& name : from_value<std::vector<Value>>(pair->items[1], "a row of credits"))
                    names.push_back(to_text(name));
                all.push_back({to_text(pair->items[0]), joined(names, "\n")});
                continue;
            }
            const std::string lines = to_text(item) + '\n';
            for (std::string_view rest = lines; !rest.empty();) all.push_back({std::string(take_line(rest))});
        }
        if (!subtitle().is_nil()) all.push_back({to_text(plain_value(subtitle()))});
        return all;
    }

    /// A row takes five seconds to cross the picture.
    double natural_length() const override {
        return std::round(5 * (1 + 1.6 * height() * static_cast<double>(rows().size())));
    }

    overlay::Content content(std::int64_t frame) const override {
        return overlay::Roll{rows(),
                             ease((static_cast<double>(frame) + 0.5) / static_cast<double>(frames()))};
    }
};

}  // namespace

void declare_titles(Director& director) {
    ClassBuilder<Title>(director, "SEGMENT", "A card with words on it, by default for 3 s.")
        .slot("text", &Title::text, "What it says.")
        .slot("subtitle", &Title::subtitle, "Smaller words under that.")
        .slot("height", &Title::height, "The size of its type, as a share of the height of its `area`.",
              {.limits = Limits{0.005, 1}})
        .slot("font", &Title::font, "An installed family. With nil, Inter.")
        .slot("color", &Title::color, "With nil, dark or light to suit the background.",
              {.blend = Blend::color})
        .slot("background", &Title::background, "Several colours make a gradient from top to bottom.",
              {.blend = Blend::color})
        .slot("markup", &Title::markup, "Whether `_` and `^` make sub- and superscripts.");
    const ClassBuilder<Credits> credits(director, "TITLE",
                                        "Rolling credits. Its `text` is a list of lines and of (role, names) "
                                        "pairs, and a `subtitle` comes last.");
    IdleRules<Credits>(director).never({"markup"}, "its lines are shown as they are",
                                       "write them with signs such as ₂ and ²");
}

}  // namespace oscar::classes
