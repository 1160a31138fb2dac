#include "director/slots/slot.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "director/slots/binding_engine.hpp"

namespace oscar {

namespace {

thread_local std::pair<const Tracked*, int> component_write;

bool is_being_stored(const Watch* watch) {
    return BindingEngine::storing != nullptr && BindingEngine::storing->target == watch;
}

/// Ends the bindings that match, and gives their rules.
std::vector<Rule> end_bindings(Watch& watch, const std::function<bool(const Rule&)>& matches) {
    std::vector<Rule> rules;
    for (std::size_t i = watch.bindings.size(); i-- > 0;) {
        Binding& binding = *watch.bindings[i];
        if (!matches(binding.rule)) continue;
        rules.insert(rules.begin(), binding.rule);
        BindingEngine::end(binding);
    }
    return rules;
}

}  // namespace

Tracked::Tracked() = default;
Tracked::~Tracked() = default;

Tracked::Tracked(const Tracked& original) {
    original.observe();
    cause_ = original.cause_;
    is_set_ = original.is_set_;
}

void Tracked::observe_slowly() const {
    if (!watch_) watch_ = std::make_unique<Watch>();
    if (is_being_stored(watch_.get())) return;
    BindingEngine::refresh(*watch_);
    if (reading_into != nullptr && (reading_into->empty() || reading_into->back() != watch_.get()))
        reading_into->push_back(watch_.get());
}

void Tracked::forbid_in_binding(const char* deed) {
    if (!binding_is_running() || BindingEngine::storing != nullptr) return;
    throw Error(std::string("a binding may not ") + deed)
        .hint("the expression after `~` is worked out whenever the slot is read; use an action for effects");
}

void Tracked::before_write() const {
    forbid_in_binding("set a slot");
    // Older changes land first, so that they do not overwrite this one later.
    if (watch_ && !is_being_stored(watch_.get())) BindingEngine::refresh(*watch_);
}

void Tracked::after_change() const {
    watch_->changed_at = ++BindingEngine::clock;
    if (is_being_stored(watch_.get()) || (watch_->dependants.empty() && watch_->bindings.empty())) return;
    const auto [slot, component] = component_write;
    BindingEngine::propagate(*watch_, slot == this ? component : whole_slot, true);
}

void Tracked::bind(Rule rule) {
    forbid_in_binding("bind a slot");
    note_change();
    if (!watch_) watch_ = std::make_unique<Watch>();
    if (!rule.corrects) make_room(rule.component, rule.owner);
    add_binding(std::move(rule));
}

void Tracked::add_binding(Rule rule) {
    const int component = rule.component;
    Binding& binding = *watch_->bindings.emplace_back(std::make_unique<Binding>());
    const std::uint64_t serial = ++BindingEngine::clock;
    binding.rule = std::move(rule);
    binding.target = watch_.get();
    binding.serial = serial;
    try {
        BindingEngine::refresh(binding);
    } catch (const Error& error) {
        if (error.kind != Error::Kind::unknown_name) {
            const auto own =
                std::ranges::find(watch_->bindings, serial, [](const auto& one) { return one->serial; });
            if (own != watch_->bindings.end()) BindingEngine::end(**own);
            throw;
        }
        BindingEngine::mark_dependants(*watch_, component);
        is_set_ = true;
        return;
    }
    BindingEngine::propagate(*watch_, component, false);
}

void Tracked::make_room(int component, const Value& owner) {
    const auto is_in_the_way = [&](const Rule& rule) { return !rule.corrects && rule.covers(component); };
    std::vector<Rule> rules;
    for (Rule& rule : end_bindings(*watch_, is_in_the_way)) {
        if (component == whole_slot || !rule.split) {
            rules.push_back(std::move(rule));
            continue;
        }
        for (Rule& part : rule.split()) {
            part.owner = rule.owner;
            rules.push_back(std::move(part));
        }
    }
    if (owner.is_nil()) std::erase_if(watch_->displaced, is_in_the_way);
    for (Rule& rule : rules) {
        if (!is_in_the_way(rule)) {
            add_binding(std::move(rule));
        } else if (!owner.is_nil() && rule.owner != owner) {
            watch_->displaced.push_back(std::move(rule));
        }
    }
}

void Tracked::unbind(int component) {
    forbid_in_binding("unbind a slot");
    if (!watch_) return;
    BindingEngine::refresh(*watch_);
    end_bindings(*watch_, [&](const Rule& rule) { return rule.corrects && rule.covers(component); });
    make_room(component, {});
}

void Tracked::release(const Value& owner) {
    forbid_in_binding("unbind a slot");
    if (!watch_) return;
    note_change();
    try {
        BindingEngine::refresh(*watch_);
    } catch (const Error& error) {
        // A rule that no longer works is one good reason to end it.
        if (error.kind >= Error::Kind::interrupted) throw;
    }
    const auto is_its = [&](const Rule& rule) { return rule.owner == owner; };
    std::erase_if(watch_->displaced, is_its);
    end_bindings(*watch_, is_its);
    std::vector<Rule>& waiting = watch_->displaced;
    for (std::size_t i = waiting.size(); i-- > 0;) {
        if (i >= waiting.size() || is_bound(waiting[i].component)) continue;
        Rule rule = std::move(waiting[i]);
        waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(i));
        add_binding(std::move(rule));
    }
}

void Tracked::drop_rules() {
    if (!watch_) return;
    watch_->displaced.clear();
    end_bindings(*watch_, [](const Rule&) { return true; });
}

bool Tracked::is_bound(int component) const {
    return watch_ && std::ranges::any_of(watch_->bindings, [&](const auto& binding) {
               return !binding->rule.corrects && binding->rule.covers(component);
           });
}

void Tracked::trace(Tracer& tracer) const {
    if (!watch_) return;
    const auto keep = [&](const Rule& rule) {
        tracer.mark(rule.keep_alive);
        tracer.mark(rule.owner);
    };
    for (const auto& binding : watch_->bindings) keep(binding->rule);
    for (const Rule& rule : watch_->displaced) keep(rule);
}

Tracked::ComponentWrite::ComponentWrite(const Tracked* slot, int component) {
    component_write = {slot, component};
}

Tracked::ComponentWrite::~ComponentWrite() {
    component_write = {};
}

}  // namespace oscar
