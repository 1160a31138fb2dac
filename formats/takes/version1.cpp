// Version 1 stored the members of each struct one after the other, with no numbers and no lengths. Version 2
// numbers them from 1 in that order, and spells plain values the same way. So all that the migration needs
// is the layout of version 1, which is written down here and must never change.

#include "formats/takes/version1.hpp"

#include <vector>

#include "base/error.hpp"
#include "formats/takes/field_codec.hpp"

namespace oscar::formats {

namespace {

/// How version 1 spells a value.
struct OldLayout {
    enum class Kind : std::uint8_t {
        raw,       ///< `count` bytes.
        text,      ///< A length of 64 bits, and so many bytes.
        list,      ///< A count of 64 bits, and so many of its one part.
        array,     ///< `count` of its one part.
        optional,  ///< A byte and, unless that is 0, its one part.
        one_of,    ///< A byte, and the part with that index.
        members,   ///< All its parts. The last `count` of them may be missing at the end of a record.
        recipe,    ///< The name of a geometry's record, within a recipe that is otherwise empty.
    };

    Kind kind;
    std::size_t count = 0;
    std::vector<OldLayout> parts;
};

/// The layout of each record. The comments give the members' names in version 1.
struct OldLayouts {
    using Kind = OldLayout::Kind;
    using Parts = std::initializer_list<OldLayout>;

    static OldLayout raw(std::size_t bytes) { return {Kind::raw, bytes, {}}; }
    static OldLayout list(const OldLayout& item) { return {Kind::list, 0, {item}}; }
    static OldLayout array(std::size_t count, const OldLayout& item) { return {Kind::array, count, {item}}; }
    static OldLayout maybe(const OldLayout& item) { return {Kind::optional, 0, {item}}; }
    static OldLayout members(Parts parts, std::size_t may_lack = 0) {
        return {Kind::members, may_lack, parts};
    }

    OldLayout flag = raw(1), choice = raw(1), int16 = raw(2), int32 = raw(4), int64 = raw(8);
    OldLayout real32 = raw(4), real = raw(8), vec2 = raw(16), vec3 = raw(24), mat3 = raw(72), mat4 = raw(128);
    OldLayout size = raw(8), range = raw(16), hash = raw(16), color = raw(24), bounds = raw(48);
    OldLayout text{Kind::text, 0, {}}, texts = list(text), recipe{Kind::recipe, 0, {}};

    // path, hash
    OldLayout picture_name = members({text, hash});
    // stops, range, is_logarithmic, bands, below, above, missing
    OldLayout color_map = members({list(color), range, flag, int32, maybe(color), maybe(color), color});
    // steps (op, a, b, c), numbers, pictures, results, seed
    OldLayout program = members({list(members({choice, int16, int16, int16})), list(vec3), list(picture_name),
                                 array(13, int16), int64});
    // metal, roughness, gloss, glass, ior, emission, bump, program
    OldLayout finish = members({real, real, real, real, real, real, real, maybe(program)});
    // color, opacity, color_map, finish, haze (opacities, thickness)
    OldLayout material =
        members({color, real, maybe(color_map), maybe(finish), maybe(members({list(vec2), real}))});

    // text, has_markup
    OldLayout words = members({text, flag});
    // words, clock (value, decimals, widest, unit), target, offset
    OldLayout label = members({words, maybe(members({real, int32, real, text})), maybe(vec3), vec2});
    // title, map, kinds, notes, length
    OldLayout legend = members({words, color_map, texts, texts, real});
    // style, title, x_title, colors, x_range, y_range, size, times, shows_future, is_logarithmic
    OldLayout plot = members(
        {choice, words, words, list(color), maybe(range), maybe(range), vec2, list(real), flag, flag});
    OldLayout content{Kind::one_of,
                      0,
                      {label, legend, plot, members({real, real, text}),  // a scale bar: length, factor, unit
                       members({texts}),                                  // axes: names
                       members({text, real}),                             // a picture: path, aspect
                       members({words, words}),                           // a card: title, subtitle
                       members({list(texts), real})}};                    // credits: rows, progress
    // identity, content, corner, position, height, font, color, plate_color, has_plate, opacity
    OldLayout overlay =
        members({int64, content, choice, maybe(vec2), real, text, maybe(color), maybe(color), flag, real});

