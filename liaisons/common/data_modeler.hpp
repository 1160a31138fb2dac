#pragma once

// The base of PARTICLES and FIELD: a liaison that is also a modeler. It draws the steps of its data, coloured
// by a field, and can take that data from another through `of=`. Fields that are not continuous are dealt
// with in data_modeler_kinds.cpp.

#include <map>

#include "formats/steps/data_source.hpp"
#include "liaisons/common/file_liaison.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::liaisons {

enum class ColorScale : std::uint8_t { linear, log, symmetric };
inline std::vector<std::string> names_of(ColorScale /*tag*/) {
    return {"linear", "log", "symmetric"};
}

class DataModeler : public FileLiaison, public classes::Modeler {
public:
    static constexpr const char* class_name = "DATA_MODELER";

    bool has_data() const override;
    std::span<const double> known_times() const override { return data().times(); }
    bool is_open() const override { return has_data() && data_name().stream != 0 && data().is_open(); }
    bool pull() const override { return data().pull(); }
    bool is_seen_among(const std::vector<classes::Actor*>& actors) const override;
    bool is_absent() const override { return is_hidden() || root().is_hidden(); }
    void prepare() override;
    std::optional<classes::ColorKey> color_key(bool actor_has_color) const override;
    void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const override;
    std::vector<std::string> drawn_kinds(bool actor_has_color) const override;
    std::optional<std::string> field_with_kinds(const std::vector<std::string>& names) const override;
    std::optional<std::string> name_of_kind(const std::string& field,
                                            const std::string& kind) const override {
        return style_of(field, kind).name;
    }

    void set_kind(const LocatedText& field, FieldKind kind);
    FieldKind kind_of(const LocatedText& field) const;
    void set_category_name(const LocatedText& field, const Value& value, const std::string& name);
    void set_category_color(const LocatedText& field, const Value& value, const Color& color);

    void set_source(const Ref<DataModeler>& other);
    /// The bounds of its points as they are drawn now.
    Bounds point_bounds() const;
    virtual std::vector<std::string> field_names() const;
    /// The value of the `color_range` slot: the range that was set, or else the whole run's.
    std::optional<Range> shown_range() const;
    void set_color_range(const std::optional<Range>& range) { color_range.set(range); }
    std::string time_unit() const override { return data().time_unit(); }

    Slot<Ref<DataModeler>> source;
    Slot<std::optional<LocatedText>> color_by;
    Slot<std::optional<classes::Palette>> color_map;
    Slot<std::optional<Range>> color_range;
    Slot<Ref<DataModeler>> color_with;
    Slot<ColorScale> color_scale;
    Slot<int> color_bands;
    Slot<std::optional<Color>> color_below;
    Slot<std::optional<Color>> color_above;
    Slot<Color> color_nan{ColorMap().missing};

protected:
    virtual const formats::Format& format() const = 0;
    DataName open(const DataName& data) override;
    const DataName& data_name() const override;
    std::pair<std::size_t, std::size_t> played_steps() const override;
    /// The `of=` chain, from the modeler that has the file to this one.
    std::vector<const DataModeler*> chain() const;
    const DataModeler& root() const { return source().get() != nullptr ? *chain().front() : *this; }
    /// The modeler that provides a slot's value: this one, unless it inherits the slot from its source.
    virtual const DataModeler& slot_provider(
        const std::function<bool(const DataModeler&)>& /*has_set*/) const {
        return *this;
    }
    template <class T>
    const T& inherited(Slot<T> DataModeler::* slot) const {
        return (slot_provider(
                    [&](const DataModeler& one) { return (one.*slot).is_set() || (one.*slot).is_bound(); }).*
                slot)();
    }
    /// Makes the recipe provide the field, and returns the name that the field has there.
    virtual std::string provide_field(Recipe& recipe, const LocatedText& name) const;
    /// The recipe of its points now, before they are coloured and turned into drawable geometry.
    virtual Recipe base_recipe() const;
    /// Describes a field in the first step or the whole run. Returns nothing if there is no such field.
    virtual std::optional<FieldInfo> find_field(const std::string& name, bool in_whole_run) const;

