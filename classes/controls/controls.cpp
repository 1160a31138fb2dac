#include "classes/controls/controls.hpp"

#include "director/native/class_builder.hpp"

namespace oscar::classes {

namespace {

void add_control(Controls& panel, const std::string& label, const LocatedText& path) {
    if (path.text.empty()) throw Error("a control needs a name or a path, such as \"ball.color\"");
    panel.rows.push_back({label, path});
}

void add_slider(Controls& panel, const std::string& label, const LocatedText& path, double low, double high) {
    if (!(low < high && high - low < infinity)) throw Error("a slider's low end must be below its high end");
    add_control(panel, label, path);
    panel.rows.back().range = {low, high};
}

void add_button(Controls& panel, const std::string& label, const Action& action) {
    panel.rows.push_back({.label = label, .action = action});
}

void add_heading(Controls& panel, const std::string& label) {
    panel.rows.push_back({label});
}

}  // namespace

void Controls::trace(Tracer& tracer) const {
    Object::trace(tracer);
    for (const Row& row : rows) row.action.trace(tracer);
}

void declare_controls(Director& director) {
    ClassBuilder<Controls>(director, "OBJECT", "A panel of controls in the studio, from top to bottom.")
        .kept()
        .slot("title", &Controls::title, "What stands above it.")
        .method("control: (label, path)", &add_control,
                "Adds whatever suits a slot such as \"ball.color\", a variable or a top-level `let`.")
        .recorded()
        .method("slider: (label, path, low, high)", &add_slider, "Adds a slider for a number.")
        .recorded()
        .method("button: (label, action)", &add_button,
                "Adds a button. The slots that its action changes are written to the script.")
        .recorded()
        .method("heading: text", &add_heading, "Adds a heading.")
        .recorded();
}

}  // namespace oscar::classes
