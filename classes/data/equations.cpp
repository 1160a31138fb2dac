#include <fmt/core.h>

#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "classes/common/block_syntax.hpp"
#include "classes/data/liaison.hpp"
#include "director/interpreter.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/slots/input_watch.hpp"
#include "geometry/equations/ode_solution.hpp"

namespace oscar::classes {
namespace {

/// Appends the numbers of a number or of nested lists. False if it holds anything else.
bool flatten_state(const Value& given, std::vector<double>& numbers) {
    const Value value = plain_value(given);
    if (value.is_number()) numbers.push_back(value.number());
    const auto* list = value.as<List>();
    if (list == nullptr) return value.is_number();
    return !list->items.empty() &&
           std::ranges::all_of(list->items, [&](const Value& item) { return flatten_state(item, numbers); });
}

/// How numbers are nested in lists. One with no parts is a number.
struct StateShape {
    std::vector<StateShape> parts;

    static StateShape of(const Value& given) {
        StateShape shape;
        if (const auto* list = plain_value(given).as<List>())
            std::ranges::transform(list->items, std::back_inserter(shape.parts), of);
        return shape;
    }

    /// Takes its numbers from the front of `numbers`.
    Value build(Heap& heap, std::span<const double>& numbers) const {
        if (parts.empty()) return std::exchange(numbers, numbers.subspan(1))[0];
        std::vector<Value> items;
        items.reserve(parts.size());
        for (const StateShape& part : parts) items.push_back(part.build(heap, numbers));
        return heap.list(std::move(items));
    }

    /// Writes a value's numbers to the front of `numbers`. False if it has another shape.
    bool read(const Value& given, std::span<double>& numbers) const {
        const Value value = given.is_number() ? given : plain_value(given);
        if (parts.empty() && value.is_number())
            std::exchange(numbers, numbers.subspan(1))[0] = value.number();
        if (parts.empty()) return value.is_number();
        const auto* list = value.as<List>();
        if (list == nullptr || list->items.size() != parts.size()) return false;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (!parts[i].read(list->items[i], numbers)) return false;
        }
        return true;
    }

    bool operator==(const StateShape&) const = default;
};

/// The parameters of the block of rates.
struct StateNames {
    std::vector<std::string> names;
    bool takes_time = false;

    static StateNames of(Code& code) {
        const parser::Node& tree = syntax_of(code);
        StateNames found;
        for (const parser::Node& name : tree[0].children) found.names.push_back(name.text);
        found.takes_time =
            !found.names.empty() && (found.names.back() == "t" || found.names.back() == "time");
        if (found.takes_time) found.names.pop_back();
        return found;
    }
};

class Equations final : public Liaison {
public:
    static constexpr const char* class_name = "EQUATIONS";

    /// The solution has no steps of its own. These are the rows that a plot gets.
    std::span<const double> known_times() const override {
        constexpr int intervals = 2500;
        constexpr double usual_span = 10;
        const double end = to().value_or(from() + usual_span);
        if (!(end > from()))
            throw Error("the `to` of " + description() + " must lie after its `from`").at(made_at());
        if (rows_.empty() || rows_.front() != from() || rows_.back() != end) {
            rows_.resize(intervals + 1);
            for (int i = 0; i <= intervals; ++i)
                rows_[i] = std::lerp(from(), end, static_cast<double>(i) / intervals);
        }
        return rows_;
    }
    bool is_open() const override { return false; }
    bool pull() const override { return false; }
    bool has_data() const override { return !rates().is_nil(); }
    std::string time_unit() const override { return ""; }
    bool is_seen_among(const std::vector<Actor*>& /*actors*/) const override { return is_followed_; }
    bool keeps_film_time() const override { return true; }
    bool is_endless() const override { return !to(); }

    void on_made() override {
        Liaison::on_made();
        solved_.reset();
    }
    void trace(Tracer& tracer) const override {
        Liaison::trace(tracer);
        if (solved_) tracer.mark(solved_->rates);
    }