    geometry::GeometryStore& store() const;
    /// Indexes files of its own format on first use.
    formats::DataSource& steps_of(const DataName& files) const;
    formats::DataSource& data() const;
    /// The outline of the first step that is not empty. See `DataSource::outline`.
    const Summary& first_summary() const;
    /// Like `find_field`, but for an unknown name throws an error that lists the fields.
    virtual FieldInfo field_named(const LocatedText& name, bool in_whole_run = false) const;
    Error no_such_field(const LocatedText& name) const;
    /// A field's range in the whole run. Of a stream that is the first step's, with a notice that `slot` can
    /// pin it.
    Range range_of(const LocatedText& field, const char* slot) const;
    /// The modeler whose `color_by` applies to this one.
    const DataModeler& color_by_provider() const;
    /// The range of the values that its colours stand for.
    virtual Range range_of_colors(const LocatedText& field) const { return range_of(field, "color_range"); }
    /// The same in the steps that the scene shows, where that is less work.
    virtual Range range_in_scene(const LocatedText& field) const { return range_of_colors(field); }
    /// The steps that a legend tells of: all that are played, or else the one that is shown.
    std::pair<std::size_t, std::size_t> steps_for_legend(Recipe recipe) const;
    /// The first and last step to frame.
    std::pair<std::size_t, std::size_t> framed_steps() const;
    const Summary& played_summary() const;

    /// Gives the instance its colour map, and its recipe the operation that feeds it.
    void add_colors(Instance& instance, const LocatedText& field) const;
    /// Like `add_colors`, with a colour bar whatever the field's kind.
    void add_colors_of_numbers(Instance& instance, const LocatedText& field) const;
    /// Like `add_colors`, for categories in a given order. They get `colors` unless the script chose others.
    void add_colors_of_kinds(Instance& instance, const std::string& field,
                             const std::vector<std::string>& kinds, std::vector<Color> colors) const;
    static void add_wanted_field(Recipe& recipe, const std::string& name);
    std::optional<FieldKind> stated_kind(const std::string& field) const;
    bool has_category_colors(const std::string& field) const;
    /// Cuts a recipe that is drawn down to what tells its categories, with a `ColorKindsOp` among it.
    virtual Recipe recipe_of_kinds(Recipe drawn) const;
    /// Whether a few of the steps tell which categories of a field are drawn in all.
    virtual bool sample_tells_kinds(const std::string& /*field*/) const { return false; }

    /// Whether its first step must stand for a whole stream. That does not change during a scene.
    bool uses_first_step_only() const;
    void note_if_framed_by_first_step() const;
    /// Describes the current step, with `more_fields` added to its fields.
    formats::Inspection inspect_step(std::string kind, const std::vector<FieldInfo>& more_fields = {}) const;

private:
    struct CategoryStyle {
        std::optional<std::string> name;
        std::optional<Color> color;

        bool operator==(const CategoryStyle&) const = default;
    };

    /// Like `field_named`, but it takes no formula or component.
    FieldInfo own_field(const LocatedText& field) const;
    void add_stated_kinds(RunSource& run) const;
    void style_category(const LocatedText& field, const Value& value,
                        const std::function<void(CategoryStyle&)>& change);
    CategoryStyle style_of(const std::string& field, const std::string& category) const;
    /// Whether the script has set something that only a range of numbers has.
    bool asks_for_color_bar() const;
    /// The field's categories over the whole run. Empty if it is to be coloured as numbers.
    std::vector<std::string> categories_of(const LocatedText& field) const;

    /// The modelers joined to this one by `color_with`, however indirectly. The first is
    /// `color_by_provider()`.
    std::vector<const DataModeler*> color_group() const;
    /// The `color_range` that it sets or inherits. One that a source has set for another quantity is not
    /// inherited.
    std::optional<Range> inherited_range() const;
    /// Its own `color_range`, or else the first that is set in its `color_group`.
    std::optional<Range> explicit_range() const;
    /// The field's range over the whole run, widened to cover its `color_group`.
    Range shared_range(const LocatedText& field) const;
    /// The explicit range or else the shared range, adjusted for a symmetric or logarithmic scale.
    Range range_for_colors(const LocatedText& field) const;

    std::optional<std::uint64_t> first_step_only_run_;
    Slot<std::map<std::string, FieldKind>> kinds_;
    /// By the field and the category.
    Slot<std::map<std::pair<std::string, std::string>, CategoryStyle>> category_styles_;
    /// The run of a scene and the recipe that a legend last asked about, and a run in which that has changed.
    mutable std::optional<std::pair<std::uint64_t, Digest>> legend_recipe_;
    mutable std::optional<std::uint64_t> varies_in_run_;
};

}  // namespace oscar::liaisons
