#pragma once

#include "classes/data/liaison.hpp"
#include "stage/data/data_source.hpp"

namespace oscar {

/// A liaison that is a modeler too: it draws the steps of a data file, coloured by a field.
class DataModeler : public Liaison, public Modeler {
public:
    static constexpr const char* class_name = "DATA_MODELER";

    std::span<const double> times() const override { return data().times(); }
    bool has_data() const override { return !file().path.empty(); }
    bool is_seen_among(const std::vector<Actor*>& actors) const override;
    void dress(Instance& instance, bool actor_has_color) const override;
    Bounds extent() const override { return point_bounds().grown(margin()); }

    void open(const FileName& name);
    /// Of its points as they are drawn now.
    Bounds point_bounds() const;
    std::vector<std::string> field_names() const;
    /// The one that was set, or else that of the whole run.
    std::optional<Range> shown_range() const;
    void set_color_range(const std::optional<Range>& range) { color_range.set(range); }

    Slot<FileName> file;
    Slot<std::optional<Word>> color_by;
    Slot<std::optional<Palette>> color_map;
    Slot<std::optional<Range>> color_range;
    Slot<bool> interpolate{true};

protected:
    virtual const Format& format() const = 0;
    /// Those that move its points.
    virtual std::vector<Operation> deformations() const { return {}; }
    /// The last operation, which makes the points something to draw.
    virtual Operation finish() const = 0;
    /// How far what is drawn reaches beyond the points.
    virtual double margin() const { return 0; }
    /// The field that colours it if the script chooses no colour. Empty for none.
    virtual std::string usual_color_field() const { return ""; }

    DataSource& data() const;
    /// Of the first step that is not empty.
    const Summary& first_summary() const;
    /// An error at the word, listing the fields, if there is no such field.
    const FieldInfo& field_named(const Word& name) const;
    const Summary& played_summary() const;

    /// Of its state now.
    Recipe recipe(std::vector<Operation> operations) const;

private:
    /// Gives the instance its colour map, and gives the operation that feeds it.
    Operation add_colors(Instance& instance, const Word& field) const;
};

}  // namespace oscar