    void set_initial(const Value& given) {
        std::vector<double> numbers;
        if (!flatten_state(given, numbers) ||
            !std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }))
            throw wrong_type("`initial=`", "numbers and vectors", given);
        initial.set(given);
    }
    void set_rates(const Value& given) {
        const auto* block = resolved(given).as<Block>();
        if (block == nullptr || block->code == nullptr || block->code->parameters == 0 ||
            StateNames::of(*block->code).names.empty())
            throw wrong_type("`rates=`", "a block that names the state, as in `|x, v| (v, -x)`", given);
        rates.set(resolved(given));
    }
    void set_from(double when) {
        const bool stays_at_start = time() == from() && !time.is_bound();
        from.set(when);
        if (stays_at_start) time.set(when);
    }

    std::vector<std::string> names() const {
        return has_data() ? StateNames::of(*rates().as<Block>()->code).names : std::vector<std::string>();
    }
    Value state() const {
        is_followed_ = is_followed_ || SlotBase::are_reads_noted();
        return is_hidden() ? Value() : state_at(shown_time());
    }
    Value state_at(double when) const {
        const std::vector<double> numbers = numbers_at(when);
        std::span<const double> rest = numbers;
        return solved_->shape.build(director().heap, rest);
    }
    Value value(const std::string& name) const { return part_of(state(), name); }
    Value value_at(const std::string& name, double when) const { return part_of(state_at(when), name); }
    Value values(const std::string& name) const {
        if (!to()) throw Error(description() + " has no end, so it has no rows").hint("give it a `to=`");
        const std::vector<double> when(known_times().begin(), known_times().end());
        numbers_at(when.back());  // after which no more script code runs, and nothing is collected
        std::vector<Value> all;
        all.reserve(when.size());
        for (const double one : when) all.push_back(value_at(name, one));
        return director().heap.list(std::move(all));
    }

    Slot<Value> initial;
    Slot<Value> rates;
    Slot<double> from;
    Slot<std::optional<double>> to;
    Slot<double> tolerance{1e-9};
    Slot<std::optional<double>> absolute_tolerance;
    Slot<std::optional<double>> max_step;

private:
    /// A solution, and all that it rests on.
    struct Solved {
        Solved(geometry::OdeProblem problem, const Value& block, StateShape of_state)
            : solution(std::move(problem)),
              rates(block),
              shape(std::move(of_state)),
              parameters(StateNames::of(*block.as<Block>()->code)) {}

        geometry::OdeSolution solution;
        Value rates;
        StateShape shape;
        StateNames parameters;
        InputWatch inputs;
    };

    geometry::OdeProblem problem() const {
        geometry::OdeProblem made{.start = from(), .relative_tolerance = tolerance(), .max_step = infinity};
        if (!flatten_state(initial(), made.initial) || !has_data())
            throw Error(description() + " needs `initial=` and `rates=`")
                .at(made_at())
                .hint("as in `initial= (1, 0) rates= |x, v| (v, -x)`");
        double largest = 0;
        for (const double number : made.initial) largest = std::max(largest, std::abs(number));
        made.absolute_tolerance = absolute_tolerance().value_or(
            1e-3 * tolerance() * (largest > 0 ? std::clamp(largest, 1e-100, 1.0) : 1));
        if (const std::optional<double> chosen = max_step()) {
            made.max_step = *chosen;
        } else if (StateNames::of(*rates().as<Block>()->code).takes_time) {
            // While all is at rest, long steps would pass over a short push.
            constexpr double share = 1e-3;
            made.max_step = share * (known_times().back() - known_times().front());
            made.max_step_growth = to() ? 0 : share;
        }
        return made;
    }

    /// Starts anew if anything that the solution rests on has changed.
    void check_solution() const {
        geometry::OdeProblem wanted = problem();
        StateShape shape = StateShape::of(initial());
        if (solved_ && solved_->solution.problem() == wanted && solved_->rates == rates() &&
            solved_->shape == shape && !solved_->inputs.has_changed())
            return;
        const std::vector<std::string> all = names();
        if (all.size() > 1 && shape.parts.size() != all.size())
            throw Error(fmt::format("the `rates` of {} name {}, so its `initial` must be a list of {}",
                                    description(), joined(all), all.size()))
                .at(made_at())
                .hint("a last parameter `t` is the time");
        Trial::keep(solved_);
        solved_ = std::make_shared<Solved>(std::move(wanted), rates(), std::move(shape));
    }

    std::vector<double> numbers_at(double when) const {
        if (is_solving_)
            throw Error("the `rates` of " + description() + " ask for its own state")
                .hint("the block's parameters hold that");
        const ScopedValue solving(is_solving_, true);
        check_solution();
        Solved& solved = *solved_;
        const auto watched_rates = [&](double moment, std::span<const double> state, std::span<double> out) {
            clear_garbage();
            solved.inputs.run([&] { call_rates(solved, moment, state, out); });
        };
        try {
            std::vector<double> numbers =
                solved.solution.at(std::min(when, to().value_or(infinity)), watched_rates);
            solved.inputs.observe();
            return numbers;
        } catch (Error& error) {
            solved.inputs.observe();
            error.locate_if_unknown(made_at().locate());
            error.add_context("in solving " + description());
            throw;
        }
    }

    /// Nothing can be collected while a binding runs, so one that asks for much at once must be stopped.
    void clear_garbage() const {
        constexpr std::size_t max_garbage = std::size_t{1} << 30U;
        director().collect_garbage_if_due();
        if (director().heap.wants_collection() && director().heap.allocated_bytes() > max_garbage)
            throw Error("this is too much to solve at once for a binding")
                .hint(
                    fmt::format("ask for it in a statement first, as in `let last = [{} state_at: {:.6g}];`",
                                label(), time()));
    }

    void call_rates(const Solved& solved, double moment, std::span<const double> state,
                    std::span<double> out) const {
        Heap& heap = director().heap;
        const std::size_t count = solved.parameters.names.size();
        std::vector<Value> arguments;
        arguments.reserve(count + 1);
        for (std::size_t i = 0; i < count; ++i)
            arguments.push_back((count > 1 ? solved.shape.parts[i] : solved.shape).build(heap, state));
        if (solved.parameters.takes_time) arguments.emplace_back(moment);
        Block& block = *solved.rates.as<Block>();
        const Value result = director().interpreter().call(block, block.self, arguments);
        if (!solved.shape.read(result, out))
            throw Error(fmt::format("the `rates` must give a rate for {}, in the form of {}, not {}",
                                    joined(solved.parameters.names), to_text(initial()), describe(result)));
    }

    /// A name may end in `.x`, `.y` or `.z`.
    Value part_of(const Value& whole, const std::string& name) const {
        const std::vector<std::string> all = names();
        const std::size_t dot = name.find('.');
        const auto found = std::ranges::find(all, name.substr(0, dot));
        const std::size_t axis =
            dot + 2 == name.size() ? std::string_view("xyz").find(name.back()) : std::string::npos;
        if (found == all.end() || (dot != std::string::npos && axis == std::string::npos))
            throw Error(fmt::format("{} has no \"{}\"", description(), name))
                .hint(did_you_mean(name, all))
                .hint("its `rates` name " + joined(all));
        if (whole.is_nil()) return whole;
        const Value part = all.size() > 1 ? whole.as<List>()->items[found - all.begin()] : whole;
        return dot == std::string::npos ? part : element(part, static_cast<double>(axis));
    }

    mutable std::shared_ptr<Solved> solved_;
    mutable std::vector<double> rows_;
    mutable bool is_solving_ = false;
    mutable bool is_followed_ = false;  ///< Whether a binding reads its state.
};

}  // namespace

