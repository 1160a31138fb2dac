#pragma once

// LABEL, text over the picture. It also watches for text that was set once but should have been bound.

#include "classes/common/tick_observer.hpp"
#include "classes/scene/overlay_member.hpp"

namespace oscar::classes {

class Label : public OverlayMember, public TickObserver {
public:
    static constexpr const char* class_name = "LABEL";

    Label() : OverlayMember(Anchor::top_left, 0.045) {}

    void saw_formula(Block& formula) override;
    void warn_if_stale() const override;
    bool has_never_changed() const override { return text.is_bound() && first_text_ && !has_changed_; }
    void trace(Tracer& tracer) const override;

    Slot<Value> text;
    Slot<Value> clock;
    Slot<std::optional<LocatedText>> unit;
    Slot<std::optional<int>> decimals;

protected:
    Label(double default_height, bool has_plate)
        : OverlayMember(Anchor::top_left, default_height, has_plate) {}
    overlay::Label label() const;

private:
    std::optional<overlay::Content> content() const override { return label(); }
    /// Notes whether the text would have changed, had it been bound.
    void observe_tick(double time) override;
    void on_new_scene() override {
        first_text_.reset();
        has_changed_ = false;
    }

    Slot<Value> text_if_bound_;  ///< Bound to the expression that `text` was set from, before any scene.
    SourceSpan formula_span_;
    std::string text_when_set_;
    std::optional<std::string> at_first_tick_;
    bool is_stale_ = false;
    // Whether bound text ever changes, which is tracked only in an editor.
    std::optional<std::string> first_text_;
    bool has_changed_ = false;
};

}  // namespace oscar::classes
