#include "formats/takes/take_schema.hpp"

#include <gtest/gtest.h>

#include "base/archive.hpp"

namespace oscar::test {
namespace {

/// Gives every member that a type's `fields` lists a value of its own, unlike its default.
class MemberFiller {
public:
    void operator()(auto&... members) { (fill(members), ...); }

private:
    template <class T>
    void fill(T& member) {
        if constexpr (std::is_enum_v<T>) {
            member = static_cast<T>(member == T{} ? 1 : 0);
        } else if constexpr (std::is_arithmetic_v<T>) {
            member = static_cast<T>(++count_);
        } else if constexpr (FixedArray<T>) {
            for (int i = 0; i < T::length(); ++i) fill(member[i]);
        } else {
            member.fields(*this);
        }
    }
    static void fill(bool& flag) { flag = !flag; }
    void fill(std::string& text) { text = std::to_string(++count_); }
    template <class T>
    void fill(std::optional<T>& member) {
        fill(member.emplace(T{}));
    }
    template <class T>
    void fill(std::vector<T>& items) {
        fill(items.emplace_back());
    }
    template <class T, std::size_t Size>
    void fill(std::array<T, Size>& items) {
        for (T& item : items) fill(item);
    }
    template <class... Kinds>
    void fill(std::variant<Kinds...>& member) {
        std::visit([&](auto& held) { this->fill(held); }, member);
    }

    void fill(std::vector<Overlay>& overlays) {
        [&]<class... Kinds>(const std::variant<Kinds...>& /*tag*/) {
            (overlays.push_back({.content = Kinds()}), ...);
        }(overlay::Content());
        for (Overlay& mark : overlays) fill(mark);
    }
    void fill(SurfaceProgram& program) {
        program.fields(*this);
        // Only a program that can be run is read.
        program.formula.steps = SurfaceProgram::inputs_only().steps;
        program.formula.add(
            {Formula::Op::lerp, SurfaceProgram::uv, SurfaceProgram::color, SurfaceProgram::value});
        program.results = SurfaceProgram().results;
        program.results[SurfaceProgram::color] = SurfaceProgram::input_count;
    }

    // A take leaves these out on purpose.
    void fill(RenderSettings& settings) { fill(settings.size); }
    static void fill(Recipe& /*recipe*/) {}
    static void fill(std::vector<ShutterSample>& /*samples*/) {}

    int count_ = 1000;
};

TEST(TakeSchema, HasAFieldForEveryMemberOfAShot) {
    formats::StoredShot stored;
    MemberFiller()(stored.shot);
    EXPECT_TRUE(to_bytes(formats::decode_fields<formats::StoredShot>(formats::encode_fields(stored)).shot) ==
                to_bytes(stored.shot))
        << "Give the new member a number in formats/takes/take_schema.cpp.";
}

TEST(TakeSchema, HasAFieldForEveryMemberOfChartsFieldsAndCells) {
    formats::TakeEnding ending;
    formats::StoredGeometry geometry;
    MemberFiller()(ending.charts, geometry.field, geometry.cell);
    const auto read = formats::decode_fields<formats::StoredGeometry>(formats::encode_fields(geometry));
    EXPECT_EQ(to_bytes(formats::decode_fields<formats::TakeEnding>(formats::encode_fields(ending)).charts),
              to_bytes(ending.charts));
    EXPECT_EQ(to_bytes(read.field, read.cell), to_bytes(geometry.field, geometry.cell));
}

TEST(TakeSchema, HasANumberForEveryCornerAndStyle) {
    formats::StoredShot stored;
    for (std::size_t i = 0; i < names_of(Anchor()).size(); ++i)
        stored.shot.overlays.push_back({.corner = static_cast<Anchor>(i)});
    for (std::size_t i = 0; i < names_of(overlay::Plot::Style()).size(); ++i)
        stored.shot.overlays.push_back({.content = overlay::Plot{static_cast<overlay::Plot::Style>(i)}});
    EXPECT_EQ(to_bytes(formats::decode_fields<formats::StoredShot>(formats::encode_fields(stored)).shot),
              to_bytes(stored.shot));
}

/// A field as docs/takes.md spells it, with a number and a length below 128.
std::string spelt_field(char number, const std::string& value) {
    return std::string{number, static_cast<char>(value.size())} + value;
}

std::string spelt_item(const std::string& value) {
    return static_cast<char>(value.size()) + value;
}

/// A stored shot with one item in its list with that number.
std::string shot_with_item(char list, const std::string& fields) {
    return spelt_field(1, spelt_field(list, spelt_item(fields)));
}

TEST(TakeSchema, SkipsUnknownFieldsAndGivesDefaultsToMissingOnes) {
    const std::string instance = spelt_field(3, "retired") + spelt_field(7, "crate") + spelt_field(99, "new");
    const auto read = formats::decode_fields<formats::StoredShot>(
        shot_with_item(13, instance) + spelt_field(3, "moves") + spelt_field(50, "new"));
    EXPECT_EQ(to_bytes(read.shot), to_bytes(Shot{.instances = {{.name = "crate"}}}));
    EXPECT_EQ(read.motion, "moves");
}

TEST(TakeSchema, RefusesKindsThatItDoesNotKnow) {
    EXPECT_EQ(formats::decode_fields<formats::StoredShot>(shot_with_item(10, spelt_field(5, "\2")))
                  .shot.lights.at(0)
                  .kind,
              LightKind::spot);
    EXPECT_THROW(formats::decode_fields<formats::StoredShot>(shot_with_item(10, spelt_field(5, "\77"))),
                 Error);
    EXPECT_NO_THROW(
        formats::decode_fields<formats::StoredShot>(shot_with_item(14, spelt_field(2, spelt_field(5, "")))));
    EXPECT_THROW(
        formats::decode_fields<formats::StoredShot>(shot_with_item(14, spelt_field(2, spelt_field(77, "")))),
        Error);
}

TEST(TakeSchema, RefusesValuesThatAreCutShort) {
    const std::string whole = spelt_field(1, to_bytes(0.5));
    EXPECT_EQ(formats::decode_fields<formats::ShotLabel>(whole).time, 0.5);
    for (std::size_t length = 1; length < whole.size(); ++length)
        EXPECT_THROW(formats::decode_fields<formats::ShotLabel>(whole.substr(0, length)), Error) << length;
    EXPECT_THROW(formats::decode_fields<formats::ShotLabel>(spelt_field(1, "half")), Error);
}

TEST(TakeSchema, RefusesASurfaceThatUsesAValueBeforeItIsMade) {
    const auto program_adding = [](std::uint16_t value) {
        const std::string step = spelt_field(1, "\5") + spelt_field(2, to_bytes(value));
        return spelt_field(1, spelt_item(step)) + spelt_field(4, spelt_item(to_bytes(std::uint16_t{0})));
    };
    // Its writer knew one input, so value 1 is the step itself.
    EXPECT_EQ(formats::decode_fields<SurfaceProgram>(program_adding(0)).formula.steps.back().a,
              SurfaceProgram::position);
    EXPECT_THROW(formats::decode_fields<SurfaceProgram>(program_adding(1)), Error);
}

}  // namespace
}  // namespace oscar::test