    // renderer, size, quality, shadows, exposure, outline, outline_color, samples, noise, bounces, denoise,
    // program
    OldLayout settings =
        members({text, size, choice, flag, real, real, color, int32, real, int32, flag, text});
    // identity, position, focal_point, up, view_angle, clipping, is_orthographic, shutter, aperture, focus
    OldLayout camera = members({int64, vec3, vec3, vec3, real, maybe(range), flag, real, real, maybe(real)});
    // identity, towards, color, intensity, kind, position, reach, size, cone
    OldLayout light = members({int64, vec3, color, real, choice, vec3, real, vec2, vec2});
    // panorama, color, intensity, turn, is_backdrop
    OldLayout environment = members({maybe(picture_name), color, real, real, flag});
    // start, half_distance, color
    OldLayout fog = members({real, real, maybe(color)});
    // identity, transform, geometry, material, is_ground, shows_only_shadows, name, way
    OldLayout instance = members({int64, mat4, recipe, material, flag, flag, text, list(mat4)});
    // time, settings, camera, other_cameras, up, background, background_picture, studio_lights, ambient,
    // lights, environment, fog, instances, overlays, and the length of a list that was always empty
    OldLayout shot = members({real, settings, camera, list(camera), vec3, list(color), maybe(picture_name),
                              flag, maybe(real), list(light), maybe(environment), maybe(fog), list(instance),
                              list(overlay), int64});
    // shot, bounds, and the motion, which a key shot lacks
    OldLayout stored_shot = members({shot, list(bounds), text}, 1);
    // time, bounds
    OldLayout shot_label = members({real, bounds});

    // plot, series (name, samples (time, place)), x_is_time, categories
    OldLayout chart = members({int64, list(members({text, list(members({real, vec2}))})), flag, texts});
    // charts, framed, fps
    OldLayout ending = members({list(chart), bounds, real});

    // corner, edges, wraps
    OldLayout cell = members({vec3, mat3, array(3, flag)});
    // name, on_cells, range, components, kinds
    OldLayout field = members({text, flag, range, list(range), texts});
    OldLayout data = maybe(hash);
    // origin, is_cut_from_solids, radius, stick_radius, tracking, cell, field, grid, is_lattice,
    // texture_size, twelve arrays, and is_see_through, which is there only if it is set
    OldLayout geometry = members({vec3,         flag,
                                  real32,       real32,
                                  choice,       maybe(cell),
                                  maybe(field), maybe(array(3, int32)),
                                  flag,         array(2, int32),
                                  data,         data,
                                  data,         data,
                                  data,         data,
                                  data,         data,
                                  data,         data,
                                  data,         data,
                                  flag},
                                 1);
};

/// Copies one record from version 1's spelling to version 2's.
class Migration {
public:
    explicit Migration(std::string_view bytes) : rest_(bytes) {}

    std::string record(const OldLayout& layout) && {
        value(layout);
        // Version 2 has the names of a shot's geometry beside it, in field 4, and no recipes.
        if (!geometry_names_.empty()) out_(4, geometry_names_);
        return std::move(out_).written();
    }

private:
    /// Lets the codec wrap a value in its number and its length.
    struct Next {
        Migration& migration;
        const OldLayout& layout;

        void copy() const { migration.value(layout); }
        friend void schema(FieldCodec& /*codec*/, Next& next) { next.copy(); }
    };

    void value(const OldLayout& layout) {
        switch (layout.kind) {
            using enum OldLayout::Kind;
            case raw: return out_.append(take_stored_bytes(rest_, layout.count));
            case text: return out_.append(take_text());
            case list: return items(layout.parts[0], take_count(8));
            case array: return items(layout.parts[0], layout.count);
            case optional: return items(layout.parts[0], take_count(1) != 0 ? 1 : 0);
            case one_of: return part(layout, take_count(1));
            case recipe: return take_recipe();
            case members:
                for (std::size_t i = 0; i < layout.parts.size(); ++i) {
                    if (i + layout.count < layout.parts.size() || !rest_.empty()) part(layout, i);
                }
        }
    }

    void items(const OldLayout& layout, std::uint64_t count) {
        for (Next next{*this, layout}; count > 0; --count) out_.item(next);
    }

    void part(const OldLayout& whole, std::size_t index) {
        if (index >= whole.parts.size()) throw newer_format_error();
        Next next{*this, whole.parts[index]};
        out_(static_cast<std::uint32_t>(index + 1), next);
    }

    /// Its source was the name "take", no numbers and one word. Its other members were empty lists and zeros,
    /// but for one flag.
    void take_recipe() {
        constexpr std::size_t other_members = 109;
        if (take_text() != "take" || take_count(8) != 0 || take_count(8) != 1)
            throw Error("this take is damaged: a shot names what it does not hold");
        geometry_names_.emplace_back(take_text());
        take_stored_bytes(rest_, other_members);
    }

    std::uint64_t take_count(std::size_t bytes) {
        std::uint64_t count = 0;
        take_stored_bytes(rest_, bytes).copy(reinterpret_cast<char*>(&count), bytes);
        return count;
    }

    std::string_view take_text() {
        const std::uint64_t length = take_count(8);
        return take_stored_bytes(rest_, length);
    }

    std::string_view rest_;
    FieldCodec out_;
    std::vector<std::string> geometry_names_;
};

}  // namespace

std::string migrate_version1(TakeContent content, std::string_view bytes) {
    static const OldLayouts layouts;
    // In the order of TakeContent.
    static const std::array records{&layouts.stored_shot, &layouts.shot_label, &layouts.geometry,
                                    &layouts.ending};
    return Migration(bytes).record(*records.at(static_cast<std::size_t>(content)));
}

}  // namespace oscar::formats
