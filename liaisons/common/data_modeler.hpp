#pragma once

// The base of PARTICLES and FIELD: a liaison that is also a modeler. It draws the steps of its data, coloured
// by a field, and can take that data from another through `of=`.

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
    /// The summary of the first step that is not empty.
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
    /// The first and last step to frame.
    std::pair<std::size_t, std::size_t> framed_steps() const;
    const Summary& played_summary() const;

    /// Gives the instance its colour map, and its recipe the operation that feeds it.
    void add_colors(Instance& instance, const LocatedText& field) const;
    /// Like `add_colors`, for categories in a given order. They get `colors` unless the script chose others.
    void add_colors_of_kinds(Instance& instance, const std::string& field,
                             const std::vector<std::string>& kinds, std::vector<Color> colors) const;
    static void add_wanted_field(Recipe& recipe, const std::string& name);

    /// Whether its first step must stand for a whole stream. That does not change during a scene.
    bool uses_first_step_only() const;
    void note_if_framed_by_first_step() const;
    /// Describes the current step, with `more_fields` added to its fields.
    formats::Inspection inspect_step(std::string kind, const std::vector<FieldInfo>& more_fields = {}) const;

private:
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
};

}  // namespace oscar::liaisons