void declare_equations(Director& director) {
    using E = Equations;
    ClassBuilder<E>(
        director, "LIAISON",
        "Solves differential equations, with error control. Its state is that of the solution at `time`.")
        .slot("initial", &E::initial, &E::initial, &E::set_initial,
              "The state at `from`: a number or a vector for each name.")
        .slot(
            "rates", &E::rates, &E::rates, &E::set_rates,
            "A block whose parameters name the state, and which gives the rate of each, as `|x, v| (v, -x)`. "
            "A last parameter `t` is the time.")
        .slot("from", &E::from, &E::from, &E::set_from, "The time at which it starts.",
              {.limits = Limits{-1e15, 1e15}})
        .slot("to", &E::to, "The time at which it ends. With nil, it goes on for as long as it is driven.")
        .slot("tolerance", &E::tolerance, "The error that a step may make, relative to the state.",
              {.limits = Limits{1e-14, 0.1}})
        .slot("absolute_tolerance", &E::absolute_tolerance,
              "The same, for numbers near 0. With nil, a thousandth of `tolerance`, or less if all of "
              "`initial` is small.",
              {.limits = positive})
        .slot("max_step", &E::max_step,
              "The longest step. With nil there is no limit, unless the rates take the time.",
              {.limits = positive})
        .method("names?", &E::names, "Those of the state.")
        .method("state?", &E::state, "All of it at `time`, in the form of `initial`.")
        .method("state_at: time", &E::state_at, "The same at any other moment.")
        .method("@ name", &E::value, "One part of the state at `time`; also written `swing[\"angle\"]`.")
        .method("value_at: (name, time)", &E::value_at, "The same at any other moment.")
        .method("values: name", &E::values,
                "Its value at each of `times`, which are spread evenly from `from` to `to`.");
    IdleRules<E>(director).only_if(
        {"at_end"}, [](E& one) { return one.to().has_value(); }, "it has no `to=`");
}

}  // namespace oscar::classes
